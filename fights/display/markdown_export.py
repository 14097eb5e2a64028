"""A fight as a Markdown document."""

import re
from collections.abc import Iterable, Iterator

from fights.display.history import History
from fights.display.lineup import Member
from fights.display.memo.exports import memo_blocks
from fights.display.memo.sheet import Sheet
from fights.display.rounds import Round, ShownCard
from fights.ledger.exports import ledger_blocks
from fights.models import Fight
from fights.verdicts.exports import verdict_blocks
from providers.calling.context import quote
from streams.figures import dollars
from streams.viewers import Viewer

TITLE_LENGTH = 200
WITHHELD = "It is blind: the models, scores and votes are left out until you vote."


def fight_markdown(fight: Fight, viewer: Viewer) -> str:
    """Speeches are quoted, so that none can pose as a heading or as another speaker."""
    return "\n\n".join(filter(None, _blocks(History(fight, viewer)))) + "\n"


def memo_markdown(sheet: Sheet, site: str | None) -> str:
    return "\n\n".join(filter(None, memo_blocks(sheet, plain, site=site))) + "\n"


def plain(text: str) -> str:
    """On one line, and with no markup."""
    return re.sub(r"[\\`*_\[\]<>#|]", r"\\\g<0>", " ".join(text.split()))


def _blocks(history: History) -> Iterator[str]:
    fight = history.fight
    is_short = len(fight.topic) <= TITLE_LENGTH
    yield from [f"# {plain(fight.topic)}"] if is_short else ["# A fight", quote(fight.topic)]
    state = history.ending or fight.run.get_status_display()
    cost = f"Cost: {dollars(fight.spent_nanos)}."
    yield f"{fight.rules.name}. {state}. {WITHHELD if history.viewer.is_blind else cost}"
    if fight.branched_at_round:
        yield f"Branched from another fight after round {fight.branched_at_round}."
    yield "\n".join(_lineup(history))
    if history.exhibits:
        yield "\n".join(f"- {plain(each.title)}. {each.extent}".strip() for each in history.exhibits.listed)
    for each in history.rounds:
        yield from _round_blocks(each)
    if result := history.result:
        yield f"**Winner: {plain(result.winner.name)}**" if result.winner else f"**{result.instead}**"
        yield result.explanation
    yield history.self_judged
    if history.exhibits:
        yield "## Quotes"
        yield "\n".join(
            f"- **{plain(each.name)}:** {history.exhibits.counts[each.seat]}" for each in history.fighters
        )
        yield history.exhibits.caveat
    if history.tally.total:
        counts = [f"{plain(name)} {count}" for name, count in history.tally.counts.items() if count]
        yield f"Votes for who argued better: {', '.join(counts)}."
    if history.verdict:
        yield from verdict_blocks(history.verdict, plain)
    if history.memo:
        yield from memo_blocks(history.memo, plain, level=2)
    if history.book:
        yield from ledger_blocks(history.book, history.viewer, plain)


def _lineup(history: History) -> Iterator[str]:
    def lines(name: str, member: Member, position: str = "") -> Iterator[str]:
        yield f"- **{plain(name)}**{_credit([member.models])}{position}"
        if member.row.is_human:
            yield "  - Human."
        if member.mark:
            yield f"  - {member.mark}."

    for fighter, member in zip(history.fighters, history.lineup, strict=True):
        yield from lines(fighter.name, member, f": {plain(member.side) or 'its own position'}")
        if member.persona:
            yield f"  - Persona: {plain(member.persona)}"
    if history.referee:
        yield from lines("Referee", history.referee)


def _round_blocks(shown: Round) -> Iterator[str]:
    if shown.is_fought:
        yield f"## Round {shown.number}"
    for asked in shown.questions:
        yield f"{'###' if shown.is_fought else '##'} The owner asks"
        yield quote(asked.question.text)
        yield _aside([asked.note])
    for turn in shown.turns:
        against = f" v {plain(turn.opponent.name)}" if turn.opponent else ""
        yield f"### {plain(turn.fighter.name)}{_credit([turn.reply.model])}{against}"
        yield turn.reply.text.strip() and quote(turn.reply.text)
        yield "\n".join(f"- **{plain(each.finding)}:** “{plain(each.text)}”" for each in turn.quotes)
        yield _aside(turn.reply.remarks + turn.notes)
    for card in shown.cards:
        yield from _card_blocks(card)
    for event in shown.events:
        yield _aside([event])


def _card_blocks(shown: ShownCard) -> Iterator[str]:
    card = shown.card
    yield f"### {shown.title}{_credit(shown.models)}: {plain(card.first.name)} v {plain(card.second.name)}"
    yield "\n".join(
        f"- **{plain(fighter.name)}: {score:g}.** {plain(' '.join(reasons))}"
        for fighter, score, reasons in shown.sides
    )
    yield from map(plain, [shown.ruling, *shown.caveats])
    for each in shown.readings:
        if notes := [*each.reply.remarks, *filter(None, [each.fault]), *each.notes]:
            yield _aside([f"A reading by {each.reply.model or 'the referee'}:", *notes])


def _credit(models: Iterable[str | None]) -> str:
    names = ", ".join(filter(None, models))
    return names and f" ({plain(names)})"


def _aside(sentences: Iterable[str]) -> str:
    text = plain(" ".join(sentences))
    return text and f"*{text}*"
