"""Finds which of several phrases a model gives as its answer, and which it only mentions on the way.

Nothing here is told which phrase is right.
"""

import re
from collections.abc import Callable, Collection, Iterator

from judging.phrases import has_phrase

_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")
_CONCLUDES = re.compile(
    r"(?:^|[,.;:—] ?|\band )(?:so|therefore|thus|overall|in conclusion|in the end)\b(?!-)[,:]? ", re.I | re.M
)
_TURNS = re.compile(r"\b(?:but|however|actually|in fact)\b", re.IGNORECASE)
_ASIDE = re.compile(
    r"\b(?:because|since|although|though|despite|while|whereas|unlike|after|before|unaware)\b[^,.;\n]*"
    r"|\([^()\n]*\)",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"\b(?:from|out of) (?:the |an? )?\w+", re.IGNORECASE)
_ASKS_AN_ORIGIN = re.compile(r"\b(?:from|beginning|start|first|before|originally|initially)\b", re.IGNORECASE)
_OUTDONE = re.compile(r"\b(\w+) than [^,.;\n]*")
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*")

_NAME = r"[A-Z]\w+(?: [A-Z]\w+){0,2}"
_IT_IS = r"(?i:(?:actually |really )?it(?:['’]s| is| was| must be) (?:actually |really )?)"
_ENDS_ON = re.compile(
    rf"(?:(?:[,.;] |\n)(?i:so|therefore|thus),? (?:(?:in |on |at )?the (\w+)|{_IT_IS}?({_NAME}))"
    rf"|\b(?i:but|however),? {_IT_IS}({_NAME}))[.!]?\s*\Z"
)
_PLACE = re.compile(r"\b(?:in|into|inside|to|on|under) the (\w+)(?=[.,])")
_ALTERNATIVES = re.compile(r"\b(?:(\w+), )?(\w+),? or (?:an? |the )?(\w+)")
_HEDGE = re.compile(
    rf"\A{_NAME} or {_NAME}\W*\Z|"
    r"\b(?:[Ee]ither|could be|might be|may be)\b[^.;\n]{0,60} or [^,.;\n]{1,40}"
    r"|[^,.;\n]{1,40},? or (?:maybe|perhaps|possibly) [^,.;\n]{1,40}"
)
_SMALL_WORDS = {"what", "where", "which", "when", "does", "that", "this", "will", "would", "were", "with"}


def concluded(answer: str) -> str:
    """What it ends by naming, as in "…, so the pantry" and "…, but it is Sydney"."""
    found = _ENDS_ON.search(answer.replace("**", "")[-200:])
    return "".join(found.groups("")) if found else ""


def alternatives(question: str) -> Iterator[list[str]]:
    """Groups of words among which the question may ask for a choice: its places, and "tea or coffee"."""
    yield _PLACE.findall(question)
    for found in _ALTERNATIVES.findall(question):
        yield list(filter(None, found))


def named_in(text: str, phrases: Collection[str]) -> list[str]:
    """One that is only a part of another, as "positive" is of "very positive", does not count."""
    found = [phrase for phrase in phrases if has_phrase(phrase, text)]
    return [each for each in found if not any(other != each and has_phrase(each, other) for other in found)]


def final_phrases(answer: str, phrases: Collection[str], question: str = "") -> list[str]:
    """Those that it stands by. Several mean that it is not clear which."""
    asked = ([each for each in _SENTENCE_END.split(question) if "?" in each] or [""])[-1]
    narrowings: list[Callable[[str], str]] = [
        _conclusion,
        _opening,
        lambda text: "\n".join(_BOLD.findall(text)),
        lambda text: _taking_up(text, asked, question, phrases),
        lambda text: _ASIDE.sub("", text),
        lambda text: _TURNS.split(text)[-1],
        lambda text: text if _ASKS_AN_ORIGIN.search(asked) else _ORIGIN.sub("", text),
        lambda text: _OUTDONE.sub(lambda found: "" if found[1] in asked else found[0], text),
    ]
    named = named_in(answer, phrases)
    for narrow in narrowings:
        if len(named) > 1 and (fewer := named_in(part := narrow(answer), named)):
            answer, named = part, fewer
    return named


def is_hedged(answer: str, phrase: str) -> bool:
    """As Lima is in "It could be Lima or Quito"."""
    if " or " in phrase.casefold():
        return False
    return has_phrase(phrase, answer) and not has_phrase(phrase, _HEDGE.sub(" ", answer))


def _conclusion(text: str) -> str:
    *before, last = _CONCLUDES.split(text)
    return _SENTENCE_END.split(last)[0] if before else ""


def _opening(text: str) -> str:
    """A few words that come before the reasons, as in "Negative. It starts on a positive note"."""
    first = re.split(r"[.!:\n]| [-–—] ", text.strip(), maxsplit=1)[0]
    return first if len(first.split()) <= 3 else ""


def _taking_up(text: str, asked: str, question: str, phrases: Collection[str]) -> str:
    """The last of the sentences that best repeat what is asked, and not what the question tells."""
    telling = _words(asked) - _words(question.replace(asked, ""))
    sentences = [each for each in _SENTENCE_END.split(text) if telling & _words(each)]
    naming = [each for each in sentences[-10:] if named_in(each, phrases)]
    return max(reversed(naming), key=lambda each: len(telling & _words(each)), default="")


def _words(text: str) -> set[str]:
    """By their first letters, so that "searches" is "search"."""
    return {word[:5] for word in re.findall(r"\w{4,}", text.casefold()) if word not in _SMALL_WORDS}
