"""The blocks of code in a text: their languages, and what to call them as files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markdown_it.token import Token
from pygments.lexers import find_lexer_class_for_filename, get_all_lexers

TOKEN_TYPES = ("fence", "code_block")
FILE_NAME = re.compile(r"(?<![\w.-])[\w-][\w.-]{0,60}\.[A-Za-z]\w{0,9}(?![\w(/-]|\.\w)", re.ASCII)
COMMENT = re.compile(r"\s*(?://|#(?!include|!)|--|/\*|<!--)")
# For each label: the language's one name, and the patterns of its files' names.
LANGUAGES: dict[str, tuple[str, Sequence[str]]] = {
    **{
        label: (labels[0], files) for _, labels, files, _ in get_all_lexers(plugins=False) for label in labels
    },
    **{label: (label, [f"*.{label}"]) for label in ("svg", "csv", "tsv")},
    "mermaid": ("mermaid", ["*.mmd"]),
    "yml": ("yaml", ["*.yml"]),
}


@dataclass(frozen=True)
class CodeBlock:
    language: str  # One name for each: "js" is "javascript".
    text: str


def blocks_in(tokens: Sequence[Token]) -> list[CodeBlock]:
    return [CodeBlock(_language(each.info)[0], each.content) for each in tokens if each.type in TOKEN_TYPES]


def text_around(tokens: Sequence[Token], text: str) -> str:
    """Without the lines of its blocks of code."""
    spans = [token.map for token in tokens if token.type in TOKEN_TYPES and token.map]
    in_code = {number for span in spans for number in range(*span)}
    return "\n".join(line for number, line in enumerate(text.split("\n")) if number not in in_code)


def language_of_file(name: str) -> str:
    lexer = find_lexer_class_for_filename(name)
    return lexer.aliases[0] if lexer and lexer.aliases else ""


def file_name(label: str, code: str, lead_in: str) -> str:
    """As its label, its opening comment or the words before it name it, or else by its language."""
    if named := FILE_NAME.search(label[:200]):
        return named[0]
    _, patterns = _language(label)
    if patterns and re.fullmatch(r"[A-Z][a-z]+", patterns[0]):
        return patterns[0]  # Such as Dockerfile.
    endings = [each[1:] for each in patterns if re.fullmatch(r"\*\.\w+", each)] or [".txt"]
    opening = code[:200].partition("\n")[0]
    for hint in (opening if COMMENT.match(opening) else "", lead_in[-200:]):
        if names := [name for name in FILE_NAME.findall(hint) if name.endswith(tuple(endings))]:
            return names[-1]
    return f"code{endings[0]}"


def _language(label: str) -> tuple[str, Sequence[str]]:
    word = re.split(r"[\s:,{]", label.strip()[:30].lower())[0]
    return LANGUAGES.get(word, (word, ()))
