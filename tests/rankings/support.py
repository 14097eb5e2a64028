import itertools

from django.utils import timezone

from accounts.models import User
from arena import ratings as arena_ratings
from arena.models import Chat, Column, Comparison, Question
from fights.models import Attempt, Fight, Fighter, Turn, Vote
from fights.public import ratings
from rankings.models import Leaderboard
from streams.models import Reply, Room, Run
from tests.common.support import run_jobs

_voter_numbers = itertools.count()


def named(written):
    vendor, _, model_id = written.partition("/")
    return {"connection_name": f"my-{vendor}", "vendor": vendor, "model_id": model_id}


def finished_run(owner, kind):
    return Run.objects.create(
        room=Room.objects.create(owner=owner), owner=owner, kind=kind, status="finished"
    )


def public_fight(owner, *models, votes=()):
    """Each model has spoken once. A vote is a seat, or None for a draw."""
    run = finished_run(owner, "fight")
    fight = Fight.objects.create(
        owner=owner,
        room=run.room,
        run=run,
        topic="Tea.",
        mode="duel",
        max_rounds=2,
        published_at=timezone.now(),
    )
    for seat, written in enumerate(models or ["openai/alpha", "openai/beta"]):
        fighter = Fighter.objects.create(
            fight=fight, seat=seat, name=f"F{seat}", max_tokens=9, **named(written)
        )
        attempt(Turn.objects.create(fight=fight, round=1, fighter=fighter), "done")
    for seat in votes:
        vote(fight, seat)
    return fight


def attempt(turn, status):
    reply = Reply(run=turn.fight.run, status=status, text="Said.")
    reply.use_model(turn.fighter)
    reply.save()
    Attempt.objects.create(turn=turn, reply=reply)


def vote(fight, seat, voter=None):
    cast = Vote.objects.create(
        fight=fight,
        voter=voter or User.objects.create(username=f"voter{next(_voter_numbers)}"),
        fighter=None if seat is None else fight.fighters.get(seat=seat),
    )
    ratings.refit()
    return cast


def pick(user, *columns, winner=0, blind=False):
    """A column is `vendor/model`, or that and a dict of its reply's fields. With no winner it is a tie."""
    run = finished_run(user, "chat")
    chat = Chat.objects.create(owner=user, room=run.room)
    comparison = Comparison.objects.create(
        chat=chat, question=Question.objects.create(chat=chat), blind=blind
    )
    for position, column in enumerate(columns):
        written, fields = (column, {}) if isinstance(column, str) else column
        fields = dict(fields)
        settings = fields.pop("settings", {})
        reply = Reply.objects.create(run=run, **named(written) | {"status": "done", "text": "Said."} | fields)
        made = Column.objects.create(comparison=comparison, position=position, reply=reply, **settings)
        made.versions.create(reply=reply)
        if position == winner:
            comparison.winner = made
    comparison.verdict, comparison.picked_at = "tie" if winner is None else "winner", timezone.now()
    comparison.save()
    arena_ratings.refit(user.pk)
    return comparison


def shown(owner=None, which="all"):
    """The rows by model, once the jobs have run."""
    run_jobs()
    board = Leaderboard.objects.filter(owner=owner).first() or Leaderboard()
    return {row.model: row for row in board.standings(which).rows}
