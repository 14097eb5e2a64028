"""Puts labels in place of speakers' names for a judge, and names in place of labels for a reader.

A name may be a word too, as in “Red wine” or “the Gold Coast”, or be what the debate is about. The words
around it then decide.
"""

import re
from collections.abc import Iterable, Mapping, Sequence


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


EVERYDAY = re.compile(
    _any_of("""
    red blue green gold violet teal amber rose olive indigo umber slate black white grey gray brown silver
    orange pink purple yellow ruby jade ivy iris lily sage sky dawn will mark may bill hope grace faith joy
    frank pat rob sue max chase drew pro con for against yes no one two first second left right a
    """)
)
# “Red meat” casts no doubt on “Red has no data”, as “the price of gold” does on “Gold has fallen”.
ADJECTIVES = {"red", "blue", "green", "violet", "teal", "rose", "olive", "black", "white", "grey", "gray"}
PRONOUNS = {"i", "me", "myself", "you", "we", "us"}  # As names they tell a judge nothing.
SPEAKS = _any_of("""
    (?:overlook|claim|insist|suggest|assert|contend|admit|neglect|forget|think|mention|repeat|respond|answer)s
    (?:overlook|claim|insist|suggest|assert|contend|admitt|neglect|mention|repeat|respond|answer|ask)ed
    (?:argu|ignor|conced|assum|believ|dodg|cit|conflat|confus|propos|acknowledg|agre|disagre|overstat)e[sd]
    (?:dismiss|miss)e[sd] (?:den|repl|impl)ie[sd] says said asks tells told forgot wrote writes spoke speaks
    (?:point(?:s|ed)\\sout) rebuts rebutted misreads accuses pretends
    (?:(?:is|was)\\s(?:\\w+\\s)?)?(?:right|wrong|correct|mistaken)
""")
ADVERB = _any_of(r"\w+ly also never still now again then just even only always has had")
ARGUMENT = _any_of("""
    argument claim point case position view reply answer opening closing rebuttal objection question
    concession logic reasoning premise speech response example evidence critique challenge assertion
    analogy proposal figure source
""")
LINKS = _any_of("""
    is was has had does did can cannot could would will should must might may and or but nor who here also
    never still now again then just even only always makes made gives gave takes took keeps kept seems wants
    fails offers raises treats calls thinks knows brings brought won lost wins loses \\w+n['’]t \\w+ed \\w+ly
""")
OBJECT = _any_of("""the a an that this these those my our your his her their its me us no to on about""")

# What follows a name.
AS_A_SPEAKER = re.compile(
    rf"[*_]*(?: (?:{ADVERB} )?{SPEAKS}\b|['’]s? (?:\w+ ){{0,2}}{ARGUMENT}s?\b|,? (?:you|your|please)\b|:"
    r"|, (?:what|why|how|where|do|did|can|could|would|answer|explain|tell)\b| (?:team|corner)\b)"
)
AS_A_SUBJECT = re.compile(rf"(?! is (?:an?|the)\b)(?:[^\w -]|_|$| \W| I\b| {LINKS}\b| \w+s {OBJECT}\b)")
IN_A_LONGER_NAME = re.compile(r"-\w| (?!I\b)[A-Z]")
# What comes before one.
ADDRESSED = re.compile(
    r"(?i)\b(?:opponent,?|agree with|disagree with|I am|I['’]m|my name is|thanks?(?: you)?,?|according to) $"
)
SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\s\"“‘'(*_#>\-\d]*$")
AFTER_AN_ARTICLE_OR_NAME = re.compile(r"(?:\b(?i:the|an?)|[a-z,] [A-Z][a-z]+) $")
ENGLISH = re.compile(r"(?i)\b(?:the|and|of|is|are|that|to|it|not|for|with)\b|^[ -~]{0,100}$")
NEARBY = 80  # Characters.
SPACED_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"  # Thai and CJK words touch their neighbours.


class Names:
    def __init__(self, labels: Mapping[str, str], topic: str, texts: Iterable[str]) -> None:
        """`labels` are by name. The topic and the texts show which names have another meaning here."""
        labels = {name: label for name, label in labels.items() if name.lower() not in PRONOUNS}
        self.labels = {
            spelling: label
            for name, label in labels.items()
            for spelling in (name.upper(), name[0].upper() + name[1:], re.sub("^The ", "the ", name))
        } | labels
        self.pattern = _whole(self.labels)
        in_topic = {found.lower() for found in _whole(map(str.lower, labels)).findall(topic.lower())}
        in_lower_case = _whole(name.lower() for name in labels if name.islower() or name.istitle())
        self.in_use = in_topic | {found for text in texts for found in in_lower_case.findall(text)}
        self.in_use -= {name for name in labels if name not in in_topic}
        self.may_be_a_thing = in_topic | (self.in_use - ADJECTIVES)
        self.subjects = {name for name in in_topic if not EVERYDAY.fullmatch(name)}

    def mask(self, text: str) -> str:
        is_english = bool(ENGLISH.search(text))
        return self.pattern.sub(
            lambda found: self.labels[found[0]] if self._is_name(found, is_english) else found[0], text
        )

    def _is_name(self, found: re.Match[str], is_english: bool) -> bool:
        word = found[0].lower()
        before = found.string[max(found.start() - NEARBY, 0) : found.start()]
        after = found.string[found.end() : found.end() + NEARBY]
        if not (EVERYDAY.fullmatch(word) or word in self.in_use):
            return True
        if AS_A_SPEAKER.match(after.lower() if after[:4].isupper() else after) or ADDRESSED.search(before):
            return True
        if word in self.subjects or found[0].islower():
            return False
        if not is_english:
            return word not in self.in_use or not SENTENCE_START.search(before)
        if IN_A_LONGER_NAME.match(after) or AFTER_AN_ARTICLE_OR_NAME.search(before):
            return False
        if not SENTENCE_START.search(before):
            return True
        if word in self.may_be_a_thing:
            return bool(after.startswith(" and ") and self.pattern.match(after, len(" and ")))
        return bool(AS_A_SUBJECT.match(after))


def unmask(text: str, noun: str, names: Sequence[str]) -> str:
    """`names[0]` was labelled A."""
    letter = f"[A-{chr(ord('A') + len(names) - 1)}]"
    label = (
        rf"\b(?i:{noun}s) {letter}(?:(?:,? and|,| or) {letter}\b)+|\b(?i:{noun})[ _]{letter}\b"
        rf"|\b{noun.lower()}_{letter.lower()}\b"
        rf"|(?:^|(?<=[.,;] )|(?<=\bbut )|(?<=\band )|(?<=\bwhile )){letter}(?=['’]s | {SPEAKS}\b)"
        rf"|(?<=\bthan ){letter}\b"
    )

    def named(found: re.Match[str]) -> str:
        letters = re.sub(rf"(?i)^{noun}s?[ _]", "", found[0])
        return re.sub(r"\b\w\b", lambda each: names[ord(each[0].upper()) - ord("A")], letters)

    return re.sub(label, named, text)


def _whole(names: Iterable[str]) -> re.Pattern[str]:
    def whole(name: str) -> str:
        starts, ends = (re.match(SPACED_LETTER, each) for each in (name[0], name[-1]))
        # The name comes first, since the search is many times faster for it.
        before = f"(?<!{SPACED_LETTER}{re.escape(name)})" if starts else ""
        return re.escape(name) + before + (f"(?!{SPACED_LETTER})" if ends else "")

    return re.compile("|".join(map(whole, sorted(names, key=len, reverse=True))) or "(?!)")
