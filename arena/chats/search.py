import re

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.expressions import Combinable

from accounts.models import User
from arena.models import Chat, ColumnVersion, Comparison, Exchange, PastTurn, Question

MAX_WORDS = 8


def chats_matching(user: User, query: str) -> QuerySet[Chat]:
    """Chats that hold every word, in a title, a prompt or any version of an answer or a column.

    `found_at` is the number of the latest exchange that holds the most of them. A chat's page does not show
    its past comparisons, so `found_in` names the latest that holds every word.
    """
    chats = user.chats.only("title", "updated_at", "owner").order_by("-updated_at")
    past = Comparison.objects.filter(chat=OuterRef("pk"), is_open=False).order_by("-created_at")
    words = query.split()[:MAX_WORDS]
    words_held: Combinable = Value(0)
    for word in words:
        in_exchange = _holds("question__text", word) | _holds("answer__text", word)
        words_held += Case(When(in_exchange, then=1), default=0)
        asked = Question.objects.filter(_holds("text", word), chat=OuterRef("pk"))
        answered = Exchange.objects.filter(_holds("answer__text", word), chat=OuterRef("pk"))
        columns = ColumnVersion.objects.filter(_holds("reply__text", word))
        compared = columns.filter(column__comparison__chat=OuterRef("pk"))
        chats = chats.filter(_holds("title", word) | Exists(asked) | Exists(answered) | Exists(compared))
        earlier = PastTurn.objects.filter(_holds("question__text", word), comparison=OuterRef("pk"))
        past = past.filter(
            _holds("question__text", word)
            | Exists(earlier)
            | Exists(columns.filter(column__comparison=OuterRef("pk")))
        )
    if not words:
        return chats
    exchanges = Exchange.objects.filter(chat=OuterRef("pk")).alias(held=words_held).filter(held__gt=0)
    best = exchanges.order_by("-held", "-number").values("number")[:1]
    return chats.annotate(found_at=Subquery(best), found_in=Subquery(past.values("pk")[:1]))


def _holds(field: str, word: str) -> Q:
    # SQLite's icontains ignores the case of ASCII letters only.
    return Q((f"{field}__icontains", word) if word.isascii() else (f"{field}__iregex", re.escape(word)))
