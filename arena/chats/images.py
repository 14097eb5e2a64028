"""An uploaded image is never stored or passed on as it came: it is decoded, and encoded afresh."""

import json
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

from django.core.files.uploadedfile import UploadedFile

from arena.chats.specs import TOO_MANY_IMAGES
from arena.limits import MAX_IMAGES
from arena.models import Attachment
from common.database import release_connection
from common.refusals import Invalid
from streams.engine.prompt_store import digest_of

MAX_MEGABYTES = 20
MAX_SECONDS = 60
EXTENSIONS = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".heic", ".heif", ".avif")
SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(hei|hev|mif1|msf1|avi[fs])", re.DOTALL
)
DECODER = Path(__file__).with_name("decoding.py")

# One send decodes at a time in a process. A user's sends queue among themselves first, so users take turns.
_decoding = threading.Lock()
_queues: WeakValueDictionary[UUID, threading.Semaphore] = WeakValueDictionary()


def is_image(upload: UploadedFile) -> bool:
    upload.seek(0)
    return _name(upload).lower().endswith(EXTENSIONS) or bool(SIGNATURE.match(upload.read(12)))


def read_images(uploads: Sequence[UploadedFile], owner_id: UUID, *, already: int = 0) -> list[Attachment]:
    """Upright, scaled and without their metadata. The attachments are not saved."""
    if not uploads:
        return []
    if len(uploads) + already > MAX_IMAGES:
        raise Invalid("too_many_images", TOO_MANY_IMAGES, field="images")
    for upload in uploads:
        _check_file(upload)
    with TemporaryDirectory(prefix="sparring-images-") as folder:
        paths = [Path(folder, str(index)) for index in range(len(uploads))]
        for upload, path in zip(uploads, paths, strict=True):
            upload.seek(0)
            with path.open("wb") as file:
                shutil.copyfileobj(upload, file)
        release_connection()
        with _queues.setdefault(owner_id, threading.Semaphore()), _decoding:
            result = _decode(paths)
        if "refused" in result:
            raise _refusal(_name(uploads[result["refused"]]), result.get("megapixels"))
        return [
            Attachment(name=_name(upload), data=data, digest=digest_of(data), **measures)
            for upload, data, measures in zip(
                uploads, map(Path.read_bytes, paths), result["images"], strict=True
            )
        ]


def _check_file(upload: UploadedFile) -> None:
    if (upload.size or 0) > MAX_MEGABYTES * 2**20:
        raise _unusable(f"“{_name(upload)}” is larger than {MAX_MEGABYTES} MB. Scale it down first.")


def _decode(paths: list[Path]) -> dict[str, Any]:
    command = [sys.executable, "-P", str(DECODER), *map(str, paths)]
    try:
        return json.loads(
            subprocess.run(command, capture_output=True, check=True, timeout=MAX_SECONDS).stdout
        )
    except subprocess.SubprocessError:
        raise _unusable("These images could not be read. Send fewer, or scale them down first.") from None


def _refusal(name: str, megapixels: int | None) -> Invalid:
    if megapixels:
        return _unusable(
            f"“{name}” has over {megapixels} megapixels, the limit for its kind of file. Scale it down first."
        )
    return _unusable(f"“{name}” is not a PNG, JPEG, WebP, GIF, HEIC or AVIF image, or it is damaged.")


def _unusable(message: str) -> Invalid:
    return Invalid("unusable_image", message, field="images")


def _name(upload: UploadedFile) -> str:
    return "".join(filter(str.isprintable, upload.name or "")) or "image"
