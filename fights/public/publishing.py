"""Who may read a fight. Its owner publishes it, and a moderator may hide it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common import locks
from common.database import repeated_after_races
from common.refusals import Conflict
from fights.exhibits.attaching import file_ids
from fights.models import Fight, Fighter, HiddenQuestion, Judge, LedgerKeeper, MemoWriter, Referee
from fights.public import keywords, ratings
from files import store
from providers.catalogue.identity import names_model
from providers.public_ids import public_model
from providers.vendors import HUMAN
from streams import commands
from streams.live import messaging
from streams.models import Reply


def publish(fight: Fight, *, blind: bool = False) -> None:
    """For a fight that is public already, it changes only whether it is blind."""
    with changing(fight):
        if fight.hidden_at:
            raise Conflict(
                "hidden",
                f"A moderator has hidden this fight, so it cannot be published: {fight.hidden_reason}",
            )
        if blind and (named := named_after_a_model(fight)):
            raise Conflict(
                "names_a_model",
                f"The fighter's name “{named}” gives a model away, so this fight cannot be published blind.",
            )
        if fight.published_at is None:
            if repeats_hidden_question(fight):
                raise Conflict(
                    "hidden_question",
                    "A moderator has hidden a fight of yours on this question, so it cannot be published.",
                )
            fight.published_at = fight.was_published_at or timezone.now()
            ratings.refit_if_any(fight.votes.all())
        fight.blind = blind
        fight.save(update_fields=["published_at", "blind"])
        keywords.index(fight)


def unpublish(fight: Fight) -> None:
    with changing(fight):
        fight.published_at, fight.was_published_at = None, fight.published_at or fight.was_published_at
        fight.save(update_fields=["published_at", "was_published_at"])
        ratings.refit_if_any(fight.votes.all())
        keywords.index(fight)


def review_draft(fight: Fight) -> None:
    """Call it when a draft is edited or started. It may have been published with another question."""
    published = Fight.objects.public().filter(pk=fight.pk).first()
    if published and (
        repeats_hidden_question(published) or (published.blind and named_after_a_model(published))
    ):
        unpublish(published)


def named_after_a_model(fight: Fight) -> Fighter | None:
    fighters = list(Fighter.objects.filter(fight=fight))
    models = [(each.model_id, each.vendor) for each in fighters if not each.is_human]
    return next((each for each in fighters if any(names_model(each.name, *model) for model in models)), None)


def repeats_hidden_question(fight: Fight) -> bool:
    return HiddenQuestion.objects.filter(owner=fight.owner_id, digest=digest_of(fight.topic)).exists()


def digest_of(question: str) -> str:
    """The same whatever its case, accents, spacing and punctuation."""
    return hashlib.sha256((" ".join(keywords.words(question)) or question).encode()).hexdigest()


def public_models(fight: Fight) -> list[str]:
    """Every model that readers would see named, with those that were replaced and the ledger's."""
    called = Reply.objects.filter(run__room=fight.room_id).order_by().values_list("vendor", "model_id")
    members: list[QuerySet[Any]] = [
        each.filter(fight=fight).order_by()
        for each in (Fighter.objects, Referee.objects, LedgerKeeper.objects, MemoWriter.objects)
    ]
    members.append(Judge.objects.filter(panel__fight=fight).order_by())
    named = called.union(*(each.values_list("vendor", "model_id") for each in members))
    return sorted({public_model(vendor, model_id) for vendor, model_id in named if vendor != HUMAN})


def hide(fight: Fight, reason: str) -> bool:
    """False if it was hidden already."""
    with changing(fight):
        if fight.hidden_at:
            return False
        fight.hidden_at, fight.hidden_reason = timezone.now(), reason
        fight.save(update_fields=["hidden_at", "hidden_reason"])
        HiddenQuestion.objects.create(owner_id=fight.owner_id, fight=fight, digest=digest_of(fight.topic))
        ratings.refit_if_any(fight.votes.all())
    return True


def restore(fight: Fight) -> bool:
    """False if it was not hidden."""
    with changing(fight):
        if fight.hidden_at is None:
            return False
        fight.hidden_at, fight.hidden_reason = None, ""
        fight.save(update_fields=["hidden_at", "hidden_reason"])
        HiddenQuestion.objects.filter(fight=fight).delete()
        ratings.refit_if_any(fight.votes.all())
    return True


def bar_question(fight: Fight) -> None:
    """As hiding does, so that neither this fight nor a copy can be published or shared."""
    HiddenQuestion.objects.create(owner_id=fight.owner_id, digest=digest_of(fight.topic))


def allow_question(fight: Fight) -> None:
    bars = HiddenQuestion.objects.filter(owner=fight.owner_id, fight=None, digest=digest_of(fight.topic))
    if bar := bars.last():
        bar.delete()


@repeated_after_races
@transaction.atomic
def delete(fight: Fight) -> None:
    ratings.refit_if_any(fight.votes.all())
    files = file_ids(fight)
    commands.delete_room(fight.room)
    store.release(files)


@contextmanager
def changing(fight: Fight, *, keeps_access: bool = False) -> Iterator[None]:
    """Lock the fight and read it afresh. Its pages then render again, or lose their sockets."""
    with locks.locked(fight, "fight"):
        messaging.announce(fight.room_id, keeps_access=keeps_access)
        yield
