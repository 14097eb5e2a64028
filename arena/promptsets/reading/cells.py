"""What one cell may hold: a text, a list, a conversation, or the options of a question."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from arena.promptsets.reading.records import is_filled
from common.text import typed_text

SPEAKERS = {
    **dict.fromkeys(["user", "human", "prompter"], "user"),
    **dict.fromkeys(["assistant", "gpt", "ai", "bot", "model"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
}
MAX_LITERAL = 120_000
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ITEM = rf"{_STRING}|-?\d[\d.]*+"
_LIST = re.compile(rf"\[(?:[\s,]*+(?:{_ITEM}))*+[\s,]*+\]")
_ARRAY = re.compile(rf"array\(({_LIST.pattern})(?:,\s*dtype=[^)]*)?\)")
_LABEL = re.compile(r"\(?([A-Za-z])(?:[.:]| ?\))\s*")

Turn = tuple[str, str]  # Who speaks, and what they say.


class BadCell(Exception):
    """Its text follows "Line 3"."""


@dataclass(frozen=True)
class Options:
    texts: list[str]
    labels: list[str]  # The file's own, if it has any.
    right: list[int]  # If the options say so themselves.


def text_of(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "\n\n".join(each.strip() for each in value)
    if value is None or isinstance(value, str):
        return (value or "").strip()
    return json.dumps(value, ensure_ascii=False)


def unpacked(value: Any) -> Any:
    """A list or an object that a table holds as text: in JSON, or as Python and NumPy print one."""
    text = value.strip() if isinstance(value, str) else ""
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > MAX_LITERAL:
        return value
    try:
        return _storable(json.loads(text, parse_int=str, parse_float=str, parse_constant=str))
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # Of a backslash that escapes nothing.
            # NumPy leaves out the commas, and Python would then join the items into one.
            return _storable(ast.literal_eval(_LIST.sub(_with_commas, _ARRAY.sub(r"\1", text))))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def _with_commas(found: re.Match[str]) -> str:
    is_whole_or_a_value = not found.start() or found.string[: found.start()].endswith("': ")
    return f"[{', '.join(re.findall(_ITEM, found[0]))}]" if is_whole_or_a_value else found[0]


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {typed_text(str(key)): _storable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_storable, value))
    return value if value is None or isinstance(value, bool) else typed_text(str(value))


def is_conversation(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool({"role", "from", "content"} & first.keys())


def said_in(value: Any) -> str:
    """A cell's text, or the words of the one message that it holds."""
    message = value[0] if isinstance(value, list) and len(value) == 1 else value
    return _turn(message)[1] if isinstance(message, dict) and _is_message(message) else text_of(value)


def _is_message(value: dict[str, Any]) -> bool:
    return text_of(value.get("role")) in SPEAKERS and bool({"content", "parts"} & value.keys())


def turns_of(value: Any) -> list[Turn]:
    """Messages in OpenAI's or ShareGPT's form, or pairs of a question and its answer."""
    turns: list[Turn] = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list) and len(item) == 2:
            turns += [("user", text_of(item[0])), ("assistant", text_of(item[1]))]
        elif isinstance(item, dict) and item.keys() and item.keys() <= SPEAKERS.keys():
            turns += sorted(((SPEAKERS[who], text_of(said)) for who, said in item.items()), reverse=True)
        elif isinstance(item, dict):
            turns.append(_turn(item))
        else:
            turns.append(("user", text_of(item)))
    return [(who, said) for who, said in turns if said]


def _turn(message: dict[str, Any]) -> Turn:
    role = text_of(message.get("role") or message.get("from") or "user").lower()
    if role not in SPEAKERS or message.get("tool_calls"):
        raise BadCell(f"has a message from “{role[:40]}”, or a tool call, which a set cannot send")
    if not {"content", "value", "text", "parts"} & message.keys():
        raise BadCell("has a message with no “content”")
    content = message.get("content") or message.get("value") or message.get("text") or message.get("parts")
    if isinstance(content, list):
        if not all(isinstance(part, str) or (isinstance(part, dict) and "text" in part) for part in content):
            raise BadCell("has a message with an image or a file, which a set cannot send")
        content = [part if isinstance(part, str) else text_of(part["text"]) for part in content]
    example = {"example_user": "user", "example_assistant": "assistant"}.get(text_of(message.get("name")))
    return example or SPEAKERS[role], text_of(content)


