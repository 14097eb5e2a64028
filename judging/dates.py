"""Dates that can be read only one way: 1969-07-20, July 20, 1969 and 20/07/1969, but not 02/07/1969."""

import re

Day = tuple[int, int, int]

_NAMES = "january february march april may june july august september october november december"
MONTHS = _NAMES.split()
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_FORMS = [
    re.compile(rf"\b{pattern}\b", re.IGNORECASE | re.ASCII)
    for pattern in [
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:[ T]00:00:00)?",
        r"(?P<day>1[3-9]|[23]\d)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})",
        r"(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4})",
        rf"(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})\.?,? (?P<year>\d{{4}})",
    ]
]


def as_date(text: str) -> Day | None:
    """If the text is a date and nothing else."""
    return next((_day(found) for form in _FORMS if (found := form.fullmatch(text))), None)


def dates_in(text: str) -> list[tuple[int, Day]]:
    """Each with where it starts."""
    return [(found.start(), _day(found)) for form in _FORMS for found in form.finditer(text)]


def _day(found: re.Match[str]) -> Day:
    month = found["month"].lower()
    number = int(month) if month.isdigit() else [each[:3] for each in MONTHS].index(month[:3]) + 1
    return int(found["year"]), number, int(found["day"])
