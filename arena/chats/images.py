"""An uploaded image is never stored or passed on as it came: it is decoded, and encoded afresh."""

import io
import struct
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from PIL import Image, ImageOps

from arena.models import Attachment

MAX_MEGABYTES = 20
MAX_MEGAPIXELS = 64
LONGEST_SIDE = 1568  # Providers scale down anything larger.
MAX_PNG_BYTES = 1_000_000
FORMATS = ["PNG", "JPEG", "WEBP", "GIF"]
BRANDS = {b"heic": "HEIC", b"heix": "HEIC", b"hevc": "HEIC", b"mif1": "HEIF", b"avif": "AVIF"}


def read_image(upload: UploadedFile) -> Attachment:
    """Upright, scaled and without its metadata. The attachment is not saved."""
    name = "".join(filter(str.isprintable, upload.name or "")) or "image"
    if (upload.size or 0) > MAX_MEGABYTES * 2**20:
        raise ValidationError(f"“{name}” is larger than {MAX_MEGABYTES} MB. Scale it down first.")
    if kind := BRANDS.get(upload.read(12)[8:]):
        raise ValidationError(
            f"“{name}” is in {kind} format, which models cannot read. Export it as JPEG, or paste a "
            "screenshot of it. On an iPhone, Settings > Camera > Formats > Most Compatible takes JPEGs."
        )
    upload.seek(0)
    try:
        with Image.open(upload, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_MEGAPIXELS * 2**20:
                raise Image.DecompressionBombError
            is_drawing = opened.format in ("PNG", "GIF")
            picture = _flattened(opened)
    except Image.DecompressionBombError:
        raise ValidationError(
            f"“{name}” has over {MAX_MEGAPIXELS} megapixels. Scale it down first."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, struct.error):
        raise ValidationError(f"“{name}” is not a PNG, JPEG, WebP or GIF image, or it is damaged.") from None
    # JPEG would blur the text of a screenshot.
    media_type, data = "image/png", _encoded(picture, "PNG") if is_drawing else b""
    if not data or len(data) > MAX_PNG_BYTES:
        media_type, data = "image/jpeg", _encoded(picture, "JPEG", quality=85)
    return Attachment(name=name, media_type=media_type, width=picture.width, height=picture.height, data=data)


def _flattened(picture: Image.Image) -> Image.Image:
    picture.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))  # A JPEG is decoded at a fraction of its size.
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I"):
        picture = picture.point(lambda level: level / 256)  # Converting 16 bits would clip them to white.
    if picture.mode not in ("RGB", "RGBA") or "transparency" in picture.info:
        picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    canvas = Image.new("RGB", picture.size, "white")
    canvas.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return canvas


def _encoded(picture: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()
