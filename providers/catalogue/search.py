"""What the picker offers for what has been typed."""

from dataclasses import dataclass

from accounts.models import User
from providers.catalogue import choices
from providers.catalogue.choices import Choice
from providers.catalogue.suggestions import recent_choices

MAX_OPTIONS = 50
MAX_WORDS = 10


@dataclass(frozen=True)
class Options:
    recent: list[Choice]
    others: list[Choice]
    left_out: int
    unlisted: Choice | None  # What was typed, if it names a model on a connection and nothing matches.


def options(user: User, query: str) -> Options:
    recent = matching(recent_choices(user), query)
    shown = set(map(str, recent))
    others = [choice for choice in matching(choices.choices(user), query) if str(choice) not in shown]
    if query.strip():
        # The shorter of two names that match is the nearer: gpt-4o before gpt-4o-2024-05-13.
        others.sort(key=lambda choice: len(choice.model_id))
    unlisted = None if recent or others else choices.resolve_or_none(user, query)
    return Options(recent, others[:MAX_OPTIONS], max(len(others) - MAX_OPTIONS, 0), unlisted)


def matching(models: list[Choice], query: str) -> list[Choice]:
    words = query.lower().split()[:MAX_WORDS]
    return [choice for choice in models if _matches(choice, words)]


def _matches(choice: Choice, words: list[str]) -> bool:
    facts, name = choice.facts, f"{choice} {choice.vendor}".lower()
    pills = {
        "vision": facts.vision,
        "tools": facts.tools,
        "reasoning": facts.reasoning,
        "free": facts.price and facts.price.is_free,
    }
    return all(word in name or pills.get(word) for word in words)
