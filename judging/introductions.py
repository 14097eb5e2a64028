"""Hides what a writer says about who or what it is. What it says about models in general stays."""

import re
from collections.abc import Iterable

WITHHELD = "[name withheld]"
MADE = r"(?:made|built|created|developed|trained|designed)"
EDITION = (
    r"(?:[- ]?(?:v?\d+(?:\.\d+)*[a-z]?|sonnet|opus|haiku|pro|flash|mini|turbo|large|small|cloud|ai|r1)\b)"
)
KIND = (
    r"(?:an?|the(?: only)?) (?:(?:helpful|large|real|virtual|AI|language) ){0,3}"
    r"(?:AI|LLM|(?<=language )model|(?<=AI )(?:model|assistant)|chatbot|human(?: being)?)"
)
I_AM = r"\b(?:I am|I['’]m|my name is|je suis|ich bin|soy|sono|sou) |我是|我叫|私は"
CLAUSE_START = r"(?:^|(?<=[.!?,;:*] )|(?<=[*—])|\b(?:and|but|that|so|even|because|speaking) )"
ENDS = r"(?=[*_]{0,3}(?:\s*(?:[.,;:!?…—–)，。、]|$)| (?:and|but|so|here|speaking|I)\b| - |です))"


class Introductions:
    def __init__(self, names: Iterable[str]) -> None:
        """`names` are patterns for models and their makers."""
        any_name = "|".join(names)
        name = rf"[*_]{{0,3}}(?:{any_name}){EDITION}{{0,4}}(?![a-z])[*_]{{0,3}}"
        origin = rf"(?:,? \(?(?:{MADE} )?(?:by|from|at) {name}\)?| \({name}\))"
        role = rf"(?:{KIND}|an? (?:model|assistant)(?={origin})|{name}['’]s (?:AI )?(?:model|assistant|AI))"
        who = rf"(?:(?:{name}['’]s )?{name}|{role})(?:, {role})?{origin}?"
        selves = [
            rf"({I_AM}){who}{ENDS}",
            rf"({CLAUSE_START}as ){who}(?=,? (?:I|my|let me)\b)",
            rf"((?:^|(?<=[.!?] )|\bspeaking )as ){who}(?=…|\.\.\.|:|, (?!(?-i:[A-Z])|and\b|or\b))",
            rf"(\bI, ){who}(?=,)",
            rf"(\bthis is ){who}(?= speaking| here)",
            rf"((?:^|(?<=[.!?] ))){who}(?= here[.,:!])",
            rf"(^[—–] ?){who}(?=\s*\Z)",
        ]
        makers = [
            rf"(\bI(?: was| am|['’]m| have been|['’]ve been) (?:{MADE} by|based on) ){name}",
            rf"(\bmy (?:own )?(?:maker|creator|developer)s?(?:,| at| is| are)? ){name}",
            rf"(\b){name}(?=(?:, (?:which|who|the company that))? {MADE} me\b|, my (?:maker|creator))",
            rf"(由){name}(?=(?:公司|云)?(?:开发|训练|研发|创建)的)",
        ]
        self.selves, self.makers = (
            [re.compile(each, re.IGNORECASE | re.MULTILINE) for each in patterns]
            for patterns in (selves, makers)
        )
        first_words = re.sub(r"\\? [^|]+", "", any_name)
        self.mention = re.compile(rf"(?:{first_words}|ai|llm|model|chatbot|human)(?![a-z])", re.IGNORECASE)

    def mask(self, text: str, label: str) -> str:
        """`label` is what the judge knows the writer as."""
        if not self._may_name_a_model(text):
            return text
        for patterns, instead in [(self.selves, label), (self.makers, WITHHELD)]:
            for pattern in patterns:
                text = pattern.sub(rf"\g<1>{instead}", text)
        return text

    def _may_name_a_model(self, text: str) -> bool:
        """Most texts name none, and trying each distinct word is far quicker than the patterns."""
        words = {word.strip("*_(—–") for word in text.split()}
        return any(
            self.mention.match(word) if word.isascii() else self.mention.search(word[:200]) for word in words
        )
