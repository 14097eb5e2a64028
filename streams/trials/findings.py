"""Reads the full test's replies into its lines. No line quotes the model, so all can go into a bug report."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from providers.dialects.parameters import PARAMETERS
from providers.errors import Failure
from streams import json_answers
from streams.models import Reply
from streams.trials.steps import CODE, COLOURS, COUNT_TO, SCHEMA, TOOL, Step

REFUSALS = (Failure.BAD_REQUEST, Failure.NOT_FOUND, Failure.FORBIDDEN)
FRAMING_TOKENS = 30


class State(StrEnum):
    PASSED = "passed"
    DIFFERS = "differs"
    RUNNING = "running"
    NOT_TRIED = "not tried"


@dataclass(frozen=True)
class Finding:
    state: State
    detail: str = ""
    shows: bool | None = None  # Whether the model can do it. Only plain proof counts, either way.


@dataclass(frozen=True)
class Line:
    title: str
    finding: Finding
    replies: list[Reply] = field(default_factory=list)
    fact: str = ""  # The field of ModelFacts that it bears on.

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys(notice for reply in self.replies for notice in reply.notices))


def lines(replies: Mapping[str, Reply]) -> list[Line]:
    def line(title: str, read: Callable[..., Finding], *steps: Step, fact: str = "") -> Line:
        made = [replies[step] for step in steps if step in replies]
        if any(reply.is_live for reply in made):
            return Line(title, Finding(State.RUNNING))
        sent = [reply for reply in made if reply.prompt is not None]
        if not sent:
            return Line(title, Finding(State.NOT_TRIED, made[0].error if made else ""))
        return Line(title, read(*sent), sent if read is not _usage else [], fact)

    return [
        line("Text", _text, Step.TEXT),
        line("Usage", _usage, Step.TEXT),
        line("Stop", _stop, Step.STOP),
        line("Schema", _schema, Step.SCHEMA, fact="schema"),
        line("Tool", _tool, Step.TOOL_CALL, Step.TOOL_RESULT, fact="tools"),
        line("Image", _image, Step.IMAGE, fact="vision"),
        line("Reasoning", _reasoning, Step.REASONING, fact="reasoning"),
    ]


def calls_the_tool(reply: Reply) -> bool:
    calls = reply.tool_calls
    return bool(calls) and all(
        call["name"] == TOOL.name and json_answers.parse(call["arguments"], TOOL.parameters) for call in calls
    )


def _failure(reply: Reply, about: str = "") -> Finding | None:
    """A refusal whose words match `about` shows that the model lacks what was asked for."""
    if reply.status == Reply.Status.DONE:
        return None
    if reply.status != Reply.Status.FAILED:
        return Finding(State.NOT_TRIED, reply.error or "It was stopped.")
    said = reply.error.partition(" (")[2]
    lacks = about and reply.error_kind in REFUSALS and re.search(about, said, re.IGNORECASE)
    if lacks:
        return Finding(State.DIFFERS, f"The provider refused it ({said}", shows=False)
    return Finding(State.DIFFERS, reply.error)


def _text(reply: Reply) -> Finding:
    if failure := _failure(reply):
        return failure
    if not reply.finish:
        return Finding(
            State.DIFFERS, "An answer came, but nothing said why it ended, so a cut one would look whole."
        )
    return Finding(State.PASSED, "An answer came.")


def _usage(reply: Reply) -> Finding:
    if not json_answers.has_answered(reply):
        return Finding(State.NOT_TRIED)
    if reply.estimated or not (reply.input_tokens and reply.output_tokens):
        return Finding(
            State.DIFFERS, "The provider did not count both ways, so tokens and costs are estimates."
        )
    return Finding(
        State.PASSED,
        f"The provider counted {reply.input_tokens:,} tokens in and {reply.output_tokens:,} out.",
    )


def _stop(reply: Reply) -> Finding:
    written = reply.reasoning + reply.text
    if reply.status != Reply.Status.STOPPED or not written.strip():
        return _failure(reply) or Finding(State.DIFFERS, "The answer ended before it could be stopped.")
    if f"{COUNT_TO - 1}, {COUNT_TO}" in reply.text:
        return Finding(State.DIFFERS, "The whole answer came in one piece, so Stop would save nothing.")
    return Finding(State.PASSED, "The stream was closed at its first words, and they were kept.")


def _schema(reply: Reply) -> Finding:
    if failure := _failure(reply):
        return failure
    if PARAMETERS["schema"].notice in reply.notices:
        return Finding(
            State.DIFFERS, "The provider refused the schema, so it goes in the prompt.", shows=False
        )
    if json_answers.parse(reply.text, SCHEMA) is not None:
        return Finding(State.PASSED, "The answer fits the schema.", shows=True)
    if reply.was_cut and reply.text.lstrip().startswith("{"):
        return Finding(State.DIFFERS, "The answer ran into the token limit before its JSON was whole.")
    return Finding(State.DIFFERS, "The schema was ignored, so it goes in the prompt.", shows=False)


def _tool(call: Reply, result: Reply | None = None) -> Finding:
    if failure := _failure(call, r"tool|function"):
        return failure
    if not call.tool_calls:
        return Finding(State.DIFFERS, "The tool was accepted, but the model answered without calling it.")
    if not calls_the_tool(call):
        return Finding(State.DIFFERS, "The model called a tool, but by a wrong name or with wrong arguments.")
    if result is None:
        return Finding(State.NOT_TRIED, "The model called the tool, but its result was not sent.", shows=True)
    if failure := _failure(result):
        return Finding(
            failure.state, f"The model called the tool, but did not take its result. {failure.detail}"
        )
    if CODE not in result.text:
        return Finding(State.DIFFERS, "The model called the tool, but did not use its result.", shows=True)
    return Finding(State.PASSED, "The model called the tool, and used its result.", shows=True)


def _image(reply: Reply) -> Finding:
    if failure := _failure(reply, r"image|vision|modal|content.{0,30}string"):
        return failure
    if all(colour in reply.text.lower() for colour in COLOURS):
        return Finding(State.PASSED, "The model named the picture's colours.", shows=True)
    return Finding(
        State.DIFFERS, f"The picture was accepted, but the model did not name {' and '.join(COLOURS)}."
    )


def _reasoning(reply: Reply) -> Finding:
    if reply.reasoning.strip():
        return Finding(State.PASSED, "Its reasoning came apart from its answer.", shows=True)
    # No tokenizer makes more than a token of a byte.
    unseen = (reply.output_tokens or 0) - len(reply.text.encode())
    if json_answers.has_answered(reply) and not reply.estimated and unseen > FRAMING_TOKENS:
        return Finding(
            State.PASSED, "It reasons, and the provider counts that but does not show it.", shows=True
        )
    if failure := _failure(reply):
        return failure
    if PARAMETERS["effort"].notice in reply.notices:
        return Finding(State.DIFFERS, "The effort was refused, and no reasoning came.", shows=False)
    return Finding(
        State.DIFFERS, "No reasoning came, and none was counted. That is right if it does not reason."
    )
