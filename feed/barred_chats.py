"""A chat's link that a moderator has disabled must not come back as the link of a branch.

A branch is known by its first prompt, which still works when the original has been deleted.
"""

import hashlib

from django.db.models import Q

from arena.models import Chat
from fights.models import HiddenQuestion


def bar_branches(chat: Chat) -> None:
    HiddenQuestion.objects.bulk_create(
        HiddenQuestion(owner_id=chat.owner_id, digest=digest) for digest in _first_prompts(chat)
    )


def allow_branches(chat: Chat) -> None:
    for digest in _first_prompts(chat):
        # Only one, since another chat's link may have been disabled too.
        if bar := HiddenQuestion.objects.filter(owner=chat.owner_id, digest=digest).last():
            bar.delete()


def is_barred_branch(chat: Chat) -> bool:
    if chat.branched_at is None:
        return False
    return HiddenQuestion.objects.filter(owner=chat.owner_id, digest__in=_first_prompts(chat)).exists()


def _first_prompts(chat: Chat) -> set[str]:
    """The digests of every version. One that was asked in the arena has no exchange."""
    earliest = chat.questions.order_by("pk").values("pk")[:1]
    texts = chat.questions.filter(Q(exchange__number=1) | Q(pk__in=earliest)).values_list("text", flat=True)
    return {hashlib.sha256(f"chat\0{text}".encode()).hexdigest() for text in texts}
