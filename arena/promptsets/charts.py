"""Where the marks of a report's pictures go, in percent of their frames."""

from dataclasses import dataclass

from arena.promptsets.report import Report, Standing

MEASURES = {"accuracy": "Accuracy", "pass_rate": "Pass rate", "win_rate": "Win rate"}
INSET = 6  # So that no mark lies on the frame.


@dataclass(frozen=True)
class Bar:
    standing: Standing
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Point:
    standing: Standing
    number: int
    x: float
    y: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Scatter:
    measure: str
    points: list[Point]
    dearest: int
    lowest: int
    highest: int


def bars(report: Report) -> list[tuple[str, list[Bar]]]:
    """The rate that covers the set, and then any that covers a part of it."""
    names = dict.fromkeys([report.measure, "accuracy", "pass_rate"])
    charts = []
    for name in names:
        rates = [(standing, rate) for standing in report.standings if (rate := getattr(standing, name))]
        if rates:
            charts.append(
                (
                    MEASURES[name],
                    [Bar(each, *(100 * end for end in vars(rate).values())) for each, rate in rates],
                )
            )
    return charts


def scatter(report: Report) -> Scatter | None:
    """Cost against quality. There is none to draw if every model is free."""
    rates = [(each, each.quality) for each in report.standings if each.quality]
    dearest = max((each.nanos_a_thousand or 0 for each, _ in rates), default=0)
    if len(rates) < 2 or not dearest:
        return None
    lowest = int(min(rate.low for _, rate in rates) * 20) * 5
    highest = min(int(max(rate.high for _, rate in rates) * 20) * 5 + 5, 100)

    def down(rate: float) -> float:
        return _inset((highest - 100 * rate) / (highest - lowest))

    points = [
        Point(
            each,
            number,
            _inset((each.nanos_a_thousand or 0) / dearest),
            down(rate.value),
            down(rate.high),
            down(rate.low),
        )
        for number, (each, rate) in enumerate(rates, 1)
    ]
    return Scatter(MEASURES[report.measure], points, dearest, lowest, highest)


def _inset(share: float) -> float:
    return INSET + share * (100 - 2 * INSET)
