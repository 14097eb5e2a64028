"""The owner's strikes and notes. They stay when the memo is written again."""

from accounts.storage import check_quota
from common.refusals import Conflict
from common.specs import Checks
from fights.models import Fight, MemoPoint
from streams import commands

MAX_NOTES, MAX_NOTE_CHARACTERS = 5, 1000  # In all, since the memo is one page.


def struck_points(fight: Fight) -> list[MemoPoint]:
    """Of every writing."""
    return list(MemoPoint.objects.filter(memo__fight=fight, struck=True).select_related("fighter"))


def strike(fight: Fight, point: MemoPoint) -> None:
    with commands.locked(fight.run):
        MemoPoint.objects.filter(pk=point.pk).update(struck=True)


def restore(fight: Fight, point: MemoPoint) -> None:
    with commands.locked(fight.run):
        same = [each.pk for each in struck_points(fight) if point.repeats(each)]
        MemoPoint.objects.filter(pk__in=same).update(struck=False)


def add_note(fight: Fight, text: str) -> None:
    text = " ".join(text.split())
    with commands.locked(fight.run):
        if not fight.memos.exclude(written_at=None).exists():
            raise Conflict("no_memo", "This fight has no memo to add a note to.")
        notes = list(fight.memo_notes.values_list("text", flat=True))
        if text in notes:
            return
        room = MAX_NOTE_CHARACTERS - sum(map(len, notes))
        with Checks() as checks:
            if len(notes) >= MAX_NOTES:
                checks.fail("text", "too_many_notes", f"A memo takes {MAX_NOTES} notes. Remove one first.")
            elif len(text) > room:
                too_long = (
                    f"To fit on the page, this note can have {room:,} characters. It has {len(text):,}."
                )
                checks.fail("text", "max_length", too_long)
            else:
                checks.text("text", text, room, required=True)
        check_quota(fight.owner_id, fight.memo_notes.create(text=text))


def remove_note(fight: Fight, note_id: int) -> None:
    with commands.locked(fight.run):
        fight.memo_notes.filter(pk=note_id).delete()
