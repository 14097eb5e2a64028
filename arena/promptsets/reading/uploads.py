"""Opens pasted text or a file, whatever its kind, as a table."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from uuid import UUID

from arena.promptsets.reading import delimited, names, objects, paragraphs, yaml_files
from arena.promptsets.reading.records import NO_PROMPTS, Record, Table, Unreadable
from common.refusals import Invalid
from common.text import NotText, decode, typed_text
from files import reading
from files.readers.formats import OLD_OFFICE_START, PDF_START, ZIP_START

MAX_BYTES = 50 * 1024 * 1024
TOO_LARGE = "A set may come to 50 MB, unpacked."
LINES, PARAGRAPHS, TABLE, HEADERLESS, JSON, YAML = "lines", "paragraphs", "csv", "headerless", "jsonl", "yaml"
FORMATS = {
    "": "Automatic",
    LINES: "A prompt a line",
    PARAGRAPHS: "A prompt a paragraph",
    TABLE: "CSV",
    HEADERLESS: "CSV with no header",
    JSON: "JSON Lines",
    YAML: "YAML",
}
FORMAT_OF_SUFFIX = {".csv": TABLE, ".tsv": TABLE, ".jsonl": JSON, ".ndjson": JSON, ".json": JSON}
FORMAT_OF_SUFFIX |= {".yaml": YAML, ".yml": YAML}
GZIP_START, PARQUET_START = b"\x1f\x8b", b"PAR1"
SAVE_IT = "Save it as CSV, Excel or JSON Lines."


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    owner_id: UUID | None = None

    @property
    def path(self) -> PurePosixPath:
        """As it is called once it is unpacked."""
        return PurePosixPath(re.sub(r"(?i)\.gz(ip)?$", "", self.name))

    @property
    def format(self) -> str:
        return FORMAT_OF_SUFFIX.get(self.path.suffix.lower(), "")


def read_text(text: str, format_: str = "", known: Collection[str] = ()) -> Table:
    """`known` are names that its columns should have, since a template uses them."""
    return _table_of(typed_text(text).removeprefix("\ufeff"), format_, known)


def _table_of(text: str, format_: str, known: Collection[str]) -> Table:
    if format_ not in FORMATS:
        raise Invalid(
            "unknown_choice", f"The formats are {', '.join(filter(None, FORMATS))}.", field="format"
        )
    if (opening := re.match(r"\s*+```\w* *(?=\n)", text)) and text.count("```") == 2:  # As a model writes it.
        inside, _, after = text[opening.end() :].rpartition("```")
        text = text if after.strip() else inside
    if format_ == LINES:
        return delimited.lines_of(text)
    if format_ == PARAGRAPHS:
        return paragraphs.table_of(text)
    if format_ == YAML or (not format_ and yaml_files.looks_like_yaml(text)):
        return objects.table_of(yaml_files.as_json(text), has_lines=False)
    if format_ == JSON or (not format_ and objects.looks_like_json(text)):
        return objects.table_of(text)
    return delimited.table_of(text, is_table=bool(format_), has_header=format_ != HEADERLESS, known=known)


def read_file(upload: Upload, format_: str = "", known: Collection[str] = ()) -> Table:
    data = _unpacked(upload.data)
    if data.startswith((ZIP_START, OLD_OFFICE_START)):
        return _workbook(upload, data, format_ != HEADERLESS, known)
    if data.startswith((PARQUET_START, PDF_START)):
        kind = "Parquet" if data.startswith(PARQUET_START) else "PDF"
        raise Unreadable(f"A set cannot be read from {kind}. {SAVE_IT}")
    try:
        decoded = decode(data, compact=True)
    except NotText:
        raise Unreadable(f"This file is not text. {SAVE_IT}") from None
    table = _table_of(decoded.text, format_ or upload.format, known)
    table.make_storable()
    if decoded.guess:
        table.remarks.append(f"It was read as {decoded.guess}. If it looks wrong, save it as UTF-8.")
    return table


def is_plain(upload: Upload) -> bool:
    """Whether its text, pasted, would be read as the file is."""
    return not upload.data.startswith((GZIP_START, ZIP_START, OLD_OFFICE_START, PARQUET_START, PDF_START))


def _unpacked(data: bytes) -> bytes:
    if len(data) <= MAX_BYTES and data.startswith(GZIP_START):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Unreadable("This gzip file is damaged, or was cut short.") from None
    if len(data) > MAX_BYTES:
        raise Unreadable(TOO_LARGE, "max_length")
    return data


def _workbook(upload: Upload, data: bytes, has_header: bool, known: Collection[str]) -> Table:
    """Sheets with the same columns are one table. Any other is named, and not left out in silence."""
    try:
        document = reading.read_cells(upload.path.name, data, upload.owner_id)
    except Invalid as refusal:
        raise Unreadable(f"This file cannot be read as a workbook. {refusal} {SAVE_IT}") from None
    sheets, empty = {}, []
    for part in document.parts:
        try:
            sheets[part.place] = delimited.sheet_of(json.loads(part.text), has_header=has_header, known=known)
        except Unreadable as fault:
            if fault.code != NO_PROMPTS:
                raise
            empty.append(part.place)
    if not sheets:
        raise Unreadable("There are no prompts in this.", NO_PROMPTS)
    table = max(sheets.values(), key=lambda each: (_has_named_prompt(each), len(each.records)))
    alike = {place: each for place, each in sheets.items() if each.columns == table.columns}
    if len(alike) > 1 and _has_named_prompt(table):
        rows = (record.cells | {"sheet": place} for place, each in alike.items() for record in each.records)
        table = Table.of(Record(-number, cells) for number, cells in enumerate(rows, 1))
        table.remarks = [remark for each in alike.values() for remark in each.remarks]
        table.doubts = [doubt for each in alike.values() for doubt in each.doubts]
    else:
        alike = {place: each for place, each in sheets.items() if each is table}
    if left := [f"“{place}”" for place in [*sheets, *empty] if place not in alike][:10]:
        table.doubts.append(
            f"Not every sheet is read. Read: “{'”, “'.join(alike)}”. Left out: {', '.join(left)}."
        )
    table.doubts += document.omissions
    return table


def _has_named_prompt(table: Table) -> bool:
    """A sheet of one unnamed column gets the name "prompt" too, and has a record on its first line."""
    is_unnamed = table.columns == ["prompt"] and table.records[0].line == 1
    return not is_unnamed and any(names.name_of(column) in names.PROMPT for column in table.columns)
