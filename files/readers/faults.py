"""Why a file, or some of it, was not read, and what to do. The caller shows the file's name."""

from collections.abc import Sequence

from common.refusals import Invalid
from files import limits
from files.limits import MEGABYTE

NAMED_AT_MOST = 12
DESCRIBE = "Describe what matters in words. A chat also takes a screenshot."
RECOGNISE = "Run text recognition (OCR) on it, or attach the pages as images."


def damaged(kind: str) -> Invalid:
    return Invalid("damaged", f"It is damaged, or is not a real {kind}. Open it and save it again.")


def locked() -> Invalid:
    return Invalid("locked", "It is locked with a password. Save a copy without one.")


def unsupported(what: str, remedy: str) -> Invalid:
    return Invalid("unsupported", f"It is {what}, which cannot be read. {remedy}")


def too_slow() -> Invalid:
    return Invalid("too_slow", f"It took over {limits.MAX_SECONDS} seconds to read, the limit. Split it up.")


def crashed() -> Invalid:
    return Invalid(
        "too_complex",
        f"It is damaged, or needs more than {limits.MAX_MEMORY // MEGABYTE:,} MB of memory to read. "
        "Save it again, or split it up.",
    )


def check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        most = limits.MAX_FILE_BYTES // MEGABYTE
        raise Invalid("too_large", f"It is larger than {most} MB, the limit for a file. Split it up.")


def check_unpacked(size: int) -> None:
    _check(
        "too_large_unpacked", -(-size // MEGABYTE), limits.MAX_UNPACKED_BYTES // MEGABYTE, "MB once unpacked"
    )


def check_pages(count: int, unit: str = "page") -> None:
    _check("too_many_pages", count, limits.MAX_PAGES, f"{unit}s")


def check_rows(count: int) -> None:
    _check("too_many_rows", count, limits.MAX_ROWS, "rows")


def check_files(count: int) -> None:
    _check("too_many_files", count, limits.MAX_ZIPPED_FILES, "files")


def check_characters(count: int) -> None:
    _check("too_much_text", count, limits.MAX_CHARACTERS, "characters")


def _check(code: str, count: int, most: int, things: str) -> None:
    if count > most:
        raise Invalid(code, f"It has more than {most:,} {things}, the limit for a file. Split it up.")


def unread(**counts: int) -> list[str]:
    """`unread(picture=2, chart=1)` names them in a sentence."""
    named = [
        f"{count:,} {name.replace('_', ' ')}{'s' * (count > 1)}" for name, count in counts.items() if count
    ]
    return [f"Not read: {listed(named)}. {DESCRIBE}"] if named else []


def listed(names: Sequence[object]) -> str:
    shown = [str(name) for name in names[:NAMED_AT_MOST]]
    if len(names) > NAMED_AT_MOST:
        shown.append(f"{len(names) - NAMED_AT_MOST:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
