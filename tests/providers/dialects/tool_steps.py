"""One turn of a reasoning model in each dialect. A call comes after reasoning that is signed with `seal`."""

import json

from tests.providers.reading import delta


def thought(seal, **fields):
    return {"type": "reasoning", "id": f"rs_{seal}", "summary": [], "encrypted_content": seal} | fields


def said(text, **fields):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {
        "type": "message",
        "id": "msg_1",
        "role": "assistant",
        "status": "completed",
        "content": content,
    } | fields


def function_call(name="search", arguments="{}", call_id="call_1"):
    return {
        "type": "function_call",
        "id": f"fc_{call_id}",
        "call_id": call_id,
        "name": name,
        "arguments": arguments,
    }


def done(*items):
    return [{"type": "response.output_item.done", "item": item} for item in items]


def ended(status="completed", **response):
    return {"type": f"response.{status}", "response": {"status": status} | response}


def _claude(*blocks, stop_reason):
    starts = [
        {"type": "content_block_start", "index": n, "content_block": each} for n, each in enumerate(blocks)
    ]
    return starts, {"type": "message_delta", "delta": {"stop_reason": stop_reason}}


def _gemini(part):
    return [{"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]}]


def calling(dialect, name, arguments, seal):
    call_id, written = f"call_{name}", json.dumps(arguments)
    if dialect == "responses":
        items = [thought(seal), said("Looking.", phase="commentary"), function_call(name, written, call_id)]
        return [*done(*items), ended()]
    if dialect == "anthropic":
        thinking = {"type": "thinking", "thinking": "Hm.", "signature": seal}
        starts, end = _claude(
            thinking, {"type": "tool_use", "id": call_id, "name": name}, stop_reason="tool_use"
        )
        piece = {"type": "input_json_delta", "partial_json": written}
        return [*starts, {"type": "content_block_delta", "index": 1, "delta": piece}, end]
    if dialect == "gemini":
        return _gemini({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": seal})
    call = {"id": call_id, "function": {"name": name, "arguments": written}}
    signed = {"type": "reasoning.text", "text": "Hm.", "signature": seal}
    return [delta(reasoning_details=[signed]), delta("tool_calls", tool_calls=[call])]


def answering(dialect, text):
    starts, end = _claude({"type": "text", "text": text}, stop_reason="end_turn")
    return {
        "openai": [delta("stop", content=text)],
        "responses": [*done(said(text)), ended()],
        "anthropic": [*starts, end],
        "gemini": _gemini({"text": text}),
    }[dialect]
