import posixpath
from urllib.parse import unquote

from common.refusals import Invalid
from files.documents import Document, Part
from files.readers import faults, markup, packages
from files.readers.sources import Source
from files.readers.text import decoded

RIGHTS = "META-INF/encryption.xml"


def read(source: Source) -> Document:
    book = packages.opened(source.data)
    index = packages.xml(book.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    contents = packages.xml(book.read(index))
    paths = {
        item.get("id"): posixpath.normpath(
            posixpath.join(posixpath.dirname(index), unquote(item.get("href")))
        )
        for item in contents.iter("{*}item")
    }
    chapters = [paths[entry.get("idref")] for entry in contents.iter("{*}itemref")]
    faults.check_pages(len(chapters), "chapter")
    if RIGHTS in book.namelist():  # Often only its fonts are.
        sealed = {
            unquote(each.get("URI")) for each in packages.xml(book.read(RIGHTS)).iter("{*}CipherReference")
        }
        if sealed.intersection(chapters):
            raise Invalid("locked", "It is locked against copying (DRM). Use a copy that is not.")
    parts: list[Part] = []
    pictures = 0
    for path in source.counted(chapters):
        page = markup.parse(decoded(book.read(path))[0])
        pictures += markup.pictures_in(page)
        heading = page.find(["h1", "h2", "h3"])
        title = " ".join(heading.get_text(" ").split())[:60] if heading else ""
        if text := markup.markdown(page):
            # By its title, since the preface and the contents put the count out.
            parts.append(Part(f"chapter “{title}”" if title else f"section {len(parts) + 1}", text))
    return Document("book", tuple(parts), "chapter", tuple(faults.unread(picture=pictures)))
