"""The transcript with every quoted passage marked, for the lanes to link to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fights.ledger.lanes import Entry, Lane
from fights.ledger.placing import placed_in
from fights.models import Attempt
from streams.markdown.rendering import plain


@dataclass
class Stretch:
    """Plain words, or a highlight if some lane cites them. Quotes that overlap share one."""

    text: str
    cited: list[tuple[Lane, Entry]] = field(default_factory=list)

    @property
    def anchors(self) -> list[str]:
        return list(dict.fromkeys(entry.anchor for _, entry in self.cited))


def marked_turns(attempts: Iterable[Attempt], lanes: Sequence[Lane]) -> list[tuple[Attempt, list[Stretch]]]:
    cited = defaultdict(list)
    for lane in lanes:
        for entry in lane.entries:
            cited[entry.step.turn_id].append((lane, entry))
    return [(attempt, _stretches(plain(attempt.reply.text), cited[attempt.pk])) for attempt in attempts]


def _stretches(text: str, cited: list[tuple[Lane, Entry]]) -> list[Stretch]:
    stretches: list[Stretch] = []
    done = 0
    placed = [(placed_in(text, entry.step.quote), lane, entry) for lane, entry in cited]
    for quote, lane, entry in sorted(placed, key=lambda each: each[0].start):
        if quote.start >= done:
            stretches += [Stretch(text[done : quote.start]), Stretch("")]
            done = quote.start
        stretches[-1].text += text[done : quote.end]
        stretches[-1].cited.append((lane, entry))
        done = max(done, quote.end)
    return [*stretches, Stretch(text[done:])]