def _is_score(value: Any) -> bool:
    return bool(re.fullmatch(r"[01](\.\d+)?", text_of(value)))


def options_of(values: list[Any], *, are_scores: bool = False) -> Options:
    """From one cell that holds them all, or from a cell each.

    Only the column's name tells scores, as in {"A": 0, "B": 1}, from options that are numbers.
    """
    value: Any = unpacked(values[0]) if len(values) == 1 else values
    is_labelled = isinstance(value, dict) and "".join(sorted(value)).upper() == ascii_uppercase[: len(value)]
    labels: Any = []
    scores: Any = []
    if isinstance(value, str):
        marks = ["\n", r"\|", ";", r"\s(?=\(?[B-J]\))", r" , (?=[b-j] \))", ","]
        value = next(
            (parts for mark in marks if len(parts := re.split(mark, value.strip("[] "))) > 1), [value]
        )
    elif isinstance(value, dict) and isinstance(texts := value.get("text") or value.get("choices"), list):
        value, labels, scores = texts, value.get("label") or [], value.get("labels") or []
    elif isinstance(value, dict) and (are_scores or not is_labelled) and all(map(_is_score, value.values())):
        value, scores = list(value), list(value.values())
    elif isinstance(value, dict):
        value, labels = [value[label] for label in sorted(value)], sorted(value)
    if not all(isinstance(each, list) for each in (value, labels, scores)):
        raise BadCell("has options that are not a list")
    if value and all(isinstance(each, dict) and "text" in each for each in value):
        value, labels = [each["text"] for each in value], [each.get("label") for each in value]
    texts = list(map(text_of, value))
    while texts and not is_filled(texts[-1]):
        texts.pop()
    if not 2 <= len(texts) <= len(ascii_uppercase):
        raise BadCell(f"has {len(texts)} options, where 2 to {len(ascii_uppercase)} can be sent")
    prefixes = [_LABEL.match(text) for text in texts]
    if "".join(found[1].upper() if found else "?" for found in prefixes) == ascii_uppercase[: len(texts)]:
        texts = [_LABEL.sub("", text, count=1) for text in texts]
    right = [index for index, score in enumerate(scores[: len(texts)]) if text_of(score) in ("1", "1.0")]
    return Options(texts, [text_of(label).upper() for label in labels[: len(texts)]], right)


def answers_of(value: Any) -> list[str]:
    """Any one of them is right."""
    if isinstance(value, str) and re.match(r"""\s*(\[\s*['"]|\{'text':)""", value):
        value = unpacked(value)
    if isinstance(value, dict) and value.keys() >= {"number", "date", "spans"}:  # As DROP has them.
        date = value["date"].values() if isinstance(value["date"], dict) else []
        return answers_of([value["number"], " ".join(filter(None, map(text_of, date))), value["spans"]])
    if isinstance(value, dict) and value.keys() == {"answer"}:
        return answers_of(value["answer"])
    if isinstance(value, dict):  # As SQuAD and TriviaQA have them.
        inner = [value[key] for key in ("value", "text", "aliases", "spans") if key in value]
        return answers_of(inner) if inner else [text_of(value)]
    if isinstance(value, list):
        return list(dict.fromkeys(answer for each in value for answer in answers_of(each)))
    return [text_of(value)] if is_filled(value) else []


def tags_of(value: Any, *, is_list: bool) -> list[str]:
    value = unpacked(value)
    parts = value if isinstance(value, list) else re.split("[,;|]", text_of(value)) if is_list else [value]
    return [" ".join(text_of(part).split())[:60] for part in parts if is_filled(part)]
