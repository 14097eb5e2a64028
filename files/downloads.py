"""A user's files, as they were uploaded."""

import zipfile

from pathvalidate import sanitize_filename

from accounts.models import User
from files.models import Original


def add_files(user: User, archive: zipfile.ZipFile, folder: str) -> None:
    """Each content once, under the name that it first had."""
    for content_id, name in dict(user.files.reverse().values_list("content", "name")).items():
        if original := Original.objects.filter(content=content_id).first():
            safe = sanitize_filename(name, replacement_text=" ", fs_encoding="utf-8") or "file"
            archive.writestr(f"{folder}{content_id}/{safe}", bytes(original.data))
