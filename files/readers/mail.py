"""An email with its attachments, or a web page saved as one file."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from typing import Any

from common.text import decode
from files.documents import Document, Part
from files.readers import faults, markup
from files.readers.bundles import Bundle
from files.readers.sources import Source
from files.readers.text import codec_for
from files.readers.zips import clean_path

HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")


def read(source: Source) -> Document:
    message = email.message_from_bytes(
        source.data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
    )
    blocks = ["\n".join(f"{name}: {message[name]}" for name in HEADERS if message[name])]
    bundle, pictures = Bundle(source), 0
    pieces = list(_pieces(message))
    faults.check_files(len(pieces))
    for piece in source.counted(pieces):
        kind, name = piece.get_content_type(), piece.get_filename()
        if kind == "message/rfc822":
            bundle.add(
                clean_path(f"{name or 'forwarded'}".removesuffix(".eml") + ".eml"),
                piece.get_payload(0).as_bytes(),
            )
        elif kind in ("text/plain", "text/html") and not name:
            blocks.append(
                _text(piece) if kind == "text/plain" else markup.markdown(markup.parse(_text(piece)))
            )
        elif kind.startswith("image/") and not piece.is_attachment():
            pictures += 1
        elif kind in ("application/pgp-encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
            raise faults.unsupported("an encrypted email", "Open it, and save its text.")
        elif kind != "text/css" or name:
            name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
            bundle.add(clean_path(name), piece.get_payload(decode=True) or b"")
    parts = (Part("message" if bundle.parts else "", "\n\n".join(blocks)), *bundle.parts)
    return Document(
        "email", parts, "part" if bundle.parts else "", (*bundle.omissions, *faults.unread(picture=pictures))
    )


def _pieces(message: Any) -> Iterator[Any]:
    """Of alternatives, only the richest: the plain one may say no more than "View this in a browser"."""
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        yield message
        return
    inner = message.get_payload()
    if message.get_content_subtype() == "alternative":
        bodies = [
            each
            for each in inner
            if each.get_content_type() in ("text/plain", "text/html") or each.is_multipart()
        ]
        inner = [each for each in inner if each not in bodies[:-1]]
    for each in inner:
        yield from _pieces(each)


def _text(piece: Any) -> str:
    data = piece.get_payload(decode=True)
    try:
        text = data.decode(codec_for(piece.get_content_charset() or "utf-8"))
    except (LookupError, ValueError):  # Mail programs misname their encodings.
        text = decode(data).text
    text = text.replace("\r\n", "\n")
    if piece.get_param("format", "").lower() == "flowed":
        # A quoted line goes on after the next line's marks. "-- " begins a signature.
        gap = "" if piece.get_param("delsp", "").lower() == "yes" else " "
        text = re.sub(r"(?<!^--)(?<!>) \n(?:>+ ?)?", gap, text, flags=re.MULTILINE)
    return text.strip()
