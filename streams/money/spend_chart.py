"""Lays out a month's spend as stacked bars. Lengths are percentages, so labels keep their size on a phone."""

from dataclasses import dataclass
from datetime import date

from streams.figures import round_up
from streams.money.spend import Month

HUES = [1, 6, 2, 4, 5]  # Of the fighters' hues, those that differ most.
OTHER_HUE = 11
BAR_SHARE = 0.72  # Of a day's width.


@dataclass(frozen=True)
class Bar:
    day: date
    connection: str
    nanos: int
    hue: int
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    bar_width: float
    levels: list[tuple[float, int]]  # y, and the amount there
    dates: list[tuple[float, date]]
    legend: list[tuple[str, int]]  # A connection, and its hue


def chart(month: Month) -> Chart | None:
    names = [total.name for total in month.by_connection if total.nanos]
    if not names:
        return None
    hues = dict.fromkeys(names, OTHER_HUE) | dict(zip(names, HUES, strict=False))
    top = round_up(max(total.nanos for total in month.by_day))
    step, daily = 100 / len(month.days), month.daily_nanos()
    bars = []
    for place, day in enumerate(month.days):
        x, y = (place + (1 - BAR_SHARE) / 2) * step, 100.0
        for name in names:
            if nanos := daily.get((day, name)):
                height = 100 * nanos / top
                y -= height
                bars.append(Bar(day, name, nanos, hues[name], x, y, height))
    others = [("Others", OTHER_HUE)] if len(names) > len(HUES) else []
    return Chart(
        bars=bars,
        bar_width=step * BAR_SHARE,
        levels=[(0, top), (50, top // 2), (100, 0)],
        dates=[((day.day - 0.5) * step, day) for day in month.days[::7]],
        legend=[*zip(names, HUES, strict=False), *others],
    )
