import base64
import hashlib
from typing import Any

from django.db import migrations, models


def drop_copies(apps: Any, schema_editor: Any) -> None:
    """Prompts name an image by its digest. The attachment now answers to it, in place of a copy."""
    attachments = apps.get_model("arena", "Attachment").objects
    parts = apps.get_model("streams", "PromptPart").objects
    for pk, room_id in list(attachments.values_list("pk", "chat__room")):
        data = attachments.values_list("data", flat=True).get(pk=pk)
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()[:12]).decode()
        attachments.filter(pk=pk).update(digest=digest)
        parts.filter(room=room_id, digest=digest).delete()


class Migration(migrations.Migration):
    dependencies = [("arena", "0002_notes_switch_off"), ("streams", "0001_initial")]

    operations = [
        migrations.AddField("attachment", "digest", models.CharField(default="", max_length=16)),
        migrations.RunPython(drop_copies),
    ]
