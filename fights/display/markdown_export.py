"""A fight as a Markdown document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fights.display.page import page_context
from fights.display.rounds import Round
from fights.ledger.exports import ledger_blocks
from fights.models import Fight
from providers.calling.context import quote
from providers.models import UsesModel
from streams.figures import dollars
from streams.models import Reply
from streams.viewers import Viewer

TITLE_LENGTH = 200


def fight_markdown(fight: Fight, viewer: Viewer) -> str:
    """Speeches are quoted, so that none can pose as a heading or as another speaker."""

    def model_of(row: UsesModel) -> str:
        return plain(viewer.model_name(row) or "")

    page = page_context(fight, replace(viewer, is_owner=False))
    is_short = len(fight.topic) <= TITLE_LENGTH
    blocks = [f"# {plain(fight.topic)}"] if is_short else ["# A fight", quote(fight.topic)]
    state = page["ending"] or fight.run.get_status_display()
    blocks.append(f"{fight.rules.name}. {state}. Cost: {dollars(fight.run.spent_nanos)}.")
    lineup = [
        f"- **{plain(each.name)}** ({model_of(each)}): {plain(each.position) or 'its own position'}"
        for each in page["fighters"]
    ]
    blocks.append(
        "\n".join(lineup + ([f"- **Referee** ({model_of(page['referee'])})"] if page["referee"] else []))
    )
    for each in page["rounds"]:
        blocks += _round_blocks(each)
    if fight.winner:
        blocks.append(f"**Winner: {plain(fight.winner.name)}**")
    elif (card := page.get("last_card")) and not card.scores:
        blocks.append(f"**No verdict:** {card.get_unscored_because_display()}.")
    blocks.append(page.get("self_judged", ""))
    blocks += ledger_blocks(fight, viewer, plain)
    return "\n\n".join(filter(None, blocks)) + "\n"


def plain(text: str) -> str:
    """On one line, and with no markup."""
    return re.sub(r"[\\`*_\[\]<>#|]", r"\\\g<0>", " ".join(text.split()))


def _round_blocks(shown: Round) -> Iterator[str]:
    if shown.turns or shown.questions:
        yield f"## Round {shown.number}"
    for question in shown.questions:
        yield f"### The owner asks\n\n{quote(question.text)}"
    for turn in shown.turns:
        reply = turn.attempt.reply
        against = f" v {plain(turn.opponent.name)}" if turn.opponent else ""
        status = "" if reply.status == Reply.Status.DONE else f" ({reply.status})"
        yield f"### {plain(turn.attempt.turn.fighter.name)}{against}{status}"
        yield quote(reply.text)
    for card in shown.cards:
        if card.card.has_outcome:
            yield "### The referee's card"
            yield "\n".join(
                f"- **{plain(fighter.name)}: {score:g}.** {plain(' '.join(reasons))}"
                for fighter, score, reasons in card.sides
            )
            yield from map(plain, [card.ruling, *card.caveats])
