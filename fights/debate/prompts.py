"""What a fighter is asked. A prompt only grows at its end, so that providers' caches apply."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from fights.debate.dealing import Deal
from fights.debate.scripts import Moment, Script, SimpleScript
from fights.exhibits.evidence import Evidence, Given
from fights.models import Fight, Fighter
from fights.record.fitting import fit
from fights.record.speeches import FRAME_TOKENS, OWNER, Speech
from fights.record.stances import side_of
from providers.calling.context import cautious_tokens, clip, quote, share_context
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt
from providers.vendors import BUILTIN

GAP = "(Some rounds are left out here.)"
ROOM_FOR_FULL_SCRIPT = 3500  # Tokens. In less, it would crowd out the debate.


def fighter_prompt(
    fight: Fight,
    company: Sequence[Fighter],
    speaker: Fighter,
    speeches: Sequence[Speech],
    model: ModelFacts,
    *,
    is_last: bool = False,
    evidence: Evidence | None = None,
) -> tuple[Prompt, bool]:
    """`company` includes the speaker. Also says whether anything had to be shortened."""
    max_tokens, room = share_context(model, speaker.token_limit(model))
    given = evidence.within(room) if evidence else Given()
    room -= given.tokens
    kind = SimpleScript if speaker.vendor == BUILTIN or room <= ROOM_FOR_FULL_SCRIPT else Script
    words = speaker.length.words_within(max_tokens)
    script = kind(
        fight.rules,
        speaker.seat,
        words,
        side_of(speaker, speeches),
        _deal(fight, company, speaker),
        bool(evidence),
    )
    briefing = _briefing(fight, company, speaker, script, room)
    cues = _Cues(script, {each.seat: each.stage_name for each in company})
    kept = fit(
        speeches,
        room - cautious_tokens(briefing) - cues.most_tokens(is_first=True),
        extra={speaker.seat: cues.most_tokens(is_first=False)},
        keep_from=_last_round_of(speaker, speeches),
    )
    kept_rounds = {each.round for each in kept}
    last_gap = max((each.round for each in speeches if each.round not in kept_rounds), default=None)
    messages = cues.messages(kept, last_gap, is_last=is_last)
    prompt = Prompt(
        messages,
        max_tokens,
        briefing,
        speaker.temperature,
        speaker.effort,
        cache=True,
        begins_with=_first_words(speaker, speeches),
    )
    whole_briefing = briefing == _briefing(fight, company, speaker, script, math.inf)
    return given.before(prompt), kept != list(speeches) or not whole_briefing or given.is_cut


def _last_round_of(speaker: Fighter, speeches: Sequence[Speech]) -> int:
    return max((each.round for each in speeches if each.seat == speaker.seat), default=0)


def _first_words(speaker: Fighter, speeches: Sequence[Speech]) -> str:
    """Left to itself, a built-in model begins by agreeing with whoever spoke last."""
    spoke_in = _last_round_of(speaker, speeches)
    is_asked = any(each.seat == OWNER and each.round > spoke_in for each in speeches)
    is_sentence = re.fullmatch(r"\S+( \S+){2,19}\.", speaker.position)
    return speaker.position if speaker.vendor == BUILTIN and is_sentence and not is_asked else ""


def _deal(fight: Fight, company: Sequence[Fighter], speaker: Fighter) -> Deal | None:
    if speaker.position:
        return None
    choosing = [
        each.seat
        for each in company
        if not each.position and fight.rules.open_together(each.seat, speaker.seat)
    ]
    return Deal(choosing.index(speaker.seat), len(choosing), any(each.position for each in company))


def _briefing(fight: Fight, company: Sequence[Fighter], speaker: Fighter, script: Script, room: float) -> str:
    """At most about half of the room, however long the topic and the positions are.

    It never changes, so a position that a fighter takes for itself is heard in its speech instead.
    """
    others = [each for each in company if each.seat != speaker.seat]
    parts = [
        f"You are {speaker.stage_name}, a speaker in a debate. {fight.rules.briefing}",
        f"The question: {clip(fight.topic, room / 8)}",
        *(
            f"{each.stage_name}'s position:\n{quote(clip(each.position, room / 8 / len(others)))}"
            for each in others
            if each.position and script.tells_rivals_sides
        ),
        f"Your persona: {clip(speaker.persona, room / 12)}" if speaker.persona else "",
        script.rules(),
        script.on_exhibits if script.has_exhibits else "",
        f"{script.own_side}: {clip(speaker.position, room / 6)}" if speaker.position else "",
    ]
    return "\n\n".join(filter(None, parts))


@dataclass(frozen=True)
class _Cues:
    """Turns speeches into a conversation in which the speaker's own are the assistant's."""

    script: Script
    names: dict[int, str]

    def messages(
        self, speeches: Sequence[Speech], last_gap: int | None, *, is_last: bool
    ) -> tuple[Message, ...]:
        seat = self.script.seat
        messages: list[Message] = []
        heard: list[Speech] = []
        previous: Speech | None = None
        # In its own round a fighter spoke after the moderator, and before it could hear the others.
        for speech in sorted(speeches, key=lambda each: (each.round, each.seat != OWNER, each.seat != seat)):
            if last_gap is not None and speech.round > last_gap:
                heard, last_gap = [*heard, Speech(last_gap, seat, GAP)], None
            if speech.seat == seat:
                cue = self._cue(heard, previous, is_last=speech.was_last)
                messages += [cue, Message("assistant", speech.text.strip())]
                heard = [Speech(speech.round, seat, speech.check)] if speech.has_false_quotes else []
                previous = speech
            else:
                heard.append(speech)
        return (*messages, self._cue(heard, previous, is_last=is_last))

    def most_tokens(self, *, is_first: bool) -> int:
        moments = [
            Moment(list(self.names.values()), True, is_first, is_last, has_closed=not is_first)
            for is_last in (False, True)
        ]
        return max(cautious_tokens(self.script.instructions(each)) for each in moments) + FRAME_TOKENS

    def _cue(self, heard: Sequence[Speech], previous: Speech | None, *, is_last: bool) -> Message:
        rivals = {self.names[each.seat]: None for each in heard if each.seat not in (OWNER, self.script.seat)}
        moment = Moment(
            list(rivals),
            is_asked=any(each.seat == OWNER for each in heard),
            is_first=previous is None,
            is_last=is_last,
            has_closed=previous is not None and previous.was_last,
        )
        return Message("user", "\n\n".join([*map(self._report, heard), self.script.instructions(moment)]))

    def _report(self, speech: Speech) -> str:
        if speech.seat == self.script.seat:
            return speech.text
        label = "The moderator asks you" if speech.seat == OWNER else f"{self.names[speech.seat]} argues"
        return f"{label}:\n{speech.quoted}"
