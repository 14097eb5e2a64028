"""Each fighter's side, in words for the fighters and the referee."""

from collections.abc import Sequence
from dataclasses import dataclass

from fights.models import Fighter

SHORT = 300  # Characters. A topic or position up to this long is repeated in every turn.


@dataclass(frozen=True)
class Stance:
    summary: str  # For everyone else.
    belief: str  # For the fighter, in the briefing.
    reminder: str  # For the fighter, in every turn.
    # Ends every turn's orders, because small models follow what they read last.
    goal: str = "why your position is right"


def stances(topic: str, company: Sequence[Fighter]) -> dict[int, Stance]:
    positions = [fighter.position for fighter in company]
    if positions == ["", ""]:
        positions = ["For", "Against"]  # Two who meet in a bracket with no positions would only agree.
    return {each.seat: _stance(topic, position) for each, position in zip(company, positions, strict=True)}


def _stance(topic: str, position: str) -> Stance:
    side = position.casefold().rstrip(".")
    if side in ("for", "against"):
        belief, goal = _side_in_words(topic, agrees=side == "for")
        return Stance(f"{side.capitalize()} the motion.", belief, belief, goal)
    if not position:
        belief = "Choose a definite position of your own, and state it when you first speak."
        return Stance("Of their own choosing.", belief, "Hold a definite position of your own on the motion.")
    belief = f"Your position: {position}" + ("." if position[-1].isalnum() else "")
    if len(position) > SHORT:
        return Stance(position, belief, "Hold the position that you were given.")
    return Stance(position, belief, belief, f'why "{position.rstrip(".")}" is the right position')


def _side_in_words(topic: str, *, agrees: bool) -> tuple[str, str]:
    """A belief and a goal. A bare "Against" leaves a small model to work them out, and it seldom does."""
    if len(topic) > SHORT or "\n" in topic:
        side, verdict = ("for", "right") if agrees else ("against", "wrong")
        return f"You are {side} the motion.", f"why the motion is {verdict}"
    if topic.endswith(("?", "？", "؟")):
        answer, option = ("yes", "first") if agrees else ("no", "second")
        if " or " in topic:
            return f'To "{topic}" you answer with the {option} choice.', "why that choice is right"
        return f'Your answer to "{topic}" is {answer}.', f"why the answer is {answer}"
    claim = topic.rstrip(".!")
    if claim.partition(" ")[0].istitle() and not claim.startswith("I "):
        claim = claim[0].lower() + claim[1:]
    if agrees:
        return f"You are convinced that {claim}.", f"why {claim}"
    return f"You reject the idea that {claim}, and believe the opposite.", f"why it is false that {claim}"
