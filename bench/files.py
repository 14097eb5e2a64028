"""How reading grows with a file, in the processor time of its reader's process.

uv run python -m bench.files [kind ...]
"""

import io
import random
import resource
import sys
from datetime import date, timedelta

import docx
import xlsxwriter
from PIL import Image
from reportlab import rl_config
from reportlab.lib.utils import ImageReader

from files.reading import read
from tests.files.readers.support import drawn, saved

MOST_GROWTH = 13  # For ten times the size.
chance = random.Random(1)
WORDS = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)]


def words(count):
    return " ".join(chance.choices(WORDS, k=count))


def pdf(pages):
    """Each page has 50 lines and 50 KB of picture."""

    def page(canvas):
        for line in range(50):
            canvas.drawString(50, 780 - 14 * line, words(12))
        canvas.drawImage(
            ImageReader(Image.frombytes("L", (224, 224), chance.randbytes(224**2))), 500, 20, 50, 50
        )

    rl_config.useA85 = 0
    return drawn(*[page] * pages)


def word(pages):
    document = docx.Document()
    last = document.add_paragraph()
    for _ in range(pages * 8):
        last.insert_paragraph_before(words(60))
    return saved(document)


def rows(count):
    for number in range(count):
        day = date(2026, 1, 1) + timedelta(number % 365)
        yield [number, day, words(1), words(3), *(chance.randint(1, 9999) / 100 for _ in range(6))]


def excel(count):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(9, 9, None, book.add_format({"num_format": "0%"}))
        for number, row in enumerate(rows(count)):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def csv(count):
    return "\n".join(",".join(map(str, row)) for row in rows(count)).encode()


KINDS = {
    "pdf": (pdf, 1000, "pages"),
    "docx": (word, 1000, "pages"),
    "xlsx": (excel, 100_000, "rows"),
    "csv": (csv, 100_000, "rows"),
}


def seconds_to_read(name, data):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    read(name, data)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    growths = []
    for kind in sys.argv[1:] or KINDS:
        make, size, unit = KINDS[kind]
        files = [make(count) for count in (1, size // 10, size)]
        start, tenth, whole = (seconds_to_read(f"file.{kind}", data) for data in files)
        growths.append(whole / tenth)
        print(
            f"{kind:5}{size:>8,} {unit:6}{len(files[-1]) / 2**20:5.1f} MB: {whole:5.1f} s. "
            f"A tenth: {tenth:4.1f} s. One: {start:3.1f} s. Growth: {growths[-1]:.1f} times",
            flush=True,
        )
    sys.exit(f"Over {MOST_GROWTH} times" if max(growths) > MOST_GROWTH else 0)


if __name__ == "__main__":
    main()
