"""The memo's one page, for one viewer. The screen, the print, the Markdown and the export all read this."""

from dataclasses import dataclass
from functools import cached_property

from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.text import Truncator

from fights.display.exhibits import ShownExhibits
from fights.display.lineup import lineup_of
from fights.display.memo import fitting
from fights.display.memo.finding import Finding
from fights.ledger.fates import Fate
from fights.memos.checking import FLAWS
from fights.memos.edits import struck_points
from fights.memos.prompt import Section
from fights.models import Fight, Fighter, Memo, MemoNote, MemoPoint
from fights.record.queries import speeches
from fights.verdicts.panels import can_have_panel
from streams.viewers import Viewer

CAVEAT = (
    "Nothing here checks who is right. The judging says who argued better, and a checked quote shows that "
    "the words were written, not that they are true."
)
STRUCK, NOTE = "Struck by the owner", "Owner's note"
SHOWN_OF_A_QUESTION, SHOWN_OF_A_SIDE, SHOWN_OF_A_QUOTE, SHOWN_OF_MODELS = 300, 160, 200, 160
SHOWN_OF_SOURCES = 400
FATES: dict[str, str] = {
    Fate.DODGED: "never answered",
    Fate.CONCEDED: "conceded by the other side",
    Fate.DEFENDED: "challenged and defended",
    Fate.CHALLENGED: "still disputed",
}
NOTHING = "None with a checked quote."


@dataclass(frozen=True)
class Line:
    point: MemoPoint
    is_struck: bool
    url: str

    @property
    def quote(self) -> str:
        return _short(self.point.quote, SHOWN_OF_A_QUOTE)

    @property
    def source(self) -> str:
        point = self.point
        if point.attempt:
            return f"{point.attempt.turn.fighter}, round {point.attempt.turn.round}"
        return ", ".join(filter(None, [f"Exhibit {point.exhibit}", point.page]))

    @property
    def lead(self) -> str:
        """Who conceded or raised it. A reason stands under its side."""
        verbs: dict[str, str] = {Section.CONCEDED: "concedes", Section.UNANSWERED: "raised"}
        verb = verbs.get(self.point.section)
        return f"{self.point.fighter} {verb}:" if verb else ""

    @property
    def fate(self) -> str:
        return FATES.get(self.point.fate, "")


@dataclass(frozen=True)
class Part:
    """A heading and its lines: a side's reasons, or one of the other sections."""

    title: str
    lines: list[Line]
    fighter: Fighter | None = None
    empty: str = NOTHING


