"""Which rows count toward an account's quota: those of `records`, unless they are excused here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.urls import reverse

from accounts.storage import Share, size_of_rows
from home.records import DERIVED, EXPORTED


@dataclass(frozen=True)
class Kind:
    name: str
    page: str  # Where they can be deleted.
    labels: tuple[str, ...]  # How the labels of its tables begin. The first kind that matches has the table.
    room: str = ""  # What a room calls one. The room's replies and prompts are then this kind's.
    to_delete: str = ""  # What to delete to make room, if that differs from the name.
    expires: bool = False  # They cannot be deleted, and go by themselves.


KINDS = [
    Kind("Files", "arena:index", ("files.",), to_delete="chats and fights that have files"),
    Kind("Images in chats", "arena:index", ("arena.Attachment",), to_delete="chats that have images"),
    Kind(
        "Prompt sets",
        "promptsets:index",
        ("arena.PromptSet", "arena.Entrant", "arena.Set", "arena.Answer", "arena.Grade"),
        "prompt_set",
    ),
    Kind("Saved line-ups", "arena:new_arena", ("arena.LineUp",)),
    Kind("Chats", "arena:index", ("arena.",), "chat"),
    Kind("Fights", "fights:index", ("fights.",), "fight"),
    Kind("Notes", "notes:index", ("notes.",)),
    Kind("Connections", "providers:index", ("providers.", "vault.")),
    Kind("API answers, kept for a day", "tokens", ("common.UsedKey",), expires=True),
    Kind("Other things", "home", ("",)),
]
ROOM_OF = {
    "streams.Run": "room",
    "streams.Reply": "run__room",
    "streams.PromptPart": "room",
    "streams.ShareLink": "room",
}
# Their owner cannot delete them, so they must not fill the account.
EXCUSED = (
    "account.",
    "accounts.",
    "api.",  # Few and small, and their owner may need a new one to clear up with.
    "feed.",
    "fights.Vote",
    "streams.Balance",
    "streams.Charge",
    "streams.Grant",
    "streams.Request",
)


def shares(user_id: UUID) -> Iterator[Share]:
    sizes: Counter[Kind] = Counter()
    for table in [*EXPORTED, *DERIVED]:
        rows = table.owned_by(user_id)
        if room := ROOM_OF.get(table.label):
            for kind in filter(lambda kind: kind.room, KINDS):
                sizes[kind] += size_of_rows(rows.filter(**{f"{room}__{kind.room}__isnull": False}))
        elif not table.label.startswith(EXCUSED):
            kind = next(kind for kind in KINDS if table.label.startswith(kind.labels))
            sizes[kind] += size_of_rows(rows)
    return (
        Share(
            kind.name, "" if kind.expires else kind.to_delete or kind.name.lower(), reverse(kind.page), size
        )
        for kind, size in sizes.items()
    )
