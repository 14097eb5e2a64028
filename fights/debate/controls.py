"""What an owner can do to a fight, beyond pausing and stopping its run."""

from django.template.defaultfilters import pluralize
from django.urls import reverse

from common.refusals import Conflict
from common.specs import Checks
from fights import orders
from fights.debate.driver import FightDriver
from fights.debate.estimate import estimate
from fights.debate.failures import failures_of
from fights.debate.readers import require_room
from fights.limits import MAX_ROUNDS
from fights.models import Fight, Fighter, Referee
from fights.modes.base import SILENT_FIGHTER
from fights.public import keywords, publishing, ratings
from fights.record.progress import progress_of
from fights.record.queries import speeches
from fights.verdicts import scoring
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.catalogue.required_prices import require_price, require_prices
from providers.models import UsesModel
from providers.prompts import MAX_REPLY_TOKENS
from streams import commands
from streams.models import Run
from streams.money.budgets import money_left, uncommitted
from streams.reasons import Reason

MAX_QUESTION = 1000
MAX_QUESTIONS_A_ROUND = 3
UNQUESTIONABLE = [Run.Status.DRAFT, Run.Status.FINISHED]


def start(fight: Fight) -> None:
    with commands.locked(fight.run):
        if fight.run.status == Run.Status.DRAFT:
            publishing.review_draft(fight)
            _require_start(fight)
            _place(fight, orders.ordered_with(fight))
            commands.require_vault(fight.room, _to_be_called(fight))
        commands.start(fight.run)


def resume(fight: Fight) -> None:
    with commands.locked(fight.run):
        if waits_for_owner(fight):
            raise Conflict("your_turn", "It is your turn. The fight goes on when you have spoken.")
        if fight.run.status == Run.Status.PAUSED:
            require_prices(fight.cast(), fight.owner_id)
            commands.require_vault(fight.room, _to_be_called(fight))
            scoring.begin_afresh(fight.cards.exclude(unscored_because=""))
        commands.resume(fight.run)


def stop_everything(fight: Fight) -> None:
    """The fight, and whatever reads it afterwards."""
    commands.stop(fight.run)
    others = fight.room.runs.filter(status__in=[*Run.LIVE, Run.Status.PAUSED]).exclude(pk=fight.run_id)
    # Latest first, so that stopping a panel does not start the memo that waits for it.
    for run in others.order_by("-created_at"):
        commands.stop(run)


def waits_for_owner(fight: Fight) -> bool:
    return fight.run.status == Run.Status.PAUSED and fight.run.reason == Reason.YOUR_TURN


def ask(fight: Fight, text: str) -> None:
    """Put a question at the head of the next round."""
    with Checks() as checks:
        checks.text("question", text, MAX_QUESTION, required=True)
    with commands.locked(fight.run):
        if fight.run.status in UNQUESTIONABLE:
            raise Conflict("not_running", "Only the fighters of a running or paused fight can be questioned.")
        fight.refresh_from_db(fields=["max_rounds"])
        number = fight.latest_round() + 1
        if number > fight.rules.total_rounds(progress_of(fight, list(fight.fighters.all()))):
            raise Conflict("last_round", "This is the last round, so nobody is left to answer.")
        waiting = fight.questions.filter(round=number, fighter=None)
        if not waiting.filter(text=text).exists():
            if waiting.count() >= MAX_QUESTIONS_A_ROUND:
                raise Conflict(
                    "too_many_questions",
                    f"A round takes {MAX_QUESTIONS_A_ROUND} questions. Ask this one in the next.",
                )
            fight.questions.create(round=number, text=text)


def can_have_more_rounds(fight: Fight) -> bool:
    run = fight.run
    return (
        run.status == Run.Status.FINISHED
        and run.reason == Reason.MAX_ROUNDS
        and fight.max_rounds < MAX_ROUNDS
    )


def require_more_rounds(fight: Fight) -> None:
    if not can_have_more_rounds(fight):
        raise Conflict(
            "no_more_rounds",
            f"Only a fight that ran out of rounds can be given more, up to {MAX_ROUNDS} in all.",
        )


