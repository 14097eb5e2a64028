"""The model that a one-click merge uses, and what a merge will probably cost."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from uuid import UUID

from arena.chats.assembly import question_prompt, turn_of
from arena.chats.attachments import Sendable
from arena.chats.history import before_column
from arena.chats.prompts import chat_prompt
from arena.comparisons.merge_wording import ANALYSIS_TOKENS, fitted_wording
from arena.comparisons.merging import chosen_threads, open_comparison
from arena.comparisons.turns import Entry, questions_of
from arena.models import Chat, Comparison
from arena.promptsets.estimate import USUAL_REASONING_TOKENS
from common.refusals import Invalid, Refusal
from providers.calling.tokens import likely_prompt_tokens, likely_tokens
from providers.catalogue import choices
from providers.catalogue.choices import Choice, ModelUnavailable
from providers.events import Usage
from streams.drivers import Unsendable
from streams.figures import dollars


@dataclass(frozen=True)
class MergeOffer:
    model: Choice
    likely_nanos: int | None

    @property
    def price(self) -> str:
        if self.likely_nanos is None:
            return "price unknown"
        return f"about {dollars(self.likely_nanos)}" if self.likely_nanos else "free"


def offer_of(comparison: Comparison, model: Choice, threads: Sequence[Sequence[Entry]]) -> MergeOffer:
    """It goes by the texts alone, since a column's own figures are hidden while it is blind.

    Raises Unsendable if this model cannot read them.
    """
    *earlier, last = questions = questions_of(comparison)
    replies = [[entry.reply for entry in thread] for thread in threads]
    # Masking the models' names is slow, and hardly changes the length.
    text = fitted_wording([each.text for each in questions], replies, model.facts, [], attrgetter("text"))
    prompt = question_prompt(last, model.facts, [], merge_text=text, earlier=before_column(comparison))
    sendable = Sendable(last.chat, earlier)
    attached = [chat_prompt(replace(turn_of(each, sendable), text=""), model.facts)[0] for each in earlier]
    written = max(likely_tokens(thread[-1].text) for thread in replies) + ANALYSIS_TOKENS
    written += USUAL_REASONING_TOKENS if model.facts.reasoning else 0
    usage = Usage(sum(map(likely_prompt_tokens, [prompt, *attached])), min(written, prompt.max_tokens))
    return MergeOffer(model, model.facts.price.cost(usage) if model.facts.price else None)


def checked_offer(chat: Chat, model: Choice, column_ids: Collection[UUID]) -> MergeOffer:
    """Refuses a merge of these columns that could not be made."""
    comparison = open_comparison(chat)
    try:
        return offer_of(comparison, model, chosen_threads(comparison, column_ids))
    except Unsendable as reason:
        raise Invalid("cannot_merge", str(reason), field="model") from None


def usual_offer(chat: Chat, comparison: Comparison) -> MergeOffer | None:
    """For all the columns that have text. None if they cannot be merged now, or no usual model can."""
    with suppress(Refusal):
        threads = chosen_threads(comparison)
        for written in _usual_models(chat, comparison, threads):
            with suppress(ModelUnavailable, Unsendable):
                return offer_of(comparison, choices.resolve(chat.owner, written), threads)
    return None


def _usual_models(chat: Chat, comparison: Comparison, threads: Sequence[Sequence[Entry]]) -> list[str]:
    """The chat's own, unless its column has just failed or been cut.

    A blind page cannot name another, and the choice must then not reveal which column failed.
    """
    if comparison.is_concealed:
        return [chat.model]
    whole = [thread[-1].reply.model for thread in threads if thread[-1].reply.is_whole]
    has_failed = chat.model not in whole and chat.model in (each.model for each in chat.contenders.all())
    return list(dict.fromkeys([*whole, chat.model] if has_failed else [chat.model, *whole]))
