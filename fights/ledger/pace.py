"""How far and how fast a ledger may read while its fight runs."""

from dataclasses import replace

from fights.models import Fight, Referee
from fights.record.progress import progress_of
from fights.record.queries import speeches
from providers.models import UsesModel
from streams.models import Run


def last_whole_round(fight: Fight) -> int:
    """The last round in which nobody will speak again."""
    latest = fight.latest_round()
    if not latest or fight.run.status == Run.Status.FINISHED:
        return latest
    return latest if all_have_spoken(fight, latest) else latest - 1


def all_have_spoken(fight: Fight, number: int) -> bool:
    spoken = speeches().filter(turn__fight=fight, turn__round=number)
    due = fight.rules.speakers(progress_of(fight, list(fight.fighters.all())), number)
    return set(due) <= set(spoken.values_list("turn__fighter__seat", flat=True))


def spare_slots(fight: Fight, reader: UsesModel) -> int:
    """How many calls the reader's connection takes at once, beyond the most that the fight asks of it."""
    if reader.connection is None:
        return 1  # The call then fails, and says why.
    fighters = list(fight.fighters.all())
    sharing = sum(each.connection_id == reader.connection_id and not each.left_in_round for each in fighters)
    judges = Referee.objects.filter(fight=fight, connection=reader.connection, dismissed=False).exists()
    needed = 0
    for _, speakers, scorings in fight.rules.rehearse(replace(progress_of(fight, fighters), verdicts={})):
        readings = sum(2 if each.deciding else 1 for each in scorings) if judges else 0
        needed = max(needed, min(len(speakers), sharing), readings)
    return max(reader.connection.max_parallel - needed, 0)
