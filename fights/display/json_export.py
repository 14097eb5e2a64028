from typing import Any

from fights.ledger.exports import ledger_export
from fights.models import Card, Fight
from fights.public.votes import tally
from fights.record.queries import attempts_of, cards_of
from fights.record.self_judging import self_judged_cards
from streams.exports import reply_export
from streams.figures import exact_dollars
from streams.models import Run
from streams.viewers import Viewer


def fight_export(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    run, self_judged = fight.run, self_judged_cards([fight])
    return {
        "topic": fight.topic,
        "mode": fight.mode,
        "max_rounds": fight.max_rounds,
        "referee_model": viewer.model_name(fight.referee) if fight.rules.has_referee else None,
        "status": run.status,
        "stop_reason": run.reason if run.status == Run.Status.FINISHED else None,
        "pause_reason": run.reason if run.status == Run.Status.PAUSED and viewer.is_owner else None,
        "budget_usd": exact_dollars(run.budget_nanos),
        "cost_usd": exact_dollars(run.spent_nanos),
        "winner": fight.winner.name if fight.winner else None,
        "self_judged": any(card.deciding for card in self_judged),
        "fighters": [
            {
                "name": each.name,
                "model": viewer.model_name(each),
                "position": each.position,
                "persona": each.persona,
            }
            for each in fight.fighters.all()
        ],
        "ledger": ledger_export(fight, viewer),
        "votes": tally(fight).counts,
        "turns": [
            {
                "round": each.turn.round,
                "fighter": each.turn.fighter.name,
                "model": viewer.model_name(each.reply),
            }
            | reply_export(each.reply, viewer)
            for each in attempts_of(fight)
        ],
        "cards": [_card_export(card, card in self_judged) for card in cards_of(fight) if card.has_outcome],
        "questions": [{"round": each.round, "text": each.text} for each in fight.questions.all()],
    }


def _card_export(card: Card, is_self_judged: bool) -> dict[str, Any]:
    names = [card.first.name, card.second.name]
    return {
        "round": card.round,
        "scores": dict(zip(names, card.scores, strict=True)) if card.scores else None,
        "reasons": dict(zip(names, card.reasons, strict=True)) if card.scores else None,
        "deciding": card.deciding,
        "winner": card.winner.name if card.winner else None,
        "unscored_because": card.unscored_because or None,
        "self_judged": is_self_judged,
    }
