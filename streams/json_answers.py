"""The one way to ask a model for JSON: ask, check the answer, and ask once more if it will not do.

It works from the replies so far, so a driver can pick a question up again after a restart.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from jsonschema import Draft202012Validator

from streams.models import Reply
from streams.reasons import Fault

T = TypeVar("T")
Schema = dict[str, Any]

TRIES = 2
SECOND_TRY = "Your last answer was not JSON in that shape. Write nothing before or after it."
OWN_FAULTS = [Fault.EMPTY, Fault.PAST_HOLD]  # The model's doing and not its provider's, so they use up a try.


@dataclass(frozen=True)
class Tries(Generic[T]):
    """How one question stands."""

    value: T | None
    wasted: int

    @property
    def is_hopeless(self) -> bool:
        return self.value is None and self.wasted >= TRIES

    @property
    def must_ask(self) -> bool:
        return self.value is None and not self.is_hopeless

    @property
    def reminders(self) -> list[str]:
        """What ends the next prompt."""
        return [SECOND_TRY] if self.wasted else []


def tries(replies: Iterable[Reply], read: Callable[[str], T | None]) -> Tries[T]:
    """`replies` are those to one question, oldest first. `read` gives None for a text that will not do.

    A reply that was cut short is never read, however whole it looks.
    """
    wasted = 0
    for reply in filter(has_answered, replies):
        if not reply.was_cut and (value := read(reply.text)) is not None:
            return Tries(value, wasted)
        wasted += TRIES if reply.prompt_was_cut else 1  # The same prompt would only be cut again.
    return Tries(None, wasted)


def has_answered(reply: Reply) -> bool:
    return reply.status == Reply.Status.DONE or reply.error_kind in OWN_FAULTS


def parse(text: str, accepted: Schema) -> Any:
    """The answer's JSON object, or None unless it fits the schema."""
    fenced = text.split("```")
    text = (fenced[1].removeprefix("json") if len(fenced) == 3 and "{" not in fenced[0] else text).strip()
    # In the middle of a sentence it may be someone else's, which the model only quotes.
    if not (text.startswith("{") or text.endswith("}")):
        return None
    try:
        found = json.loads(text[text.find("{") : text.rfind("}") + 1], strict=False, parse_constant=str)
        return found if Draft202012Validator(accepted).is_valid(found) else None
    except (ValueError, RecursionError):
        return None


def record(**properties: Schema) -> Schema:
    """An object with just these keys, which is the only kind that providers' strict modes take."""
    return loose_record(**properties) | {"additionalProperties": False}


def loose_record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}
