"""The agent's tools. They read the user's notes, and write nothing but proposals."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.text import Truncator

from arena.chats.profiles import locked_profile
from arena.chats.prompts import tagged
from arena.models import MAX_MEMORY_CHARACTERS, Exchange, Proposal, Step
from common import locks
from common.refusals import Conflict
from common.text import storable
from notes.models import Note
from notes.search import find_passages
from notes.store import create_note
from providers.prompts import Message, Tool, ToolCall

MAX_STEPS = 6
MAX_CALLS_IN_A_STEP = 5
PASSAGES = 5
READ_CHARACTERS = 12_000
MAX_FACT_CHARACTERS = 1000
MAX_NOTE_CHARACTERS = 100_000
PROPOSED = "The user has been shown your proposal. It is not saved unless they accept it."
LAST_STEP = "That was your last step. Answer now, without tools."
DELETED = "A note in this result has been deleted since. Search again if you need the rest."


class Result(NamedTuple):
    label: str  # What the user is shown.
    text: str  # What the model is told.
    notes: Sequence[str] = ()  # The ids of those that it quotes.


def search_notes(exchange: Exchange, query: str) -> Result:
    found = find_passages(exchange.chat.owner, query, limit=PASSAGES, is_search=True)
    passages = "\n\n".join(tagged("passage", passage.title, passage.text) for passage in found)
    ids = [str(passage.note_id) for passage in found]
    return Result(
        f"Searched your notes for “{query}”", passages or "No note matches. Try fewer words, or others.", ids
    )


def read_note(exchange: Exchange, title: str) -> Result:
    notes = exchange.chat.owner.notes.filter(is_result=False)
    note = notes.filter(title=title).first() or notes.filter(title__iexact=title).first()
    if note is None:
        return Result(f"Found no note called “{title}”", "No note has that title. Search for it first.")
    whole = note.shown_text
    text = whole[:READ_CHARACTERS]
    rest = "" if text == whole else "\nThe note goes on. Search to find passages from the rest."
    return Result(f"Read “{note.title}”", tagged("note", note.title, text) + rest, [str(note.pk)])


def propose_note(exchange: Exchange, title: str, text: str) -> Result:
    if len(text) > MAX_NOTE_CHARACTERS:
        return Result("Proposed a note that was too long", f"Keep it under {MAX_NOTE_CHARACTERS} characters.")
    exchange.proposals.get_or_create(kind=Proposal.Kind.NOTE, title=" ".join(title.split())[:200], text=text)
    return Result("Proposed a note", PROPOSED)


def propose_memory(exchange: Exchange, fact: str) -> Result:
    if len(fact) > MAX_FACT_CHARACTERS:
        return Result(
            "Proposed a memory that was too long", f"Keep it under {MAX_FACT_CHARACTERS} characters."
        )
    exchange.proposals.get_or_create(kind=Proposal.Kind.MEMORY, text=fact)
    return Result("Proposed a memory", PROPOSED)


def _tool(function: Callable[..., Result], description: str, **arguments: str) -> Tool:
    properties = {name: {"type": "string", "description": about} for name, about in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return Tool(function.__name__, description, schema)


FUNCTIONS: dict[str, Callable[..., Result]] = {
    "search_notes": search_notes,
    "read_note": read_note,
    "propose_note": propose_note,
    "propose_memory": propose_memory,
}
TOOLS = (
    _tool(search_notes, "Find passages in the user's notes.", query="Words that the passage would hold."),
    _tool(read_note, "Read one of the user's notes.", title="Its title, as a search gave it."),
    _tool(propose_note, "Offer the user a new note to save.", title="A short title.", text="Markdown."),
    _tool(propose_memory, "Offer to remember a lasting fact about the user.", fact="One sentence."),
)


def take_step(exchange: Exchange) -> None:
    """Carry out the calls of the exchange's answer, which thereby becomes a step."""
    results = []
    for index, call in enumerate(exchange.answer.tool_calls):
        if index < MAX_CALLS_IN_A_STEP:
            result = _carry_out(exchange, ToolCall(**call))
        else:
            result = Result("Skipped a call", f"Not run: make at most {MAX_CALLS_IN_A_STEP} calls at once.")
        results.append(result._asdict() | {"label": Truncator(result.label).chars(120)})
    if exchange.steps.count() + 1 == MAX_STEPS:
        results[-1]["text"] += f"\n\n{LAST_STEP}"
    Step.objects.create(exchange=exchange, reply=exchange.answer, results=results)


def _carry_out(exchange: Exchange, call: ToolCall) -> Result:
    tool = next((tool for tool in TOOLS if tool.name == call.name), None)
    if tool is None:
        return Result("Asked for a tool that does not exist", f"The tools are {', '.join(FUNCTIONS)}.")
    names = tool.parameters["required"]
    try:
        given: Any = json.loads(call.arguments)
        arguments = [storable(given[name]).strip() for name in names]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        arguments = [""]
    if not all(arguments):
        return Result("Called a tool wrongly", f"Give a JSON object with text for: {', '.join(names)}.")
    return FUNCTIONS[tool.name](exchange, *arguments)


def transcript(exchange: Exchange) -> list[Message]:
    """The steps so far, each call with its result."""
    messages = []
    for step in exchange.steps.select_related("reply"):
        calls = tuple(ToolCall(**call) for call in step.reply.tool_calls)
        text = step.reply.text.strip()
        messages.append(Message("assistant", text, tool_calls=calls, reasoning=step.reply.reasoning))
        for call, result in zip(calls, step.results, strict=True):
            quoted = set(result.get("notes", ()))
            is_whole = Note.objects.filter(pk__in=quoted).count() == len(quoted)
            messages.append(Message("tool", result["text"] if is_whole else DELETED, tool_call_id=call.id))
    return messages


def decide(proposal: Proposal, *, accept: bool) -> None:
    with locks.locked(proposal, "proposal"):
        if proposal.status == Proposal.Status.OPEN:
            _decide(proposal, accept=accept)


def _decide(proposal: Proposal, *, accept: bool) -> None:
    owner = proposal.exchange.chat.owner
    if accept and proposal.kind == Proposal.Kind.NOTE:
        create_note(owner, proposal.title, proposal.text)
    elif accept:
        profile = locked_profile(owner)
        profile.memory = f"{profile.memory}\n{proposal.text}".strip()
        if len(profile.memory) > MAX_MEMORY_CHARACTERS:
            link = reverse("arena:memory")
            raise Conflict(
                "memory_full", "Your memory is full. Shorten it, then accept.", link=link, link_text="Open it"
            )
        profile.save()
    proposal.status = Proposal.Status.ACCEPTED if accept else Proposal.Status.DECLINED
    proposal.save()
