"""Mammoth reads a Word file, once what it would pass over has been written out as ordinary text."""

import io
from itertools import groupby
from zipfile import ZipFile

import mammoth
from lxml import etree

from files.documents import Document
from files.readers import markup, packages
from files.readers.formatting import shifted
from files.readers.packages import PAGE_BREAK, Element, attribute, name_of
from files.readers.sources import Source
from files.readers.word_numbering import Numbering, value

STYLES = """
p.Title => h1:fresh
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet 2'] => ul > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul > li > ul > li > ul > li:fresh
p[style-name='List Bullet 4'] => ul > li > ul > li > ul > li > ul > li:fresh
p[style-name='List Bullet 5'] => ul > li > ul > li > ul > li > ul > li > ul > li:fresh
"""
_OFF = ("0", "false", "off")
_SIGNS = {"p": " ", "tab": " ", "br": " ", "noBreakHyphen": "-"}
_OPERATORS = {"den": "/({})", "num": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}


def read(source: Source) -> Document:
    package = packages.opened(source.data)
    path = packages.members(package, r"word/document\d*\.xml")[0]
    document = packages.xml(package.read(path))
    body = document.find("{*}body")
    is_laid_out = body.find(".//{*}lastRenderedPageBreak") is not None
    _write_numbers(body, Numbering(_part(package, "numbering"), _part(package, "styles")))
    _mark_pages(body)
    _add_margins(body, package)
    _place_remarks(body, package)
    _simplify(body)
    html = mammoth.convert_to_html(
        _repacked(package, path, document),
        style_map=STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda picture: {}),
    ).value
    text = markup.markdown(markup.parse(html))
    return packages.paged("Word document", text, packages.unread_in(package), is_laid_out=is_laid_out)


def _part(package: ZipFile, name: str) -> Element:
    found = packages.members(package, rf"word/{name}\d*\.xml")
    return packages.xml(package.read(found[0]) if found else b"<none/>")


def _new(body: Element, name: str, *children: Element, text: str | None = None) -> Element:
    element = etree.Element(etree.QName(etree.QName(body).namespace, name))
    element.text = text
    element.extend(children)
    return element


def _run(body: Element, text: str) -> Element:
    return _new(body, "r", _new(body, "t", text=text))


def _is_deleted(element: Element) -> bool:
    """Or is the modern twin of a text box, of which Mammoth reads the older."""
    return any(
        name_of(above) != "tr" or above.find("{*}trPr/{*}del") is not None
        for above in element.iterancestors("{*}del", "{*}moveFrom", "{*}Choice", "{*}tr")
    )


def _words(element: Element) -> str:
    pieces = element.iter("{*}p", "{*}tab", "{*}br", "{*}t", "{*}noBreakHyphen")
    shown = (each for each in pieces if not _is_deleted(each))
    text = ""
    for position, group in groupby(shown, _position):
        run = "".join(_SIGNS.get(name_of(each), each.text or "") for each in group)
        text += shifted(run, position)
    return " ".join(text.split())


def _position(piece: Element) -> str:
    return value(piece.getparent(), "rPr/vertAlign")


def _write_numbers(body: Element, numbering: Numbering) -> None:
    """Mammoth would start again from 1 after every interruption."""
    for paragraph in list(body.iter("{*}p")):
        is_gone = paragraph.find("{*}pPr/{*}rPr/{*}del") is not None or _is_deleted(paragraph)
        if not is_gone and (label := numbering.next_label(paragraph)):
            paragraph.insert(1, _run(body, f"{label} "))
            no_list = _new(body, "numPr", _new(body, "ilvl"), _new(body, "numId"))
            for setting in no_list:
                setting.set(etree.QName(etree.QName(body).namespace, "val"), "0")
            paragraph.find("{*}pPr").insert(0, no_list)


def _mark_pages(body: Element) -> None:
    """Word records where it last began a page, and does so after a typed break too."""
    is_fresh = True
    for element in list(body.iter("{*}t", "{*}drawing", "{*}br", "{*}lastRenderedPageBreak")):
        name = name_of(element)
        if name in ("t", "drawing"):
            is_fresh = False
        elif attribute(element, "type") == "page" or (name != "br" and not is_fresh):
            element.addprevious(_new(body, "t", text=PAGE_BREAK))
            is_fresh = True


def _add_margins(body: Element, package: ZipFile) -> None:
    for margin in ("footer", "header"):
        paths = packages.members(package, rf"word/{margin}\d*\.xml")
        for text in dict.fromkeys(_words(packages.xml(package.read(path))) for path in paths):
            if text and not text.isdigit():
                body.insert(0, _new(body, "p", _run(body, f"Page {margin}: {text}")))


def _place_remarks(body: Element, package: ZipFile) -> None:
    """Each goes after its paragraph or table, so that it is on the right page and in the same passage."""
    for kind in ("comment", "endnote", "footnote"):
        remarks = {attribute(each, "id"): each for each in _part(package, f"{kind}s")}
        marks = [mark for mark in body.iter(f"{{*}}{kind}Reference") if not _is_deleted(mark)]
        for number, mark in reversed(list(enumerate(marks, start=1))):
            if (remark := remarks.get(attribute(mark, "id"))) is not None:
                label = "[comment]" if kind == "comment" else f"[{kind} {number}]"
                author = f" {attribute(remark, 'author')}:" if attribute(remark, "author") else ""
                block = list(mark.iterancestors("{*}p", "{*}tbl"))[-1]
                block.addnext(_new(body, "p", _run(body, f"{label}{author} {_words(remark)}")))
                mark.getparent().replace(mark, _new(body, "t", text="" if kind == "comment" else label))


def _simplify(body: Element) -> None:
    for formula in list(body.iter("{*}oMath")):
        formula.getparent().replace(formula, _run(body, _formula(formula)))
    for hidden in list(body.iterfind(".//{*}r/{*}rPr/{*}vanish")):
        if attribute(hidden, "val") not in _OFF:
            hidden.getparent().getparent().clear()
    for box in list(body.iter("{*}txbxContent")):
        if not _is_deleted(box) and (drawing := next(box.iterancestors("{*}drawing"), None)) is not None:
            drawing.addnext(_new(body, "pict", box))
    for choices in list(body.iter("{*}ddList")):
        entries = [attribute(entry, "val") for entry in choices.iter("{*}listEntry")]
        chosen = "".join(entries[int(value(choices, "result", "0")) :][:1])
        next(choices.iterancestors("{*}fldChar")).addprevious(_new(body, "t", text=chosen))
    etree.strip_tags(body, "{*}fldSimple", "{*}oMathPara", "{*}ruby", "{*}rubyBase", "{*}dir", "{*}bdo")


def _formula(element: Element) -> str:
    if name_of(element) in ("t", "chr"):
        return element.text or attribute(element, "val")
    inner = "" if name_of(element) == "del" else "".join(map(_formula, element))
    return inner and _OPERATORS.get(name_of(element), "{}").format(inner)


def _repacked(package: ZipFile, path: str, document: Element) -> io.BytesIO:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as copy:
        for name in packages.members(package, r".*\.(xml|rels)"):
            copy.writestr(name, etree.tostring(document) if name == path else package.read(name))
    return packed
