from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena", "0006_chat_max_tokens")]

    operations = [migrations.AddField("answer", "replaced_nanos", models.PositiveBigIntegerField(default=0))]
