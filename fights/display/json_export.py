from typing import Any

from fights.ledger.exports import ledger_export
from fights.models import Card, Fight
from fights.public.votes import tally
from fights.record.queries import attempts_of, cards_of
from providers.models import UsesModel
from streams.exports import reply_export
from streams.figures import exact_dollars
from streams.models import Run


def fight_export(fight: Fight, *, for_owner: bool) -> dict[str, Any]:
    def model_of(row: UsesModel) -> str:
        return row.model if for_owner else row.public_model

    run = fight.run
    return {
        "topic": fight.topic,
        "mode": fight.mode,
        "max_rounds": fight.max_rounds,
        "referee_model": model_of(fight.referee) if fight.rules.has_referee else None,
        "status": run.status,
        "stop_reason": run.reason if run.status == Run.Status.FINISHED else None,
        "pause_reason": run.reason if run.status == Run.Status.PAUSED and for_owner else None,
        "budget_usd": exact_dollars(run.budget_nanos),
        "cost_usd": exact_dollars(run.spent_nanos),
        "winner": fight.winner.name if fight.winner else None,
        "fighters": [
            {"name": each.name, "model": model_of(each), "position": each.position, "persona": each.persona}
            for each in fight.fighters.all()
        ],
        "ledger": ledger_export(fight, for_owner=for_owner),
        "votes": tally(fight).counts,
        "turns": [
            {"round": each.turn.round, "fighter": each.turn.fighter.name, "model": model_of(each.reply)}
            | reply_export(each.reply, for_owner=for_owner)
            for each in attempts_of(fight)
        ],
        "cards": [_card_export(card) for card in cards_of(fight).filter(settled=True)],
        "questions": [{"round": each.round, "text": each.text} for each in fight.questions.all()],
    }


def _card_export(card: Card) -> dict[str, Any]:
    names = [card.first.name, card.second.name]
    return {
        "round": card.round,
        "scores": dict(zip(names, card.scores, strict=True)) if card.scores else None,
        "reasons": dict(zip(names, card.reasons, strict=True)) if card.scores else None,
        "deciding": card.deciding,
        "winner": card.winner.name if card.winner else None,
    }