class Sheet:
    caveat, struck_mark, note_mark = CAVEAT, STRUCK, NOTE
    reasons_title = Section.REASONS.label

    def __init__(self, memo: Memo, viewer: Viewer) -> None:
        self.memo, self.fight, self.viewer = memo, memo.fight, viewer
        self.lineup = lineup_of(self.fight, viewer)
        self.exhibits = ShownExhibits(self.fight, viewer)
        self.url = reverse("fights:memo", args=[self.fight.pk])

    @property
    def question(self) -> str:
        return _short(self.fight.topic, SHOWN_OF_A_QUESTION)

    @cached_property
    def finding(self) -> Finding:
        later = speeches().filter(turn__fight=self.fight, turn__round__gt=self.memo.last_round)
        doubts = {
            f"The points below stop at round {self.memo.last_round}, and the debate went on.": later.exists(),
            "The memo's writer read a shortened debate.": self.memo.shortened,
            "The models read only passages of some exhibits.": not self.exhibits.are_whole,
        }
        return Finding(self.fight, self.viewer, [each for each, applies in doubts.items() if applies])

    @property
    def needs_panel(self) -> bool:
        return can_have_panel(self.fight.rules) and not self.finding.ruling.judges

    @property
    def position(self) -> str:
        """The one that came through."""
        winner = self.finding.winner
        return _short(self.lineup[winner.seat].side or winner.name, SHOWN_OF_A_SIDE) if winner else ""

    @cached_property
    def lines(self) -> list[Line]:
        points = self.memo.points.select_related("fighter", "attempt__turn__fighter")
        return [self.line(each) for each in points]

    def line(self, point: MemoPoint) -> Line:
        return Line(point, any(map(point.repeats, self._struck)), f"{self.url}lines/{point.pk}/#quote")

    @cached_property
    def sides(self) -> list[Part]:
        reasons = [each for each in self.lines if each.point.section == Section.REASONS]
        most = 2 * SHOWN_OF_A_SIDE // max(len(self.lineup) // 2 + 1, 2)
        return [
            Part(
                _short(member.side, most),
                [each for each in reasons if each.point.fighter == fighter],
                fighter,
                NOTHING if member.has_spoken else "It never spoke.",
            )
            for fighter, member in zip(self.fight.fighters.all(), self.lineup, strict=True)
        ]

    @cached_property
    def sections(self) -> list[Part]:
        return [
            Part(section.label, [each for each in self.lines if each.point.section == section])
            for section in Section
            if section != Section.REASONS
        ]

    @cached_property
    def notes(self) -> list[MemoNote]:
        return list(self.fight.memo_notes.all())

    @cached_property
    def struck_earlier(self) -> list[Line]:
        """What the owner struck from other writings, and this one does not repeat."""
        gone = [each for each in self._struck if not any(line.point.repeats(each) for line in self.lines)]
        return [self.line(each) for each in gone] if self.viewer.is_owner else []

    @property
    def dropped(self) -> int:
        return sum(self.memo.dropped.values())

    @property
    def check(self) -> str:
        counts = [
            f"{count} {words}" for flaw, words in FLAWS.items() if (count := self.memo.dropped.get(flaw))
        ]
        dropped = f"{self.dropped or 'No'} point{pluralize(self.dropped, ' was,s were')} removed"
        check = (
            f"Every quote here was found in its source. {dropped}{': ' * bool(counts)}{', '.join(counts)}."
        )
        by_fighter = "; ".join(f"{fighter} {counts}" for fighter, counts in self.exhibits.counts_by_fighter)
        return f"{check} Quotes of exhibits in the debate: {by_fighter}." if self.exhibits else check

    @property
    def sources(self) -> str:
        """The names of the exhibits, which only the owner gets."""
        return _short("; ".join(each.title for each in self.exhibits.listed if each.row), SHOWN_OF_SOURCES)

    @property
    def credits(self) -> str:
        """By public names for the owner too, who will send this page on."""
        argued = ["a person" if each.row.is_human else each.public_ids for each in self.lineup]
        names = {"Argued": argued, "Judged": self.finding.ruling.judges, "Written": [self.memo.public_id]}
        return " ".join(
            f"{verb} by {_short(', '.join(dict.fromkeys(models)), SHOWN_OF_MODELS)}."
            for verb, models in names.items()
            if models
        )

    @property
    def type_size(self) -> int:
        finding = self.finding
        across = [
            (self.question, 1.9),
            (self.position, 1.5),
            (finding.basis, 1),
            (" ".join(finding.doubts), 1),
        ]
        across += [(f"{NOTE}: {each}", 1.1) for each in self.notes]
        across += [(self.caveat, 1), (f"{self.check} {self.credits}", 0.95), (self.sources, 0.95)]
        sides = [[(f"{each.fighter} {each.title}", 1.15), *_paragraphs(each)] for each in self.sides]
        gap: list[fitting.Block] = [[]] * (len(sides) % 2)
        return fitting.type_size(across, [*sides, *gap, *map(_paragraphs, self.sections)])

    @cached_property
    def _struck(self) -> list[MemoPoint]:
        return struck_points(self.fight)


def sheet_of(fight: Fight, viewer: Viewer) -> Sheet | None:
    """The latest writing, unless none of its points held and an earlier one's did. None if one is blind."""
    if viewer.is_blind:
        return None
    written = fight.memos.exclude(written_at=None)
    memo = written.exclude(points=None).last() or written.last()
    return Sheet(memo, viewer) if memo else None


def _paragraphs(part: Part) -> list[tuple[str, float]]:
    paragraphs: list[tuple[str, float]] = []
    for line in part.lines:
        paragraphs.append((f"{line.lead} {line.point.text} {STRUCK.upper() * line.is_struck}", 1))
        paragraphs.append((f"“{line.quote}” {line.source.upper()} {line.fate}", 0.9))
    return paragraphs or [(part.empty, 1)]


def _short(text: str, characters: int) -> str:
    return Truncator(" ".join(text.replace("**", "").split())).chars(characters)
