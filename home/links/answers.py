"""The differences and the previews of a shared chat's answers. Only what its snapshot holds can be named."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from arena.chats.snapshots import SharedChat
from arena.differences import sides
from arena.previews.finding import PreviewedAnswer
from arena.previews.sandbox import sandboxed, sheet_context

PAGES = re.compile(r"prompts/(?P<prompt>[1-9][0-9]{0,5})/(?P<page>diff|preview|sandbox/[0-9]+)/")


def serve(request: HttpRequest, shared: SharedChat, address: str, page: str, per_page: int) -> HttpResponse:
    found = PAGES.fullmatch(page)
    if not found or (number := int(found["prompt"])) > shared.size:
        raise Http404
    back = f"{address}?page={(number - 1) // per_page + 1}#prompt-{number}"
    [prompt] = shared.prompts(number - 1, number)
    answers = {
        f"sandbox/{place}": (answer.noted.get("label", ""), reply)
        for place, answer in enumerate(prompt["answers"], 1)
        if (reply := answer.reply)
    }
    if found["page"] in answers:
        return sandboxed(request, answers[found["page"]][1].text)
    if found["page"] == "preview":
        below = f"{address}prompts/{number}/"
        shown = [PreviewedAnswer(name, reply, f"{below}{key}/") for key, (name, reply) in answers.items()]
        context = {"answers": shown, **sheet_context(request), "back": back}
        return render(request, "arena/previews/sheet.html", context)
    if found["page"] == "diff" and prompt["is_compared"]:
        offered = [sides.of_answer(name, reply) for name, reply in answers.values()]
        for place, side in enumerate(offered, 1):
            side.key = str(place)  # Two merges may have one name.
        offered.append(sides.of_prompt("Prompt", prompt["text"]))
        return render(request, "arena/diff.html", sides.diff_context(offered, request.GET) | {"back": back})
    raise Http404
