"""Who judges and who writes when a fight is to "end with a verdict and a memo", and nobody was named."""

from collections.abc import Sequence
from dataclasses import replace

from accounts.models import User
from fights.setup.specs import FightSpec
from fights.setup.suggestions import dearness, neutral_referee
from fights.verdicts.panels import can_have_panel
from providers.catalogue.choices import Choice

JUDGES = 3
PRICE_RANGE = 5  # Times dearer or cheaper than the fighters. Price is all that is known of ability.
AMPLE_CONTEXT = 100_000


def with_memo_cast(owner: User, spec: FightSpec) -> FightSpec:
    if not spec.memo:
        return spec
    fighting = [each.model for each in spec.fighters if isinstance(each.model, Choice)]
    judges = spec.judge_model or (suggested_judges(owner, fighting) if can_have_panel(spec.rules) else [])
    return replace(spec, judge_model=judges, memo_model=spec.memo_model or suggested_writer(owner, fighting))


def suggested_judges(user: User, fighting: Sequence[Choice]) -> list[Choice]:
    """Models that do not fight come first. One that argues every side favours none, so it may sit."""
    judges = peers_of(user, fighting, JUDGES)
    has_room = len(judges) < JUDGES and _is_one_model(fighting)
    return (
        [*judges, fighting[0]]
        if has_room
        else judges or list({str(each): each for each in fighting}.values())[:JUDGES]
    )


def suggested_writer(user: User, fighting: Sequence[Choice]) -> Choice:
    """The model that was trusted with every side, or else one that took none."""
    peers = [] if _is_one_model(fighting) else peers_of(user, fighting, 1)
    return peers[0] if peers else max(fighting, key=dearness)


def peers_of(user: User, fighting: Sequence[Choice], count: int) -> list[Choice]:
    """Of the fighters' class, able to read all that they read, and from several makers if there are any."""
    prices = [dearness(each) for each in fighting]
    context = min(AMPLE_CONTEXT, *(each.facts.context_length or AMPLE_CONTEXT for each in fighting))

    def is_peer(model: Choice) -> bool:
        is_in_range = min(prices) / PRICE_RANGE <= dearness(model) <= max(prices) * PRICE_RANGE
        return is_in_range and (model.facts.context_length or context) >= context and not model.download_bytes

    peers: list[Choice] = []
    while len(peers) < count and (peer := neutral_referee(user, [*fighting, *peers], is_peer)):
        peers.append(peer)
    return peers


def _is_one_model(fighting: Sequence[Choice]) -> bool:
    return len(fighting) > 1 and len({each.model_id for each in fighting}) == 1
