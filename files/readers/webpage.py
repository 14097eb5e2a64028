from files.documents import Document, Part
from files.readers import faults, markup
from files.readers.sources import Source
from files.readers.text import decoded


def read(source: Source) -> Document:
    html, doubts = decoded(source.data)
    page = markup.parse(html)
    title = page.title.get_text(" ", strip=True) if page.title else ""
    unread = faults.unread(picture=markup.pictures_in(page), embedded_page=len(page.find_all("iframe")))
    text = markup.markdown(page)
    if text and title not in text:
        text = f"# {title}\n\n{text}"
    return Document("web page", (Part("", text),), omissions=(*doubts, *unread))
