"""Text as search terms. Done here rather than in the database, so that SQLite and PostgreSQL agree."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from files import stopwords

LONGEST_WORD = 60
VAGUE_WEIGHT = 0.35
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003ffff"
# Han, kana, Thai, Lao, Burmese and Khmer put no spaces between words, and Korean joins particles to them.
UNSPACED = HAN + "\u3041-\u30fa\u30fc\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\uac00-\ud7a3"
INDIC = "\u0900-\u0963\u0971-\u0dff"  # \w leaves out their vowel signs.

_RUN = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{INDIC}])+)")
_HAN = re.compile(f"[{HAN}]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_HIRAGANA = re.compile("[\u3041-\u3096]")
_ACCENT = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u0655]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


@dataclass(frozen=True)
class Word:
    """A word of a prompt or, where there are no spaces, a character."""

    text: str
    terms: frozenset[str]  # A text has it if it has any of these.
    weight: float = 1
    is_vague: bool = False


def fold(text: str) -> str:
    """Without case, accents or differences of width."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def terms_of(text: str) -> Iterator[str]:
    """What a text is found by: the stems of its words, or pairs of characters where there are no spaces."""
    for unspaced, word in _RUN.findall(fold(text)):
        if word:
            yield _stem(word[:LONGEST_WORD])
        else:
            yield from _pairs(unspaced)
            if len(unspaced) > 1:
                yield from _HAN.findall(unspaced)


def weighted_terms(question: str) -> dict[str, float]:
    """The terms that say what a question is about, in its order, each with how much it says."""
    weights: dict[str, float] = {}
    for unspaced, word in _RUN.findall(stopwords.UNSPACED.sub(" ", fold(question))):
        if word and word not in stopwords.WORDS:
            weights[_stem(word[:LONGEST_WORD])] = 1
        for pair in _pairs(unspaced):
            if pair.strip(stopwords.CHARACTERS):
                weights[pair] = 1
        for character in _HAN.findall(unspaced):
            if character not in stopwords.CHARACTERS:
                weights.setdefault(character, 0.3)  # It may be a word, but is more often half of one.
    return weights


def words_of(prompt: str) -> list[Word]:
    """Those that say what it is about, each once."""
    words = []
    for unspaced, word in _RUN.findall(stopwords.UNSPACED.sub(" ", fold(prompt))):
        if _HANGUL.match(unspaced):  # Its particles and endings come after the first two syllables.
            words.append(Word(unspaced[:2], frozenset([unspaced[:2]])))
        elif unspaced:
            words += _characters(unspaced)
        elif word not in stopwords.WORDS:
            stem = _stem(word[:LONGEST_WORD])
            is_vague = stem in _vague_stems() or (word.isdigit() and len(word) < 3)
            words.append(Word(stem, frozenset([stem]), VAGUE_WEIGHT if is_vague else 1, is_vague))
    return list(dict.fromkeys(words))


def _characters(run: str) -> Iterator[Word]:
    """Each is found by a pair that it is in. Hiragana mostly spell grammar."""
    telling = "".join(" " if each in stopwords.CHARACTERS or _HIRAGANA.match(each) else each for each in run)
    for piece in telling.split():
        plain = stopwords.VAGUE_UNSPACED.sub(lambda vague: " " * len(vague[0]), piece)
        for place, character in enumerate(piece):
            around = slice(max(0, place - 1), place + 2)
            terms, weight = set(_pairs(piece[around])), 0.5 if _HAN.match(character) else 0.3
            if plain[around].strip() == character:  # Between vague words, it is a word of its own.
                terms.add(character)
            is_vague = plain[place] == " "
            yield Word(character, frozenset(terms), weight * VAGUE_WEIGHT if is_vague else weight, is_vague)


@cache
def _vague_stems() -> frozenset[str]:
    return frozenset(map(_stem, stopwords.VAGUE.split()))


def _pairs(run: str) -> list[str]:
    return [run] if len(run) == 1 else [first + second for first, second in pairwise(run)]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    import snowballstemmer  # Only here, since it loads some thirty languages.

    return snowballstemmer.stemmer("english").stemWord(word)  # A stemmer cannot be shared between threads.
