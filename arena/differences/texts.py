"""Tells a text's code from its prose."""

import re
from dataclasses import dataclass

from streams.markdown import code, rendering
from streams.markdown.code import CodeBlock

CODE_LINE = re.compile(
    r"""
    (?:\ {2,}|\t)\s*+(?![-*+]\ |\d+[.)]\ )\S  # Indented, and no item of a list.
    | (?:def|class|fn|pub|impl|func|function|const|let|var|for|while|if|async|with)\ .*[(={:]
    | (?:import|package|from\ \S+\ import)\ \S+(?:,\ \S+|\ as\ \w+)*$
    | (?:SELECT|FROM|WHERE|INSERT|UPDATE|CREATE|WITH|JOIN|(?:GROUP|ORDER)\ BY|LIMIT)\b
    | (?:\#include|\#define|\#!|\#\[|//|/\*|@\w|</?[A-Za-z!?]|[\])}]|\{"|\[[{"]|end$)
    | [\w.\[\]]++(?:\ ?[-+:]?=\ ?\S|\(.*\)$)
    | .*(?:[{}\[(]|[\w)\]"'];)$
    """,
    re.VERBOSE,
)
LONGEST_LINE_READ = 300
CODE_SHARE = 0.6  # Of its lines, for a text without fences to be code.


@dataclass(frozen=True)
class Text:
    whole: str
    blocks: list[CodeBlock]
    prose: str  # What is left without the blocks.


def of_answer(answer: str) -> Text:
    answer = _plain_line_ends(answer)
    tokens = rendering.parse(answer)
    lines = answer.split("\n")
    if not any(token.type == "fence" for token in tokens) and _is_mostly_code(lines):
        return Text(answer, [CodeBlock("", answer)], "")
    return Text(answer, code.blocks_in(tokens), code.text_around(tokens, answer))


def of_prompt(prompt: str) -> Text:
    """Its code is what is fenced, or else all from the first line that looks like code to the last."""
    prompt = _plain_line_ends(prompt)
    blocks = code.blocks_in([token for token in rendering.parse(prompt) if token.type == "fence"])
    lines = prompt.split("\n")
    if not blocks and (found := [number for number, line in enumerate(lines) if _is_code(line)]):
        pasted = lines[found[0] : found[-1] + 1]
        blocks = [CodeBlock("", "\n".join(pasted))] if _is_mostly_code(pasted, CODE_SHARE / 2) else []
    return Text(prompt, blocks, "" if blocks else prompt)


def of_file(name: str, content: str) -> Text:
    content, language = _plain_line_ends(content), code.language_of_file(name)
    is_named_as_code = language not in ("", "text", "markdown", "restructuredtext")
    if is_named_as_code or _is_mostly_code(content.split("\n")):
        return Text(content, [CodeBlock(language, content)], "")
    return Text(content, [], content)


def _plain_line_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _is_code(line: str) -> bool:
    return bool(CODE_LINE.match(line.rstrip()[:LONGEST_LINE_READ]))


def _is_mostly_code(lines: list[str], share: float = CODE_SHARE) -> bool:
    written = [line for line in lines if line.strip()]
    return bool(written) and sum(map(_is_code, written)) >= share * len(written)
