"""The geometry of the page's two pictures. Templates draw them as SVG."""

import textwrap
from dataclasses import dataclass
from typing import Any

from fights.models import Fight, Fighter
from fights.modes.tournament import Match
from judging.opinions import TOP_SCORE

PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 34, 404, 10, 130
MOST_DOTS = 12
MOST_TICKS = 10

BOX_WIDTH, COLUMN_GAP, MATCH_GAP, HEADING_HEIGHT = 168, 32, 24, 24
LINE_HEIGHT, ROW_PADDING = 18, 8
LETTERS_A_LINE, WIDE_LETTERS_A_LINE = 14, 7  # The narrow typeface has only Latin letters.
STAGE_NAMES = ["Final", "Semi-finals", "Quarter-finals", "First stage"]
HOW_WON = {"walkover": "walkover", "scores": "on summed scores", "seed": "by seed"}


def score_chart(fight: Fight, fighters: list[Fighter]) -> dict[str, Any] | None:
    rows = list(fight.cards.exclude(first_score=None).values_list("round", "first_score", "second_score"))
    if not rows or fight.max_rounds <= 2:  # One card is no line.
        return None

    def x(number: int) -> int:
        return round(PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * max(number - 2, 0) / (fight.max_rounds - 2))

    def y(score: Any) -> int:
        return round(PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * score / TOP_SCORE)

    lines = []
    for fighter in fighters:
        points = [(x(row[0]), y(row[1 + fighter.seat])) for row in rows]
        lines.append(
            {
                "fighter": fighter,
                "points": " ".join(f"{left},{top}" for left, top in points),
                "dots": points if len(points) <= MOST_DOTS else points[-1:],
                "latest": rows[-1][1 + fighter.seat],
            }
        )
    step = 2 * -(-fight.max_rounds // (2 * MOST_TICKS))
    ticks = [*range(step, fight.max_rounds - step // 2 + 1, step), fight.max_rounds]
    return {
        "lines": lines,
        "ticks": [(x(number), number) for number in ticks],
        "levels": [(y(score), score) for score in (0, TOP_SCORE // 2, TOP_SCORE)],
    }


@dataclass(frozen=True)
class Slot:
    y: int
    fighter: Fighter | None
    placeholder: str
    score: float | None
    is_out: bool

    @property
    def lines(self) -> list[tuple[int, str]]:
        """A name is wrapped and never cut, since two may differ only at the end."""
        lines = _wrapped(self.fighter.name) if self.fighter else []
        return [(self.y + LINE_HEIGHT * number + 1, line) for number, line in enumerate(lines, 1)]


def bracket_chart(stages: list[list[Match]], fighters: list[Fighter]) -> dict[str, Any]:
    row_height = ROW_PADDING + LINE_HEIGHT * max(len(_wrapped(each.name)) for each in fighters)
    match_pitch = 2 * row_height + MATCH_GAP
    boxes, headings = [], []
    for column, stage in enumerate(stages):
        left, pitch = column * (BOX_WIDTH + COLUMN_GAP) + 1, match_pitch * 2**column
        headings.append((left, STAGE_NAMES[len(stages) - 1 - column]))
        for row, match in enumerate(stage):
            middle = HEADING_HEIGHT + pitch * row + pitch // 2 - 8
            rise = pitch // 2 * (-1 if row % 2 else 1)
            onward = f"M{left + BOX_WIDTH} {middle}h{COLUMN_GAP // 2}v{rise}h{COLUMN_GAP // 2}"
            boxes.append(
                {
                    "x": left,
                    "y": middle - row_height,
                    "slots": [_slot(match, index, index * row_height, fighters) for index in range(2)],
                    "how": HOW_WON.get(match.how, ""),
                    "onward": onward if len(stage) > 1 else "",
                }
            )
    return {
        "width": len(stages) * (BOX_WIDTH + COLUMN_GAP) - COLUMN_GAP + 2,
        "height": HEADING_HEIGHT + match_pitch * len(stages[0]),
        "row_height": row_height,
        "box_height": 2 * row_height,
        "headings": headings,
        "boxes": boxes,
    }


def _wrapped(name: str) -> list[str]:
    return textwrap.wrap(name, LETTERS_A_LINE if max(name) <= "\xff" else WIDE_LETTERS_A_LINE)


def _slot(match: Match, index: int, y: int, fighters: list[Fighter]) -> Slot:
    seat = match.seats[index]
    if seat is None:
        return Slot(y, None, "bye" if match.how == "bye" else "to be decided", None, False)
    is_out = match.advances not in (None, seat)
    return Slot(y, fighters[seat], "", (match.scores or {}).get(seat), is_out)
