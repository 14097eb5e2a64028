from contextlib import suppress

from bs4.dammit import EncodingDetector

from common.text import typed_text
from files.documents import Document, Part
from files.readers import faults, markup
from files.readers.sources import Source
from files.readers.text import codec_for, decoded


def read(source: Source) -> Document:
    html, doubts = decoded(source.data)
    declared = EncodingDetector.find_declared_encoding(source.data, is_html=True)
    if doubts and declared and not declared.startswith("utf"):
        with suppress(LookupError, UnicodeError):  # The page's own word beats a guess, if it fits.
            html, doubts = typed_text(source.data.decode(codec_for(declared))), ()
    page = markup.parse(html)
    title = page.title.get_text(" ", strip=True) if page.title else ""
    unread = faults.unread(picture=markup.pictures_in(page), embedded_page=len(page.find_all("iframe")))
    text = markup.markdown(page)
    if text and title not in text:
        text = f"# {title}\n\n{text}"
    return Document("web page", (Part("", text),), omissions=(*doubts, *unread))
