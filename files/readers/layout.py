"""Makes paragraphs, headings, columns and tables of the words of a PDF, which knows only where each is."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from files.readers.tables import table

BREAK = "\x02"  # A hyphen at a line's end, until the whole document has been seen.
# Distances, in heights of a line.
GUTTER, INDENT, PARAGRAPH_GAP, RAGGED_EDGE = 1.0, 2.5, 0.6, 6
HEADING_SIZE = 1.15
MARGIN_BLOCKS = 3  # The most that a page's header or footer is taken to have.
PROSE_WORDS = 4  # In a column's usual line. A table's cells are shorter.
PREFIXES = {"pre", "post", "inter", "intra", "micro", "macro"}  # As in "pre- and post-war".
KEEP_THEIR_HYPHEN = {"self", "well", "non", "half", "cross", "third", "long", "short", "high", "full"}

_ITEM = re.compile(r"[•◦▪●■‣*–-]\s|\(?\w{1,2}[.)]\s|\d+(\.\d+)+\s|\[[ x]\]")
_BULLET = re.compile(r"^[•◦▪●‣\uf0b7\uf0a7\x7f]\s*")
_BROKEN = re.compile(rf"(?<![\w-])([\w-]*){BREAK}([\w-]*)")
_CUT_OFF = re.compile(r"(?<=[^\W\d_])[-\xad\u2010]\Z")
_REST_OF_WORD = re.compile(r"([^\W\d_][\w'’-]*[.,;:!?)”\"]*)(?:\s+|\Z)")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


@dataclass(slots=True)
class Box:
    """A word, or words that stand close together. Heights count upwards."""

    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.4 * min(self.height, other.height)

    def gap_to(self, other: "Box") -> float:
        return max(other.left - self.right, self.left - other.right)


Line = list[Box]


def lines_of(words: list[Box]) -> list[Line]:
    """In the order of drawing, which is nearly always that of reading. A wide gap starts a new box."""
    lines: list[Line] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if last is None or not last.is_level_with(word):
            lines.append([word])
        elif last.gap_to(word) > GUTTER * word.height and not _ITEM.fullmatch(f"{last.text} "):
            lines[-1].append(word)
        else:
            if len(last.text) < 3:  # A bullet or a footnote's mark has a size of its own.
                last.bottom, last.top = word.bottom, word.top
            last.text += f" {word.text}"
            last.left, last.right = min(last.left, word.left), max(last.right, word.right)
    return lines


def fill_in(lines: list[Line], value: Box, name: str) -> None:
    """Puts a form's value beside its label. With none to be seen, the field's name stands in."""
    beside = [box for line in lines for box in line if box.is_level_with(value)]
    before = [box for box in beside if box.left < value.left]
    after = [box for box in beside if box.left - value.left >= 0 and box.gap_to(value) < 2 * value.height]
    if after and value.text in ("[x]", "[ ]"):
        label = min(after, key=lambda box: box.left)
        label.text = f"{value.text} {label.text}"
    elif before:
        label = max(before, key=lambda box: box.left)
        head, *rest = re.split(r"\s*_{3,}", label.text, maxsplit=1)
        label.text = f"{head} {value.text}{''.join(rest)}"
    else:
        above = [(line[0].bottom, at) for at, line in enumerate(lines) if line[0].bottom > value.bottom]
        value.text, value.bottom = f"{name}: {value.text}", value.top - min(value.height, 10)
        lines.insert(min(above)[1] + 1 if above else 0, [value])


def text_of(lines: list[Line]) -> str:
    sizes = [box.height for line in lines for box in line for _ in range(len(box.text) // 10 + 1)]
    ordered = list(_in_columns(lines))
    splits = [False, *(len(line) > 1 for line in ordered), False]
    in_table = iter([splits[at + 1] and (splits[at] or splits[at + 2]) for at in range(len(ordered))])
    blocks = []
    for is_table, run in groupby(ordered, key=lambda _: next(in_table)):
        if is_table:
            blocks.append(table(_cells(list(run))))
        else:
            blocks += _paragraphs([_whole(line) for line in run], median(sizes))
    return "\n\n".join(blocks)


def _in_columns(lines: list[Line]) -> Iterator[Line]:
    """Some programs draw columns of prose a row at a time, straight across the page."""
    start = 0
    while start < len(lines):
        columns, end = _columns_from(lines, start)
        if len(columns) > 1 and all(map(_is_prose, columns)):
            yield from ([box] for column in columns for box in column)
        else:
            yield from lines[start:end]
        start = end


def _columns_from(lines: list[Line], start: int) -> tuple[list[list[Box]], int]:
    """Those that this line begins, down to the first line that crosses a gutter or stands apart."""
    first = sorted(lines[start], key=lambda box: box.left)
    columns, edges, end = [[box] for box in first], [box.left for box in first[1:]], start + 1
    while edges and end < len(lines):
        line = lines[end]
        places = [bisect(edges, box.left + INDENT * box.height) for box in line]
        is_crossing = any(bisect(edges, box.right) > place for place, box in zip(places, line, strict=True))
        if is_crossing or not 0 < lines[end - 1][0].bottom - line[0].bottom < 4 * line[0].height:
            break
        for place, box in zip(places, line, strict=True):
            columns[place].append(box)
        end += 1
    return columns, end


def _is_prose(column: list[Box]) -> bool:
    """A table's cells start afresh. Prose runs on from line to line, or is set in long lines."""
    if len(column) < 2:
        return False
    words = median(len(box.text.split()) for box in column)
    running_on = sum(box.text[0].islower() for box in column[1:]) / (len(column) - 1)
    return words >= PROSE_WORDS + 2 or (words >= PROSE_WORDS and running_on >= 0.5)


