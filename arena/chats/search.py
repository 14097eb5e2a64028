import re

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from arena.models import Chat, Exchange, Question

MAX_WORDS = 8


def chats_matching(user: User, query: str) -> QuerySet[Chat]:
    """Chats that hold every word, in a title, a prompt or an answer."""
    chats = user.chats.only("title", "updated_at", "owner").order_by("-updated_at")
    for word in query.split()[:MAX_WORDS]:
        # SQLite's icontains ignores the case of ASCII letters only.
        lookup, value = ("icontains", word) if word.isascii() else ("iregex", re.escape(word))
        asked = Question.objects.filter(chat=OuterRef("pk"), **{f"text__{lookup}": value})
        answered = Exchange.objects.filter(chat=OuterRef("pk"), **{f"answer__text__{lookup}": value})
        chats = chats.filter(Q(**{f"title__{lookup}": value}) | Exists(asked) | Exists(answered))
    return chats