def add_rounds(fight: Fight, rounds: int, question: str = "") -> None:
    """The clock and the money go on from where they stood."""
    run = fight.run
    with commands.locked(run):
        fight.refresh_from_db(fields=["max_rounds"])
        require_more_rounds(fight)
        with Checks() as checks:
            left = MAX_ROUNDS - fight.max_rounds
            too_many = (
                f"The hard limit is {MAX_ROUNDS} rounds in all, "
                f"which leaves {left} more round{pluralize(left)}."
            )
            checks.number("rounds", rounds, 1, left, too_many)
            checks.text("question", question, MAX_QUESTION)
        others = fight.room.runs.exclude(pk=run.pk).exclude(alongside=True)
        if others.exclude(status=Run.Status.FINISHED).exists():
            raise Conflict(
                "still_running", "A model is still reading this fight. Let it finish, or stop it, first."
            )
        fight.max_rounds, fight.winner = fight.max_rounds + rounds, None
        fight.save(update_fields=["max_rounds", "winner"])
        ratings.refit_if_any(fight.votes.all())
        # The hard cap is the fight's, whichever of its runs did the spending.
        run.budget_nanos -= max(0, uncommitted(run) - money_left(fight.room_id))
        run.status, run.finished_at = Run.Status.PAUSED, None
        run.save()
        if question:
            ask(fight, question)
        expected = estimate(fight, fight.max_rounds, after_round=fight.max_rounds - rounds)
        if expected.forecast:
            expected.forecast.require_start()
        _place(fight, [extra.order for extra in expected.extras])
        resume(fight)


def substitute(
    fight: Fight, member: Fighter | Referee, model: Choice, max_tokens: int | None, stay_paused: bool = False
) -> None:
    with Checks() as checks:
        with checks.on("model"):
            require_price(model)
        checks.number("max_tokens", max_tokens, 1, MAX_REPLY_TOKENS)
    with commands.locked(fight.run):
        require_paused(fight)
        member.refresh_from_db()
        if member.is_human:
            raise Conflict("your_seat", "This seat is yours, so it has no model to change.")
        if member not in fight.cast():
            raise Conflict("has_left", f"{member} has left the fight, so its model cannot be changed.")
        if isinstance(member, Fighter):
            has_spoken = speeches().filter(turn__fighter=member).exists()
            member.substituted |= has_spoken and member.model != str(model)
            member.max_tokens = max_tokens or member.max_tokens
        elif member.model != str(model):
            scoring.begin_afresh(fight.cards.all())  # Both readings of a card must be one model's.
        member.use_model(model)
        member.save()
        keywords.index(fight)
        if not (stay_paused or waits_for_owner(fight)):
            resume(fight)


def go_on_without(fight: Fight, member: Fighter | Referee) -> None:
    with commands.locked(fight.run):
        member.refresh_from_db()
        if member not in fight.cast():
            return
        require_paused(fight)
        if member not in [failure.member for failure in failures_of(fight)]:
            raise Conflict("has_not_failed", f"{member} has not failed, so it stays in the fight.")
        if isinstance(member, Fighter):
            member.left_in_round = fight.latest_round()
        else:
            member.dismissed = True
        member.save()
        resume(fight)


def require_paused(fight: Fight) -> None:
    if fight.run.status != Run.Status.PAUSED:
        raise Conflict("not_paused", "The line-up can change only while the fight is paused.")


def _place(fight: Fight, ordered: list[orders.Order]) -> None:
    orders.place(ordered)
    FightDriver(fight.run).set_shares_aside(fight.latest_round() + 1)


def _to_be_called(fight: Fight) -> list[UsesModel]:
    return [*fight.cast(), *orders.models_of(order for order, _ in orders.unfinished(fight))]


def _require_start(fight: Fight) -> None:
    """The fight stays a draft, which can be edited, unless a call can be made."""
    edit = {"link": reverse("fights:edit", args=[fight.pk]), "link_text": "Edit the fight"}
    if fight.run.orders.live().exists():
        raise Conflict("still_running", "Its sides are being proposed. Wait for them, or stop that first.")
    # A rematch, or a draft from release 0.1, has not been through the set-up's checks.
    if fight.rules.judges_the_silent(fight.fighters.count(), fight.max_rounds):
        raise Conflict("silent_fighter", SILENT_FIGHTER, **edit)
    cast = [*fight.cast(), *orders.models_of(orders.ordered_with(fight))]
    for member in cast:
        try:
            choice_for(member, fight.owner_id)
        except ModelUnavailable as error:
            raise Conflict("model_unavailable", f"{member}: {error}", **edit) from None
    require_prices(cast, fight.owner_id)
    require_room(fight, **edit)
    if forecast := estimate(fight, fight.max_rounds).forecast:
        forecast.require_start(**edit)
