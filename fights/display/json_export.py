from typing import Any

from fights.display.exhibits import quote_export
from fights.display.history import History
from fights.display.lineup import Member
from fights.display.memo.exports import memo_export
from fights.display.rounds import ShownCard, ShownMatch, ShownTurn
from fights.ledger.exports import ledger_export
from fights.models import Fight
from fights.verdicts.exports import verdict_export
from streams.exports import reply_export
from streams.figures import exact_dollars
from streams.models import Run
from streams.viewers import Viewer


def fight_export(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    history = History(fight, viewer)
    viewer = history.viewer
    run, rounds, referee = fight.run, history.rounds, history.referee
    turns = [turn for each in rounds for turn in sorted(each.turns, key=lambda turn: turn.fighter.seat)]
    return {
        "topic": fight.topic,
        "mode": fight.mode,
        "max_rounds": fight.max_rounds,
        "length": fight.length,
        "referee_model": referee and referee.model,
        "referee": referee and {"models": _models(referee), "dismissed": fight.referee.dismissed},
        "status": run.status,
        "stop_reason": run.reason if history.is_over else None,
        "pause_reason": run.reason if run.status == Run.Status.PAUSED and viewer.is_owner else None,
        "budget_usd": exact_dollars(run.budget_nanos),
        "branched_from": history.branched_from and history.branched_from.pk,
        "branched_at_round": fight.branched_at_round,
        "cost_usd": None if viewer.is_blind else exact_dollars(fight.spent_nanos),
        "blind": viewer.is_blind,
        "winner": fight.winner.name if fight.winner and history.is_judged else None,
        "self_judged": bool(history.self_judged),
        "fighters": [
            {
                "name": fighter.name,
                "model": member.model,
                "human": fighter.is_human,
                "position": fighter.position,
                "side": member.side,
                "persona": member.persona,
                "models": _models(member),
                "quotes": history.exhibits.counts[fighter.seat].export(),
                "spoke": member.has_spoken,
                "left_in_round": fighter.left_in_round,
            }
            for fighter, member in zip(history.fighters, history.lineup, strict=True)
        ],
        "exhibits": [each.export() for each in history.exhibits.listed],
        "verdict": history.verdict and verdict_export(history.verdict),
        "memo": history.memo and memo_export(history.memo),
        "ledger": history.book and ledger_export(history.book, viewer),
        "votes": None if viewer.is_blind else history.tally.counts,
        "turns": [_turn(each, viewer) for each in turns],
        "cards": [_card(card) for each in rounds for card in each.cards if card.card.has_outcome],
        "matches": [_match(each) for each in history.matches],
        "questions": [
            {"round": each.number, "text": asked.question.text, "answered": asked.is_answered}
            for each in rounds
            for asked in each.questions
        ],
    }


def _models(member: Member) -> list[dict[str, Any]]:
    return [
        {"model": each.model, "first_round": each.first_round, "last_round": each.last_round}
        for each in member.stints
        if each.first_round
    ]


def _turn(turn: ShownTurn, viewer: Viewer) -> dict[str, Any]:
    return {
        "round": turn.attempt.turn.round,
        "fighter": turn.fighter.name,
        "phase": turn.attempt.turn.phase,
        "model": turn.reply.model,
        "origin": turn.attempt.reply.origin,
        **reply_export(turn.attempt.reply, viewer),
        "quotes": [quote_export(each) for each in turn.quotes],
        "notes": turn.reply.remarks + turn.notes,
    }


def _card(shown: ShownCard) -> dict[str, Any]:
    card = shown.card
    names = [card.first.name, card.second.name]
    return {
        "round": card.round,
        "fighters": names,
        "model": shown.models[-1] if shown.models else None,
        "scores": dict(zip(names, card.scores, strict=True)) if card.scores else None,
        "reasons": dict(zip(names, card.reasons, strict=True)) if card.scores else None,
        "deciding": card.deciding,
        "winner": card.winner.name if card.winner else None,
        "unscored_because": card.unscored_because or None,
        "self_judged": shown.is_self_judged,
        "readings": [
            {"model": each.reply.model, "counted": each.is_counted}
            | reply_export(each.reading.reply, shown.viewer)
            for each in shown.readings
        ],
    }


def _match(shown: ShownMatch) -> dict[str, Any]:
    return {
        "stage": shown.stage,
        "fighters": [each.name for each in shown.fighters],
        "advances": shown.advances.name,
        "how": shown.match.how,
    }
