"""The words by which the feed finds a fight. A table of them works alike on SQLite and PostgreSQL."""

import re
import unicodedata
from collections.abc import Iterable

from fights.models import Fight, Fighter, Keyword
from fights.models.keywords import MAX_KEYWORD_LENGTH
from fights.record.stances import latest_sides
from providers.public_ids import public_id, public_model

LONGEST_WORD = 30
MOST_WORDS = 400
# Thai, Lao, kana and Chinese characters, which are written without spaces.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")


def words(text: str) -> list[str]:
    """Without case or accents. Unspaced writing is cut into overlapping pairs of characters."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    bare = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    found = []
    for unspaced, word in WORD.findall(bare):
        found += [word[:LONGEST_WORD]] if word else [unspaced[at : at + 2] for at in range(len(unspaced))]
    return list(dict.fromkeys(found))


def model_keyword(model: str) -> str:
    return f"@{model.casefold()}"[:MAX_KEYWORD_LENGTH]


def index(fight: Fight) -> None:
    """Call it whenever a published fight's question, fighters or models change, in that transaction."""
    # Under the lock that publishing takes, because another tab may be doing so.
    locked = Fight.objects.select_for_update(no_key=True).get(pk=fight.pk)
    fight.keywords.all().delete()
    if locked.published_at is not None:
        sides = latest_sides(Fighter.objects.filter(fight=fight))
        fighters = [(each.name, side, each.vendor, each.model_id) for each, side in sides.items()]
        found = keywords_of(locked.topic, fighters, blind=locked.blind)
        Keyword.objects.bulk_create(Keyword(fight=fight, word=word) for word in found)


def keywords_of(
    topic: str, fighters: Iterable[tuple[str, str, str, str]], *, blind: bool = False
) -> set[str]:
    """Each fighter is its name, side, vendor and model id. A blind fight is not found by its models."""
    found, names, positions = set(), [], []
    for name, position, vendor, model_id in fighters:
        names.append(name)
        positions.append(position)
        if not blind:
            model, short = public_model(vendor, model_id), public_id(vendor, model_id)
            found |= set(map(model_keyword, [model, short, short.rpartition("/")[2]]))
            names.append(model)
    return found | set(words(" ".join([*names, topic, *positions]))[:MOST_WORDS])
