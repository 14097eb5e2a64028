"""Whether a passage bears on a prompt enough to be sent with it. `bench/relevance.py` measures the rule.

Sharing a rare word is not enough: among a few notes, every word is rare. A passage must hold most of what
the prompt says, close together. Less is needed where the prompt is plainly about the writer's own affairs.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from files import stopwords
from files.terms import Word, fold, terms_of, words_of

# The share of a sentence's words that a passage must hold.
PERSONAL_FLOOR = 0.45
NAMING_FLOOR = 0.5  # With a name that the passage has too.
QUESTION_FLOOR = 0.62
OTHER_FLOOR = 0.85
SHARE_OF_BEST = 0.8

IN_TITLE = 2  # A word of the note's title counts this many times.
EVERYDAY = 0.6  # And one that is all over the user's notes, this many.
NEAR, WIDE = 20, 50  # The length of a stretch, in terms.
KEYWORDS = 3
END_SENTENCES = 3

_SENTENCE_END = re.compile(r"(?<=[.!?;:])\s+|(?<=[。！？])|\n")
_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][^\W_]+")  # A capital that no sentence begins with.


@dataclass(frozen=True)
class Candidate:
    title: str
    terms: Sequence[str]


@dataclass(frozen=True)
class Ask:
    """A prompt, or one sentence of it."""

    words: Sequence[Word]
    names: frozenset[str]
    everyday: frozenset[str]
    is_personal: bool
    is_question: bool
    is_general: bool

    @classmethod
    def of(cls, text: str, everyday: frozenset[str]) -> "Ask":
        folded = fold(text).strip()
        # German gives every noun a capital, and a heading every word.
        capitals = [] if stopwords.GERMAN.search(folded) or text.istitle() else _NAME.findall(text)
        return cls(
            words_of(text),
            frozenset(terms_of(" ".join(capitals))),
            everyday,
            is_personal=bool(stopwords.PERSONAL.search(folded)),
            is_question=bool(stopwords.QUESTION.search(folded)),
            is_general=bool(stopwords.GENERAL.search(folded)),
        )

    def share_held(self, candidate: Candidate) -> float:
        """By the passage's best stretch, with its title. 0 if that is under the floor."""
        is_unspaced = any(len(word.terms) > 1 for word in self.words)  # Then a word is several terms.
        near = WIDE if self.is_personal or self.names or is_unspaced else NEAR
        title = frozenset(terms_of(candidate.title))
        sought = {term for word in self.words for term in word.terms}
        hits = [(place, term) for place, term in enumerate(candidate.terms) if term in sought]
        if self._share(title.union(term for _, term in hits), title, PERSONAL_FLOOR) == 0:
            return 0  # No stretch can do what all of it cannot.
        stretches = {
            frozenset(term for place, term in hits[first : first + near] if place < start + near)
            for first, (start, _) in enumerate(hits)
        }
        return max((self._share(stretch | title, title) for stretch in stretches), default=0)

    def _share(self, present: frozenset[str], title: frozenset[str], floor: float | None = None) -> float:
        held = [word for word in self.words if word.terms & present]
        telling = [word for word in held if not word.is_vague]
        if not telling:
            return 0
        titled = [word for word in telling if word.terms & title]
        named = [word for word in telling if word.terms & self.names]
        everyday = [word for word in telling if word.terms & self.everyday and word not in titled + named]
        extra = (IN_TITLE - 1) * _weight(titled)
        share = (_weight(held) + extra - (1 - EVERYDAY) * _weight(everyday)) / (_weight(self.words) + extra)
        floor = floor or self._floor(
            is_titled=bool(titled), is_named=bool(named), is_one_word=_weight(telling) < 2
        )
        return share if floor is not None and share >= floor else 0

    def _floor(self, *, is_titled: bool, is_named: bool, is_one_word: bool) -> float | None:
        """None if no share would do."""
        is_pointed = is_titled or is_named
        if self.is_personal and (is_pointed or not is_one_word or (self.is_question and not self.is_general)):
            return PERSONAL_FLOOR
        if is_one_word:
            return None if self.is_general else OTHER_FLOOR
        if is_named:
            return NAMING_FLOOR
        if self.is_question:
            return OTHER_FLOOR if self.is_general and not is_titled else QUESTION_FLOOR
        # An order such as "draft a kind email" needs no note, unless it gives a title or is a bare search.
        return OTHER_FLOOR if is_titled or (_weight(self.words) <= KEYWORDS and not self.is_general) else None


def bearing_on(
    prompt: str, candidates: Sequence[Candidate], everyday: frozenset[str], *, is_search: bool = False
) -> set[int]:
    """The places of those that do."""
    found: set[int] = set()
    for ask in _asks(prompt, everyday):
        asked = replace(ask, is_personal=True, is_question=True, is_general=False) if is_search else ask
        shares = [asked.share_held(candidate) for candidate in candidates]
        least = SHARE_OF_BEST * max(shares, default=0)
        found |= {place for place, share in enumerate(shares) if share and share >= least}
    return found


def _asks(prompt: str, everyday: frozenset[str]) -> Iterator[Ask]:
    """The whole, and each sentence near either end that asks something or is about the writer."""
    sentences = [sentence for sentence in _SENTENCE_END.split(prompt) if sentence.strip()]
    whole = Ask.of(prompt, everyday)
    if len(whole.words) <= WIDE:
        yield whole
    if len(sentences) > 1:
        for sentence in {*sentences[:END_SENTENCES], *sentences[-END_SENTENCES:]}:
            ask = Ask.of(sentence, everyday)
            # "Why does it fail?" is about the rest of the prompt.
            if ask.is_personal or (ask.is_question and _weight(ask.words) >= 2):
                yield ask


def _weight(words: Sequence[Word]) -> float:
    return sum(word.weight for word in words)
