"""Everything that a user has here, as one zip: files to read, and the rows themselves."""

import json
import zipfile
from collections.abc import Iterable

from django.core.serializers.json import DjangoJSONEncoder
from django.template.loader import render_to_string

from accounts.models import User
from arena.chats.exports import chat_paragraphs
from arena.models import Attachment
from arena.promptsets.exports import csv_pieces
from common.downloads import ROWS_AT_ONCE
from fights.display.markdown_export import fight_markdown
from files.downloads import add_files
from home import records
from notes import downloads
from streams.viewers import OWNER


def add_everything(user: User, archive: zipfile.ZipFile) -> None:
    archive.writestr("README.txt", render_to_string("home/download.txt", {"left_out": records.LEFT_OUT}))
    for fight in user.fights.select_related("run").iterator(ROWS_AT_ONCE):
        archive.writestr(f"fights/{fight.pk}.md", fight_markdown(fight, OWNER))
    for chat in user.chats.iterator(ROWS_AT_ONCE):
        _write(archive, f"chats/{chat.pk}.md", chat_paragraphs(chat, OWNER), between="\n")
    for prompt_set in user.prompt_sets.iterator(ROWS_AT_ONCE):
        with archive.open(f"prompt-sets/{prompt_set.pk}.csv", "w", force_zip64=True) as file:
            file.writelines(piece.encode() for piece in csv_pieces(prompt_set))
    for image in Attachment.objects.filter(chat__owner=user).order_by().iterator(ROWS_AT_ONCE):
        name = f"images/{image.pk}.{image.media_type.removeprefix('image/')}"
        archive.writestr(name, bytes(image.data), zipfile.ZIP_STORED)
    add_files(user, archive, folder="files/")
    downloads.add_notes(user, archive, folder="notes/")
    for table in records.EXPORTED:
        lines = (json.dumps(row, cls=DjangoJSONEncoder, ensure_ascii=False) for row in table.rows(user))
        _write(archive, f"records/{table.label}.jsonl", lines)


def _write(archive: zipfile.ZipFile, name: str, lines: Iterable[str], between: str = "") -> None:
    with archive.open(name, "w", force_zip64=True) as file:
        for index, line in enumerate(lines):
            file.write(f"{between if index else ''}{line}\n".encode())
