from typing import Any

from django.http import JsonResponse

from streams.figures import exact_dollars
from streams.models import Reply

FORMAT = 1
WITHHELD_ERROR = "This reply did not complete."


def reply_export(reply: Reply, *, for_owner: bool) -> dict[str, Any]:
    """A provider's error is for the owner alone. A concealed reply hides all that could name its model."""
    shown = not reply.concealed
    error = reply.error if for_owner and shown else WITHHELD_ERROR
    return {
        "text": reply.text,
        "reasoning": reply.reasoning if shown else "",
        "status": reply.status,
        "error": error if reply.error else None,
        "input_tokens": reply.input_tokens if shown else None,
        "output_tokens": reply.output_tokens if shown else None,
        "cost_usd": exact_dollars(reply.cost_nanos) if shown else None,
        "estimated": reply.estimated if shown else None,
    }


def export_response(content: dict[str, Any]) -> JsonResponse:
    return JsonResponse({"format": FORMAT, **content}, json_dumps_params={"ensure_ascii": False, "indent": 1})
