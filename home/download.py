"""Everything that a user has here, as one zip: files to read, and the rows themselves."""

import json
import zipfile
from typing import IO

from django.core.serializers.json import DjangoJSONEncoder
from django.template.loader import render_to_string

from accounts.models import User
from arena.chats.exports import chat_markdown
from arena.models import Attachment
from fights.display.markdown_export import fight_markdown
from home import records
from notes import downloads
from streams.viewers import OWNER


def write_zip(user: User, target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", render_to_string("home/download.txt", {"left_out": records.LEFT_OUT}))
        for fight in user.fights.select_related("run").iterator(20):
            archive.writestr(f"fights/{fight.pk}.md", fight_markdown(fight, OWNER))
        for chat in user.chats.iterator(20):
            archive.writestr(f"chats/{chat.pk}.md", chat_markdown(chat, OWNER))
        for image in Attachment.objects.filter(chat__owner=user).defer(None).iterator(5):
            name = f"images/{image.pk}.{image.media_type.removeprefix('image/')}"
            archive.writestr(name, bytes(image.data), zipfile.ZIP_STORED)
        downloads.add_notes(archive, user.notes.order_by("created_at").iterator(100), folder="notes/")
        for table in records.EXPORTED:
            with archive.open(f"records/{table.label}.jsonl", "w", force_zip64=True) as file:
                for row in table.rows(user):
                    file.write(json.dumps(row, cls=DjangoJSONEncoder, ensure_ascii=False).encode() + b"\n")
