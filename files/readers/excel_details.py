"""What Calamine leaves out of an .xlsx: units, errors, remarks, marks and formulas with no result."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from zipfile import ZipFile

from lxml import etree

from files.readers import packages
from files.readers.formatting import shifted
from files.readers.packages import Element, attribute

# A file need not spell these out. One that is saved outside the United States does, for its own currency.
DOLLAR_FORMATS = dict.fromkeys(["5", "6", "7", "8", "42", "44"], "$0")
BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"} | DOLLAR_FORMATS
PERCENT = "{:.13g}%"
SHARED_TEXTS = "xl/sharedStrings.xml"
_SIGN = "[$¢-¥֏৳฿៛\u20a0-\u20cf﷼＄￠￡￥￦]"
_UNIT = re.compile(rf'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|([A-Z]{{0,2}}{_SIGN})|[_*].|\[[^\]]*\]')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_SCALED = re.compile(r'[0#](,+(?![,0#?])|[\\!"]\."?[0#])')
_NOTABLE = re.compile(rb'<(\w+:)?(f|hyperlink)[ >]|t="e"|hidden="[1t]|superscript|subscript')
_ON = ("1", "true")


@dataclass
class Details:
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    formulas: int = 0


class Workbook:
    def __init__(self, package: ZipFile) -> None:
        self.package, self.names = package, set(package.namelist())
        paths = {key: path for key, _, path in self._links("xl/workbook.xml")}
        book = self._xml("xl/workbook.xml")
        # Programs that cannot calculate write 0 for every result, and ask Excel to put that right.
        self.is_uncalculated = attribute(book.find("{*}calcPr"), "fullCalcOnLoad") in _ON
        sheets = book.iter("{*}sheet")
        self.paths = {sheet.get("name"): paths.get(attribute(sheet, "id"), "") for sheet in sheets}
        styles = self._xml("xl/styles.xml")
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN_FORMATS | {each.get("numFmtId"): each.get("formatCode", "") for each in own}
        looks = styles.findall("{*}cellXfs/{*}xf")
        used = [codes.get(look.get("numFmtId"), "") for look in looks]
        self.forms = {str(number): form for number, code in enumerate(used) if (form := _form(code))}
        fonts = enumerate(styles.iterfind("{*}fonts/{*}font"))
        struck = {str(number) for number, font in fonts if _is_struck(font)}
        self.struck = {str(number) for number, look in enumerate(looks) if look.get("fontId") in struck}
        self.shifted_texts = dict(self._shared_shifted_texts())

    def _shared_shifted_texts(self) -> Iterator[tuple[str, str]]:
        if SHARED_TEXTS in self.names and re.search(rb"su(?:per|b)script", self.package.read(SHARED_TEXTS)):
            found = etree.iterparse(self.package.open(SHARED_TEXTS), tag="{*}si", **packages.SAFELY)
            for number, (_, element) in enumerate(found):
                if text := _shifted_text(element):
                    yield str(number), text
                element.clear()

    def details(self, sheet: str, on_row: Callable[[int], None]) -> Details:
        path = self.paths.get(sheet, "")
        details = Details(remarks=list(self._remarks(path)))
        has_looks = self.forms or self.struck or self.shifted_texts
        if path in self.names and (has_looks or _NOTABLE.search(self.package.read(path))):
            addresses = {link.get("Id"): link.get("Target") for link in self._relations(path)}
            found = etree.iterparse(
                self.package.open(path), tag=("{*}col", "{*}row", "{*}hyperlink"), **packages.SAFELY
            )
            for done, (_, element) in enumerate(found):
                if packages.name_of(element) == "col":
                    if element.get("hidden") in _ON:
                        details.hidden_columns.append(
                            range(int(element.get("min")) - 1, int(element.get("max")))
                        )
                elif packages.name_of(element) == "row":
                    if done % 1000 == 0:
                        on_row(done)
                    self._row(element, details)
                elif address := addresses.get(attribute(element, "id")):
                    details.remarks.append(f"Link on {element.get('ref')}: {address}")
                element.clear()
        return details

    def _row(self, row: Element, details: Details) -> None:
        if row.get("hidden") in _ON and row.get("r"):
            details.hidden_rows.append(int(row.get("r")) - 1)
        for cell in row:
            if (text := self._cell(cell, details)) and cell.get("r"):
                details.cells[_position(cell.get("r"))] = text
            if self.struck and cell.get("s") in self.struck and cell.get("r"):
                details.struck.append(_position(cell.get("r")))

    def _cell(self, cell: Element, details: Details) -> str:
        kind, form = cell.get("t", "n"), self.forms.get(cell.get("s"))
        if kind == "s":
            return self.shifted_texts.get(cell.findtext("{*}v"), "") if self.shifted_texts else ""
        if kind == "inlineStr":
            return _shifted_text(cell)
        inside = {packages.name_of(child): child.text for child in cell}
        value = inside.get("v")
        has_no_result = (value is None and kind != "str") or (value == "0" and self.is_uncalculated)
        if "f" in inside and has_no_result:
            details.formulas += 1
            return f"={inside['f'] or '…'}"  # A formula that is shared with the cells above has no text.
        if value is None:
            return ""
        if kind == "n" and form:
            return form.format(float(value) * (100 if form == PERCENT else 1))
        return value if kind == "e" else ""

    def _remarks(self, path: str) -> Iterator[str]:
        for _, kind, target in self._links(path):
            if kind == "comments":
                for comment in self._xml(target).iter("{*}comment"):
                    yield f"Comment on {comment.get('ref')}: {_words(comment)}"
            elif kind == "drawing":
                for box in self._xml(target).iter("{*}txBody"):
                    if text := " ".join(map(_words, box.iter("{*}p"))).strip():
                        yield f"Text box: {text}"

    def _links(self, path: str) -> Iterator[tuple[str, str, str]]:
        folder = posixpath.dirname(path)
        for link in self._relations(path):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            yield link.get("Id"), link.get("Type", "").rpartition("/")[2], target

    def _relations(self, path: str) -> Element:
        folder, name = posixpath.split(path)
        return self._xml(f"{folder}/_rels/{name}.rels")

    def _xml(self, path: str) -> Element:
        return packages.xml(self.package.read(path) if path in self.names else b"<none/>")


def _shifted_text(element: Element) -> str:
    """Empty unless a part of it is raised or lowered."""
    runs = [
        (run.findtext("{*}t", ""), attribute(run.find("{*}rPr/{*}vertAlign"), "val"))
        for run in element.iter("{*}r")
    ]
    if not any(position.endswith("script") for _, position in runs):
        return ""
    return "".join(shifted(text, position) for text, position in runs)


def _is_struck(font: Element) -> bool:
    return any(strike.get("val", "1") in _ON for strike in font.iterfind("{*}strike"))


def _form(code: str) -> str:
    """A Python format that keeps the unit of an Excel format, but rounds nothing away."""
    code = code.partition(";")[0]
    digits = re.sub(f"[A-Z]*{_SIGN}", "", _LITERAL.sub("", code)).replace("General", "0")
    if "%" in digits:
        return PERCENT
    if re.search(r'[0#] ?(?:" ?%"|\\%)', code):  # Only a label: the value is not a share of 1.
        return "{:.15g}%"
    if (
        re.search("[0#]", digits)
        and not re.search("[dhmsy]", digits, re.IGNORECASE)
        and (unit := _unit(code))
    ):
        if _SCALED.search(code):  # Shown in thousands or millions, which the value is not.
            unit = "".join(re.findall(rf"[A-Z]{{0,2}}{_SIGN}|\b[A-Z]{{3}}\b", unit)[:1])
        if unit:
            return f"{unit}{{:.15g}}" if unit[-1] in "$£¥₹" else f"{{:.15g}} {unit}"
    return f"{{:0{len(code)}.15g}}" if re.fullmatch("00+", code) else ""  # A postcode.


def _unit(code: str) -> str:
    """The words and signs that a format writes around its number, such as R$, zł or kg."""
    written = re.sub("[{}%]", "", "".join(map("".join, _UNIT.findall(code)))).strip(" \xa0()+-")
    return written if re.search(rf"[^\W\d_]|{_SIGN}", written) else ""


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1


def _words(element: Element) -> str:
    return " ".join("".join(text.text or "" for text in element.iter("{*}t")).split())
