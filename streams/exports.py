from typing import Any

from django.http import JsonResponse

from streams.figures import exact_dollars
from streams.models import Reply
from streams.viewers import Viewer

FORMAT = 1
WITHHELD_ERROR = "This reply did not complete."


def reply_export(reply: Reply, viewer: Viewer) -> dict[str, Any]:
    seen = viewer.see(reply)
    measures = seen.measures
    return {
        "text": seen.text,
        "reasoning": seen.reasoning,
        "status": seen.status,
        "error": (seen.error or WITHHELD_ERROR) if seen.has_error else None,
        "input_tokens": measures.input_tokens,
        "output_tokens": measures.output_tokens,
        "cost_usd": exact_dollars(measures.cost_nanos),
        "estimated": measures.estimated,
    }


def export_response(content: dict[str, Any]) -> JsonResponse:
    return JsonResponse({"format": FORMAT, **content}, json_dumps_params={"ensure_ascii": False, "indent": 1})
