"""Fights that are already over, written straight to the database."""

from fights.models import Attempt, Fight, Fighter, Turn
from streams.models import Reply, Room, Run

CORNERS = [("Red", "For", "alpha"), ("Blue", "Against", "beta")]


def finished_fight(owner, turns=("Tea is calming.", "Coffee is quicker."), *, corners=CORNERS, **fields):
    """Each turn is a round, by the fighters in turn, or a dict of the texts of one round by seat."""
    room = Room.objects.create(owner=owner)
    run = Run.objects.create(room=room, owner=owner, kind="fight", status="finished", reason="max_rounds")
    fields = {"topic": "Tea beats coffee.", "mode": "duel", "max_rounds": max(len(turns), 1)} | fields
    fight = Fight.objects.create(owner=owner, room=room, run=run, **fields)
    fighters = [
        Fighter.objects.create(
            fight=fight, seat=seat, name=name, position=position, max_tokens=100, **_model(model_id)
        )
        for seat, (name, position, model_id) in enumerate(corners)
    ]
    for index, said in enumerate(turns):
        for seat, text in (said if isinstance(said, dict) else {index % len(fighters): said}).items():
            model = _model(fighters[seat].model_id)
            reply = Reply.objects.create(run=run, purpose="speech", status="done", text=text, **model)
            turn = Turn.objects.create(fight=fight, round=index + 1, fighter=fighters[seat])
            Attempt.objects.create(turn=turn, reply=reply)
    return fight


def _model(model_id):
    return {"connection_name": "private-box", "vendor": "custom", "model_id": model_id}
