"""Measures the image files that it is given, then decodes each and writes a fresh one in its place.

It prints their sizes, or the first fault, as JSON. It runs as a process of its own, because a few bytes can
ask a decoder for gigabytes, and only a process can be held to a limit of memory.
"""

import io
import json
import math
import sys
import warnings
from pathlib import Path
from typing import Any

import pi_heif
from PIL import AvifImagePlugin, ExifTags, Image, ImageOps, JpegImagePlugin

MEGA = 2**20
MAX_MEMORY = 420 * MEGA  # A HEIC is held twice: by its decoder, and by Pillow.
MAX_MEGAPIXELS = 64
MAX_DECODED_BYTES = 200 * MEGA
WEBP_BYTES_A_PIXEL = 16  # Its decoder holds four copies.
AVIF_BYTES_A_PIXEL = 8
LONGEST_SIDE = 1568  # Providers scale down anything larger.
TILE_SIDE = 1024
MAX_PNG_BYTES = 1_000_000
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "AVIF", "HEIF"]


class TooManyPixels(Exception):
    """With the megapixels that an image of its kind may have."""


def convert_all(paths: list[Path]) -> dict[str, Any]:
    converted = []
    try:
        for path in paths:
            _open(path).close()
        for path in paths:
            converted.append(_convert(path))
    except TooManyPixels as error:
        return {"refused": paths.index(path), "megapixels": error.args[0]}
    except Exception:  # Decoders raise all kinds, and report a lack of memory as damage.
        return {"refused": paths.index(path)}
    return {"images": converted}


def _open(path: Path) -> Image.Image:
    with path.open("rb") as file:
        is_webp = file.read(12)[8:] == b"WEBP"
    # Opening a WebP already takes its memory, so Pillow must check first. It refuses twice its limit.
    megapixels = _megapixels(WEBP_BYTES_A_PIXEL if is_webp else 1)
    Image.MAX_IMAGE_PIXELS = megapixels * MEGA // 2
    try:
        opened = Image.open(path, formats=FORMATS)
    except Image.DecompressionBombError:
        raise TooManyPixels(megapixels) from None
    megapixels = _megapixels(_bytes_a_pixel(opened))
    if opened.width * opened.height > megapixels * MEGA:
        raise TooManyPixels(megapixels)
    return opened


def _megapixels(bytes_a_pixel: float) -> int:
    return min(MAX_MEGAPIXELS, int(MAX_DECODED_BYTES / MEGA / bytes_a_pixel))


def _bytes_a_pixel(opened: Image.Image) -> float:
    if opened.format == "AVIF":
        return AVIF_BYTES_A_PIXEL
    if not isinstance(opened, JpegImagePlugin.JpegImageFile):
        return 1 if opened.mode in ("1", "L", "P") else 4
    # A JPEG is decoded at a fraction of its size, but a progressive one first has all its samples read.
    samples = [across * down for _, across, down, _ in opened.layer]
    return 2 * sum(samples) / max(samples) if opened.info.get("progressive") else 1


def _convert(path: Path) -> dict[str, Any]:
    opened = _open(path)
    is_drawing = opened.format in ("PNG", "GIF")
    scale = min(1, LONGEST_SIDE / max(opened.size))
    size = max(1, round(opened.width * scale)), max(1, round(opened.height * scale))
    opened.draft("RGB", size)
    picture = _reduced(opened)
    orientation = opened.getexif().get(ExifTags.Base.Orientation, 1)
    opened.close()
    del opened  # A WebP's decoder outlives `close`.
    picture = picture.resize(size)
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(picture, in_place=True)
    # JPEG would blur the text of a screenshot.
    media_type, data = "image/png", _encoded(picture, "PNG") if is_drawing else b""
    if not data or len(data) > MAX_PNG_BYTES:
        media_type, data = "image/jpeg", _encoded(picture, "JPEG", quality=85)
    path.write_bytes(data)
    return {"media_type": media_type, "width": picture.width, "height": picture.height}


def _reduced(opened: Image.Image) -> Image.Image:
    """On white, and under twice the final size. It goes tile by tile, since each step makes a copy."""
    factor = max(1, max(opened.size) // LONGEST_SIDE)
    canvas = Image.new("RGB", (math.ceil(opened.width / factor), math.ceil(opened.height / factor)), "white")
    side = factor * max(1, TILE_SIDE // factor)
    for top in range(0, opened.height, side):
        for left in range(0, opened.width, side):
            tile = opened.crop((left, top, min(left + side, opened.width), min(top + side, opened.height)))
            if tile.mode.startswith("I"):
                tile = tile.point(lambda level: level / 256)  # Converting 16 bits would clip them to white.
            tile = tile.convert("RGBA").reduce(factor)
            canvas.paste(tile, (left // factor, top // factor), mask=tile)
    return canvas


def _encoded(picture: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # Each thread's stack counts as memory.
    warnings.simplefilter("ignore")
    json.dump(convert_all([Path(name) for name in sys.argv[1:]]), sys.stdout)
