"""What a speech has in quotation marks or block quotes, and whose words it says they are."""

import re
from collections.abc import Sequence

from judging.citations import Citation, citations
from judging.quotes import Span
from streams.markdown.rendering import parse, plain

FEWEST_WORDS_OF_NO_SOURCE = 5
SAYS = r"(?:quot|cit|claim|sa[iy]|invent|fabricat|assert|attribut|wr[oi]te)\w*"
DISOWNED = re.compile(
    r"\b(?:fabricat|invented|invention|made[- ]up|misquot|phantom|non-?existent|nowhere|supposed\b|alleged)"
    r"|(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:found|appear|exist|there\b|in (?:the|any|exhibit)\b)",
    re.IGNORECASE,
)
IMAGINED = re.compile(
    r"\b(?:imagine|suppose|so-called|ask yoursel\w+|(?:I|we) (?:would |will )?call|the (?:real )?question is"
    r"|(?:would|will|might|could) (?:\w+ )?(?:say|ask|tell|hear|think))\b",
    re.IGNORECASE,
)
A_SOURCE = re.compile(
    r"\b(?:according to|exhibit|document|report|stud(?:y|ies)|paper|memo|page|table|test|data)", re.IGNORECASE
)


def citations_in(markdown: str, text: str) -> list[Citation]:
    """Their places are in `text`, which is the Markdown's plain text."""
    return citations(text, _block_quotes(markdown, text))


def is_a_figure_of_speech(citation: Citation, opponents: Sequence[str]) -> bool:
    """A short phrase, an imagined remark or an opponent in other words: no exhibit is said to have it."""
    if citation.numbers or citation.mentioned:
        return False
    if citation.word_count < FEWEST_WORDS_OF_NO_SOURCE and not any(map(str.isdigit, citation.words)):
        return True
    if A_SOURCE.search(f"{citation.lead_in}\n{citation.follow_on}"):
        return False
    return bool(
        citation.words.endswith(("?", "？"))
        or IMAGINED.search(citation.lead_in)
        or _names_a_speaker(citation, opponents)
    )


def is_put_to_another(citation: Citation, opponents: Sequence[str]) -> bool:
    """As in `Red's “…” [2] is not there`. Exposing an invented quote is not inventing one."""
    is_disowned = DISOWNED.search(f"{citation.lead_in}\n{citation.follow_on}")
    return bool(is_disowned) or _names_a_speaker(citation, opponents)


def _names_a_speaker(citation: Citation, opponents: Sequence[str]) -> bool:
    names = "|".join([*map(re.escape, opponents), "you", "opponent"])
    pattern = rf"\b(?:{names})(?:(?:['’]s|r)$|(?:['’]s|r)?,? (?:\w+ ){{0,2}}{SAYS})"
    return bool(re.search(pattern, citation.lead_in, re.IGNORECASE))


def _block_quotes(markdown: str, text: str) -> list[Span]:
    if ">" not in markdown:
        return []
    lines, spans, end = re.split(r"\r\n?|\n", markdown), [], 0
    for token in parse(markdown):
        if token.type == "blockquote_open" and token.map:
            quoted = (
                line[line.find(">") :] if ">" in line[:12] else line for line in lines[slice(*token.map)]
            )
            words = plain("\n".join(quoted))
            if words and (start := f"\n{text}\n".find(f"\n{words}\n", end)) >= 0:
                end = start + len(words)
                spans.append((start, end))
    return spans
