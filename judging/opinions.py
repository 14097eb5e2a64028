"""What a judge of several speakers or answers is asked to write, and how that is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

TOP_SCORE = 10
REASON_CHARACTERS = 300
TIE = "tie"


@dataclass(frozen=True)
class Opinion:
    """One reading. Entrants are counted from 0."""

    scores: tuple[float, ...]
    reasons: tuple[str, ...]
    winner: int | None  # None is a tie.

    def reversed(self) -> "Opinion":
        winner = None if self.winner is None else len(self.scores) - 1 - self.winner
        return Opinion(self.scores[::-1], self.reasons[::-1], winner)

    @property
    def contradicts_itself(self) -> bool:
        return self.winner is not None and self.scores[self.winner] < max(self.scores)


def top_scorer(scores: Sequence[float]) -> int | None:
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else None


@dataclass(frozen=True)
class Scorecard:
    """The form that a judge fills in. Entrants are labelled in the order shown."""

    noun: str  # Such as "Speaker".
    count: int

    @property
    def letters(self) -> list[str]:
        return list(ascii_uppercase[: self.count])

    @property
    def labels(self) -> list[str]:
        return [f"{self.noun} {letter}" for letter in self.letters]

    @property
    def keys(self) -> list[str]:
        return [label.lower().replace(" ", "_") for label in self.labels]

    @property
    def request(self) -> str:
        noun = self.noun.lower()
        marks = "".join(f'"{key}": {{"reason": <text>, "score": <0 to {TOP_SCORE}>}}, ' for key in self.keys)
        letters = ", ".join(f'"{letter}"' for letter in self.letters)
        return (
            f"For each {noun}, give the reason in one or two sentences about that {noun}'s best or worst "
            f"point, then a score from 0 (worthless) to {TOP_SCORE} (could not be bettered). End with the "
            "winner, who has the highest score. Call a tie only if the best are truly level. "
            f'Answer with JSON alone, in this shape:\n{{{marks}"winner": <{letters} or "{TIE}">}}'
        )

    @property
    def asked_schema(self) -> dict[str, Any]:
        """Reasons come first and the winner last, so that each can follow from what is written before it."""
        closed = {"additionalProperties": False}
        mark = _mark({"maxLength": REASON_CHARACTERS}, "integer") | closed
        winner = {"type": "string", "enum": [*self.letters, TIE]}
        return _object(dict.fromkeys(self.keys, mark) | {"winner": winner}) | closed

    @property
    def accepted_schema(self) -> dict[str, Any]:
        """Not every provider enforces a schema. A long reason or a half point is no cause to pay again."""
        return _object(dict.fromkeys(self.keys, _mark({}, "number")))

    def read(self, answer: dict[str, Any]) -> Opinion | None:
        """Takes what fits `accepted_schema`. If it names no winner, its scores do."""
        scores = tuple(answer[key]["score"] for key in self.keys)
        reasons = tuple(answer[key]["reason"].strip() for key in self.keys)
        if "winner" not in answer:
            return Opinion(scores, reasons, top_scorer(scores))
        named = re.sub(rf"^{self.noun.upper()}[ _]", "", str(answer["winner"]).strip().upper())
        if named in self.letters:
            return Opinion(scores, reasons, self.letters.index(named))
        return Opinion(scores, reasons, None) if named.lower() in (TIE, "draw") else None


def _mark(reason: dict[str, Any], number: str) -> dict[str, Any]:
    score = {"type": number, "minimum": 0, "maximum": TOP_SCORE}
    return _object({"reason": {"type": "string", **reason}, "score": score})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}
