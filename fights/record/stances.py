"""A fighter's side, in the same words for fighters, judges and readers.

It is the position that the fighter was given, or else the one that it stated in its opening. In a bracket it
states one in each match.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.utils.text import Truncator

from fights.models import Fight, Fighter, Turn
from fights.modes.base import Phase
from fights.record.queries import speeches
from fights.record.speeches import Speech
from streams.markdown.rendering import plain

OPENING_CHARACTERS, POSITION_CHARACTERS = 1500, 200
TITLE_WORDS, TITLE_BYTES = 2, 24
LABEL = re.compile(r"^(my )?(position|side|stance)\s*:\s*(?=\S)", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<=[^.]{4})[.!?؟।](?=\s|$)|[。！？]")  # Not in "U.S." or "e.g."


def side_of(fighter: Fighter, said: Sequence[Speech]) -> str:
    """Its side by the end of these speeches. Blank until it has one."""
    stated = (each.position for each in reversed(said) if each.seat == fighter.seat and each.position)
    return fighter.position or next(stated, "")


def latest_sides(fighters: Iterable[Fighter], through: int | None = None) -> dict[Fighter, str]:
    """`side_of` each as things stand, or as they stood after a round. They may be of several fights."""
    stated: dict[int, list[Speech]] = defaultdict(list)
    fighters = list(fighters)
    turns = Turn.objects.filter(fighter__in=[each for each in fighters if not each.position])
    if through is not None:
        turns = turns.filter(round__lte=through)
    rows = turns.exclude(position="").order_by("round")
    for fighter_id, number, seat, position in rows.values_list(
        "fighter", "round", "fighter__seat", "position"
    ):
        stated[fighter_id].append(Speech(number, seat, "", position))
    return {each: side_of(each, stated[each.pk]) for each in fighters}


def note_positions(fight: Fight) -> bool:
    """Keep what the openings have stated since this was last called. False if there was nothing."""
    openings = speeches().filter(
        turn__fight=fight, turn__phase=Phase.OPENING, turn__position="", turn__fighter__position=""
    )
    stated = {turn_id: stated_position(text) for turn_id, text in openings.values_list("turn", "reply__text")}
    for turn_id, position in stated.items():
        Turn.objects.filter(pk=turn_id).update(position=position)
    return any(stated.values())


def stated_position(opening: str) -> str:
    """It is asked for as the first line. A title is passed over, and a paragraph gives its first sentence."""
    lines = plain(opening[:OPENING_CHARACTERS]).splitlines()
    line = next((each for each in lines if not _is_title(each)), lines[0] if lines else "")
    line = LABEL.sub("", line)
    if len(line) > POSITION_CHARACTERS and (end := SENTENCE_END.search(line)):
        line = line[: end.end()]
    return Truncator(line).chars(POSITION_CHARACTERS)


def _is_title(line: str) -> bool:
    is_short = len(line.split()) <= TITLE_WORDS and len(line.encode()) < TITLE_BYTES
    return is_short and not SENTENCE_END.search(line)