def _cells(run: list[Line]) -> Iterator[list[str]]:
    """A row with empty cells is lined up with the fullest."""
    fullest = max(run, key=len)
    for line in run:
        row = [""] * len(fullest)
        for at, box in enumerate(line):
            nearest = (
                at if len(line) == len(row) else min(range(len(row)), key=lambda n: fullest[n].gap_to(box))
            )
            row[nearest] += f" {box.text}"
        yield row


def _whole(line: Line) -> Box:
    return Box(" ".join(box.text for box in line), line[0].left, line[0].bottom, line[-1].right, line[0].top)


def _paragraphs(lines: list[Box], usual_height: float) -> Iterator[str]:
    leading = median([0, *(max(0, above.bottom - below.top) for above, below in pairwise(lines))])
    groups = [[lines[0]]]
    for above, below in pairwise(lines):
        is_near = -above.height < above.bottom - below.top < leading + PARAGRAPH_GAP * above.height
        is_alike = abs(above.height - below.height) < 0.15 * above.height
        if (is_near and is_alike) or (_is_broken(above.text) and below.text[0].islower()):
            groups[-1].append(below)
        else:
            groups.append([below])
    for group in groups:
        text = _joined(group)
        is_heading = group[0].height > HEADING_SIZE * usual_height and len(group) < 4 and len(text) < 150
        yield f"## {' '.join(text.split())}" if is_heading else text


def _joined(lines: list[Box]) -> str:
    edge = max(line.right for line in lines)
    pieces = [_BULLET.sub("- ", lines[0].text)]
    for above, below in pairwise(lines):
        is_full = edge - above.right < RAGGED_EDGE * above.height and len(above.text) > 25
        if _is_broken(above.text):
            pieces[-1] = pieces[-1][:-1] + ("" if above.text.endswith("\xad") else BREAK)
        elif _ITEM.match(below.text) or not (is_full or below.text[0].islower()):
            pieces.append("\n")
        elif not _UNSPACED.match(above.text[-1] + below.text[0]):
            pieces.append(" ")
        pieces.append(_BULLET.sub("- ", below.text))
    return "".join(pieces)


def _is_broken(text: str) -> bool:
    return text[-1] in "-\xad\u2010" and text[-2:-1].isalnum()


def mend_hyphens(pages: list[str]) -> list[str]:
    """Makes "reim-bursement" one word and leaves "well-known" two, going by how the rest is spelt."""
    pages = _joined_across(pages)
    words: Counter[str] = Counter()
    for page in pages:
        words.update(re.findall(r"[\w-]+", _BROKEN.sub(" ", page).lower()))

    def mended(broken: re.Match[str]) -> str:
        start, end = broken[1].lower(), broken[2].lower()
        if end in ("and", "or") and start in PREFIXES | KEEP_THEIR_HYPHEN:
            return f"{broken[1]}- {broken[2]}"
        if words[start + end] or words[f"{start}-{end}"]:
            keeps = words[f"{start}-{end}"] > words[start + end]
        else:
            is_plain = (start + end).isalpha() and (broken[2][:1].islower() or broken[0].isupper())
            are_words = len(start) > 3 and len(end) > 3 and words[start] > 0 and words[end] > 0
            keeps = not is_plain or are_words or start in KEEP_THEIR_HYPHEN
        return broken[1] + "-" * keeps + broken[2]

    return [_BROKEN.sub(mended, page).replace(BREAK, "") for page in pages]


def _joined_across(texts: list[str]) -> list[str]:
    """A word that runs over to the next page goes on the page where it began, past footers and headers."""
    pages = [text.split("\n\n") for text in texts]
    repeats = Counter(shape for page in pages for shape in set(map(_without_numbers, page)))
    for page, following in pairwise(pages):
        cut = [at for at in range(len(page))[-MARGIN_BLOCKS - 1 :] if _CUT_OFF.search(page[at])]
        for at, block in enumerate(following[: MARGIN_BLOCKS + 1] if cut else []):
            rest = _REST_OF_WORD.match(block)
            if rest and block[0].islower() and repeats[_without_numbers(block)] < 2:
                start = page[cut[-1]]
                page[cut[-1]] = start[:-1] + ("" if start.endswith("\xad") else BREAK) + rest[1]
                following[at] = block[rest.end() :]
                break
    return ["\n\n".join(filter(None, page)) for page in pages]


def _without_numbers(block: str) -> str:
    return re.sub(r"\d+", "", block)
