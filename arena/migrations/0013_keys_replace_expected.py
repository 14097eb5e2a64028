from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("arena", "0012_fill_evaluations")]

    operations = [
        migrations.RemoveField(model_name="setprompt", name="expected"),
        migrations.RemoveField(model_name="setprompt", name="match"),
    ]
