"""Lays out records over time. Lengths are percentages, so labels keep their size on a phone."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from rankings.reliability.records import Figures, Period, Record
from streams.figures import dollars, round_up, seconds, token_rate
from streams.money.spend_chart import HUES
from streams.speed import Percentiles

BAR_SHARE = 0.8  # Of a step's width.
Reading = Callable[[Figures], float | None]


@dataclass(frozen=True)
class Bar:
    """The requests of one step."""

    at: datetime
    figures: Figures
    x: float
    width: float
    parts: list[tuple[str, float, float]]  # Each one's kind, y and height.


@dataclass(frozen=True)
class Point:
    at: datetime
    label: str
    x: float
    y: float


@dataclass(frozen=True)
class Line:
    name: str
    hue: int
    points: list[Point]
    is_dashed: bool


@dataclass(frozen=True)
class Chart:
    title: str
    levels: list[tuple[int, str]]  # y, and the amount there.
    lines: list[Line]


@dataclass(frozen=True)
class Measure:
    title: str
    in_words: Callable[[float], str]
    usual: Reading
    slow: Reading | None = None  # The 95th percentile, which is drawn for a model that is alone.
    least_top: int = 2


def _timed(title: str, times_in: Callable[[Figures], Percentiles | None]) -> Measure:
    return Measure(
        title,
        seconds,
        lambda step: times.median if (times := times_in(step)) else None,
        lambda step: times.p95 if (times := times_in(step)) else None,
        least_top=200,
    )


MEASURES = [
    _timed("Time to start", lambda step: step.first_token),
    _timed("Time to finish", lambda step: step.duration),
    Measure("Tokens a second", token_rate, lambda step: step.speed.tokens_per_second),
    Measure("Cost of an answer", lambda nanos: dollars(round(nanos)), lambda step: step.answer_cost_nanos),
]


def bars(period: Period, record: Record) -> list[Bar]:
    tallest, width = max(len(step.requests) for step in record.steps.values()), 100 / period.step_count
    found = []
    for number, step in sorted(record.steps.items()):
        speed = step.speed
        counts = {
            "fine": speed.requests - speed.failed,
            "limited": speed.rate_limited,
            "failed": step.other_failures,
        }
        parts, y = [], 100.0
        for kind, count in counts.items():
            if height := 100 * count / tallest:
                y -= height
                parts.append((kind, y, height))
        if parts:
            found.append(Bar(period.start_of(number), step, number * width, width * BAR_SHARE, parts))
    return found


def with_hues(records: list[Record]) -> list[tuple[Record, int]]:
    """Those with the most requests, as many as there are colours."""
    return list(zip(sorted(records, key=lambda each: -len(each.requests)), HUES, strict=False))


def charts(period: Period, drawn: list[tuple[Record, int]]) -> list[Chart]:
    """Without one that would have nothing above zero."""
    return list(filter(None, (_chart(period, drawn, measure) for measure in MEASURES)))


def _chart(period: Period, drawn: list[tuple[Record, int]], measure: Measure) -> Chart | None:
    readings = [measure.usual, *([measure.slow] if measure.slow and len(drawn) == 1 else [])]
    series = [(record, hue, read, _values(record, read)) for record, hue in drawn for read in readings]
    highest = max((value for *_, values in series for value in values.values()), default=0)
    if not highest:
        return None
    top = round_up(max(int(highest) + 1, measure.least_top))

    def point(step: int, value: float) -> Point:
        x = 100 * (step + 0.5) / period.step_count
        return Point(period.start_of(step), measure.in_words(value), x, 100 - 100 * value / top)

    lines = [
        Line(record.model, hue, [point(*each) for each in values.items()], is_dashed=read is measure.slow)
        for record, hue, read, values in series
    ]
    return Chart(measure.title, [(y, measure.in_words(top * (100 - y) / 100)) for y in (0, 50, 100)], lines)


def _values(record: Record, read: Reading) -> dict[int, float]:
    values = {number: read(step) for number, step in sorted(record.steps.items())}
    return {number: value for number, value in values.items() if value is not None}
