"""Which of the database's rows are a user's. A test fails for a model that is in neither list."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import BinaryField, Exists, F, OuterRef, QuerySet, Value

from accounts.models import User
from common.downloads import ROWS_AT_ONCE
from streams.models import Reply


@dataclass(frozen=True)
class Table:
    label: str
    owner: str  # The lookup that leads to the user.
    without: tuple[str, ...] = ()
    # While the reply that this field names is blind, the row shows only `while_blind`, as its page does.
    reply: str = ""
    while_blind: tuple[str, ...] = ()
    hidden: str = ""  # In place of `reply`: the lookup of a flag that says so.

    def owned_by(self, user_id: UUID) -> QuerySet[Any]:
        return apps.get_model(self.label)._base_manager.filter(**{self.owner: user_id})

    def rows(self, user: User) -> Iterator[dict[str, Any]]:
        model = apps.get_model(self.label)
        names = [
            field.name
            for field in model._meta.concrete_fields
            if field.name not in self.without and not isinstance(field, BinaryField)
        ]
        # Asked this way, SQLite need not sort whole rows.
        owned = model._base_manager.filter(pk__in=self.owned_by(user.pk).values("pk")).order_by("pk")
        blind = Reply.objects.filter(pk=OuterRef(self.reply), concealed=True)
        flag = F(self.hidden) if self.hidden else Value(False)
        marked = owned.annotate(is_blind=Exists(blind) if self.reply else flag)
        for row in marked.values("is_blind", *names).iterator(ROWS_AT_ONCE):
            yield {name: row[name] for name in self.while_blind} if row.pop("is_blind") else row


EXPORTED = [
    Table("accounts.User", "pk", without=("password",)),
    Table("account.EmailAddress", "user"),
    Table("api.Token", "owner", without=("digest", "requests")),
    Table("vault.Credential", "vault__user", without=("vault",)),
    Table("providers.Connection", "owner"),
    Table("providers.ListedModel", "connection__owner"),
    Table("providers.Correction", "connection__owner"),
    Table("providers.Observation", "connection__owner"),
    Table("streams.FullTest", "run__owner"),
    Table("streams.ShareLink", "room__owner", without=("token",)),
    Table("streams.Balance", "user"),
    Table("streams.Grant", "user", without=("given_by",)),
    Table(
        "streams.Charge",
        "user",
        without=("site_held_nanos", "site_cost_nanos"),
        reply="reply",
        while_blind=("id", "reply"),
    ),
    Table("streams.Request", "user", reply="reply", while_blind=("id",)),
    Table("streams.Run", "owner", without=("spent_nanos", "held_nanos", "overruns")),
    Table(
        "streams.Reply",
        "run__owner",
        without=("html", "html_version", "prompt"),
        reply="pk",
        while_blind=("id", "run", "concealed", "status", "text"),
    ),
    Table("files.File", "owner"),
    Table("files.Content", "owner"),
    Table("notes.Note", "owner"),
    Table("notes.Import", "owner"),
    Table("notes.ImportedFile", "upload__owner"),
    Table("notes.ReplacedVersion", "note__owner"),
    Table("arena.Profile", "user"),
    Table("arena.Chat", "owner"),
    Table("arena.Attachment", "chat__owner"),
    Table("arena.HeldFile", "chat__owner"),
    Table("arena.Question", "chat__owner"),
    Table("arena.Question_images", "question__chat__owner"),
    Table("arena.Exchange", "chat__owner"),
    Table("arena.Step", "exchange__chat__owner"),
    Table("arena.Proposal", "exchange__chat__owner"),
    Table("arena.Contender", "chat__owner"),
    Table("arena.LineUp", "owner"),
    Table("arena.Comparison", "chat__owner"),
    Table(
        "arena.Column",
        "comparison__chat__owner",
        reply="reply",
        while_blind=("comparison", "position", "reply"),
    ),
    Table("arena.ColumnVersion", "column__comparison__chat__owner"),
    Table("arena.PastTurn", "comparison__chat__owner"),
    Table("arena.MergeSource", "merge__comparison__chat__owner"),
    Table("arena.PromptSet", "owner"),
    Table("arena.Entrant", "prompt_set__owner"),
    Table("arena.SetJudge", "prompt_set__owner"),
    Table("arena.SetRecord", "prompt_set__owner"),
    Table("arena.SetPrompt", "prompt_set__owner", without=("counts",)),
    Table("arena.AnswerTurn", "answer__prompt__prompt_set__owner"),
    Table("arena.Grade", "judge__prompt_set__owner", hidden="answer__prompt__is_hidden", while_blind=("id",)),
    Table("arena.Answer", "prompt__prompt_set__owner", reply="reply", while_blind=("id", "prompt", "reply")),
    Table("fights.Fight", "owner"),
    Table("fights.Fighter", "fight__owner"),
    Table("fights.Exhibit", "fight__owner"),
    Table("fights.Referee", "fight__owner"),
    Table("fights.Turn", "fight__owner"),
    Table("fights.Attempt", "turn__fight__owner"),
    Table("fights.Question", "fight__owner"),
    Table("fights.Card", "fight__owner"),
    Table("fights.Reading", "card__fight__owner"),
    Table("fights.Panel", "fight__owner"),
    Table("fights.Judge", "panel__fight__owner"),
    Table("fights.JudgeReading", "judge__panel__fight__owner"),
    Table("fights.MemoWriter", "fight__owner"),
    Table("fights.Memo", "fight__owner"),
    Table("fights.MemoPoint", "memo__fight__owner"),
    Table("fights.MemoNote", "fight__owner"),
    Table("fights.LedgerKeeper", "fight__owner"),
    Table("fights.Ledger", "fight__owner"),
    Table("fights.TurnReading", "ledger__fight__owner"),
    Table("fights.Claim", "ledger__fight__owner"),
    Table("fights.Move", "claim__ledger__fight__owner"),
    Table("fights.HiddenQuestion", "owner"),
    Table("fights.Vote", "voter"),
    Table("fights.HeldVote", "voter"),
    Table("fights.Reveal", "reader"),
    Table("feed.Report", "reporter"),
    Table("feed.Decision", "account", without=("moderator",)),
]

# Left out of the download, but they take up room.
DERIVED = [
    Table("streams.PromptPart", "room__owner"),
    Table("files.Original", "content__owner"),
    Table("files.Passage", "content__owner"),
    Table("notes.Section", "owner"),
    Table("arena.SetTally", "prompt_set__owner"),
    Table("fights.Keyword", "fight__owner"),
    Table("common.UsedKey", "owner"),
]

LEFT_OUT = {
    "vault.Vault": "Key material, which would let whoever got the file guess at the vault's password.",
    "account.EmailConfirmation": "Links that confirm an address.",
    "streams.PromptPart": "Copies of texts that are here already.",
    "streams.Room": "Only an id.",
    "files.Original": "The files themselves, which are in files/.",
    "files.Passage": "The text that was read from them.",
    "notes.Section": "The search index, made from the notes.",
    "arena.SetTally": "Sums for a set's report, worked out from its answers.",
    "fights.Keyword": "The search index, made from the fights.",
    "common.UsedKey": "Copies of the API's answers, kept for a day.",
    "rankings.Leaderboard": "Ratings, worked out from the picks.",
    "providers.PooledConnection": "The site's own.",
    "providers.OfferedModel": "The site's own.",
    "admin.LogEntry": "The site's record of what its staff did, which is about other people.",
    "accounts.User_groups": "The rights of staff.",
    "accounts.User_user_permissions": "The rights of staff.",
}
