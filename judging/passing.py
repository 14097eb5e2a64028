"""What a judge of one answer is asked to write. `opinions` has the form for several."""

from typing import Any

from judging.opinions import REASON_CHARACTERS

REQUEST = (
    "Give the reason in one or two sentences, and end with whether the answer passes. "
    'Answer with JSON alone, in this shape:\n{"reason": <text>, "passes": <true or false>}'
)
ASKED_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "reason": {"type": "string", "maxLength": REASON_CHARACTERS},
        "passes": {"type": "boolean"},
    },
    "required": ["reason", "passes"],
    "additionalProperties": False,
}
ACCEPTED_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "passes": {"type": "boolean"}},
    "required": ["passes"],
}
