from collections.abc import Callable, Iterator
from typing import Any

from fights.verdicts.verdict import CAVEAT, PanelVerdict, ShownJudge
from streams.exports import reply_export
from streams.figures import dollars, exact_dollars


def verdict_export(verdict: PanelVerdict) -> dict[str, Any]:
    return {
        "note": CAVEAT,
        "status": verdict.run.status,
        "winner": verdict.winner and verdict.winner.name,
        "agreement": verdict.agreement,
        "criteria": verdict.panel.criteria,
        "rounds_read": verdict.panel.last_round,
        "partial": verdict.is_partial,
        "cost_usd": exact_dollars(verdict.cost_nanos),
        "judges": [_judge(each) for each in verdict.judges],
    }


def _judge(judge: ShownJudge) -> dict[str, Any]:
    marks = judge.marks
    return {
        "model": judge.model,
        "winner": judge.winner and judge.winner.name,
        "vote": "failed" if judge.has_failed else judge.stand,
        "explanation": judge.explanation or None,
        "scores": {each.fighter.name: each.score for each in marks} or None,
        "reasons": {each.fighter.name: each.reasons for each in marks} or None,
        "same_model_as": [each.name for each in judge.same_model_as],
        "same_maker_as": [each.name for each in judge.same_maker_as],
        "shortened": judge.was_shortened,
        "readings": [
            {"reversed": each.swapped} | reply_export(each.reply, judge.verdict.viewer)
            for each in judge.readings
        ],
    }


def verdict_blocks(verdict: PanelVerdict, plain: Callable[[str], str]) -> Iterator[str]:
    yield "## The panel's verdict"
    yield f"**{plain(verdict.headline)}.** {plain(' '.join([verdict.summary, *verdict.notes]))}"
    yield f"{CAVEAT} Cost: {dollars(verdict.cost_nanos)}."
    if verdict.panel.criteria:
        yield f"The owner's criteria: {plain(verdict.panel.criteria)}"
    for judge in verdict.judges:
        yield f"### {plain(judge.model or 'A judge')}: {plain(judge.vote)}"
        yield plain(" ".join([judge.explanation, *judge.caveats]))
        yield "\n".join(
            f"- **{plain(each.fighter.name)}: {each.score:g}.** {plain(' '.join(each.reasons))}"
            for each in judge.marks
        )
