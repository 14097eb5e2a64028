"""The words by which the feed finds a fight. A table of them works alike on SQLite and PostgreSQL."""

import re
import unicodedata

from fights.models import Fight, Keyword
from fights.models.keywords import MAX_KEYWORD_LENGTH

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
    if locked.published_at is None:
        return
    fighters = list(fight.fighters.all())
    texts = [f"{each.name} {each.public_model}" for each in fighters]
    texts += [locked.topic, *(each.position for each in fighters)]
    found = set(words(" ".join(texts))[:MOST_WORDS])
    for each in fighters:
        found.update(map(model_keyword, [each.public_model, each.model_id, each.model_id.rpartition("/")[2]]))
    Keyword.objects.bulk_create(Keyword(fight=fight, word=word) for word in found)
