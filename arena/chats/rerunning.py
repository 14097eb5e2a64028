"""Runs a comparison again, with whatever was changed. The run before it stays as it was."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Max

from arena.chats import conversation, held_files
from arena.chats.attachments import Sendable
from arena.comparisons import comparing, threads
from arena.comparisons.distinctions import change_between
from arena.comparisons.specs import ColumnSpec, RerunSpec
from arena.comparisons.turns import questions_of
from arena.locks import changing
from arena.models import Chat, Column, Comparison, Question
from common.refusals import Conflict, Invalid
from common.versions import require_version, version_of
from files.models import File
from providers.catalogue.choices import choice_for
from providers.models import UsesModel

OWN_THREAD = "Each thread stays with its model. To compare others, press Models and start new threads."


@dataclass
class Original:
    """What a comparison is run again with, unless it is changed."""

    comparison: Comparison

    @cached_property
    def columns(self) -> list[Column]:
        return list(self.comparison.columns.filter(merged_question=None).select_related("reply"))

    @cached_property
    def has_turns(self) -> bool:
        return self.comparison.past_turns.exists()

    @property
    def is_hidden(self) -> bool:
        """Its models may not be shown, and so cannot be changed."""
        return self.comparison.is_concealed or (self._follows_chat and self._is_blind_anew)

    @property
    def _is_blind_anew(self) -> bool:
        chat = self.comparison.chat
        return chat.blind and chat.line_up != self.comparison.line_up

    @property
    def _follows_chat(self) -> bool:
        """The line-up may have been changed since the prompt was sent."""
        return self.comparison.is_open and not self.has_turns

    @cached_property
    def line_up(self) -> list[tuple[UsesModel, dict[str, Any]]]:
        """Each column's model and settings."""
        if self._follows_chat:
            return [(each, each.own_settings) for each in self.comparison.chat.contenders.all()]
        return [(each.reply, each.own_settings) for each in self.columns]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For the form."""
        return [{"model": row.model} | settings for row, settings in self.line_up]

    def specs(self) -> list[ColumnSpec]:
        """On their own connections, since nobody sees where a name leads now. Raises ModelUnavailable."""
        owner_id = self.comparison.chat.owner_id
        return [ColumnSpec.of(choice_for(row, owner_id), settings) for row, settings in self.line_up]

    @property
    def blind(self) -> bool:
        if self.has_turns:  # Their letters stay, so names that are known stay known.
            return self.comparison.is_concealed
        return (self.comparison.chat if self._follows_chat else self.comparison).blind

    @property
    def threads(self) -> bool:
        return self.has_turns or (self.comparison.chat if self._follows_chat else self.comparison).threads

    @property
    def shared(self) -> Chat | Question:
        """Has the settings of all columns: the chat's, if they were changed with this run on the page."""
        comparison, chat = self.comparison, self.comparison.chat
        is_changed = comparison.is_open and comparison.chat_settings != version_of(chat.overrides)
        return chat if is_changed else comparison.question

    @property
    def version(self) -> str:
        """Of what running it again would replace."""
        return version_of(self.comparison.chat.overrides, self.comparison.chat.line_up)

    @cached_property
    def files(self) -> list[File]:
        """Those that went with it, unless taken out since. One that the chat gained later stays behind."""
        went = {each["id"] for each in self.comparison.question.excerpts}
        return [file for file in held_files.sent_in(self.comparison.chat) if str(file.pk) in went]

    @property
    def samples(self) -> int:
        return max(1, self.columns[0].versions.filter(past_turn=None, sample__isnull=False).count())

    @cached_property
    def earlier_exchanges(self) -> int:
        """What the chat gained later may be one column's words, which the others must not see."""
        if self.comparison.earlier_exchanges is not None:
            return self.comparison.earlier_exchanges
        return _exchanges_before(self.comparison)


def run_again(source: Comparison, spec: RerunSpec, opened: str = "") -> Comparison:
    """Its images, files, notes and passages go again. Whatever still streams in the arena is stopped."""
    chat = source.chat
    with changing(chat):
        source.refresh_from_db()
        source.chat = chat
        original, asked = Original(source), source.question
        require_version(opened, original.version, "A setting of this chat", chat.get_absolute_url())
        if original.has_turns:
            _require_same_models(original, spec.arena.columns)
        settings = original.shared.overrides | {"system_prompt": spec.system_prompt}
        hides_order = original.is_hidden
        _take_settings(chat, original, settings)
        chat.blind = original.blind if original.has_turns else spec.arena.blind
        chat.threads = original.has_turns or spec.arena.threads
        contenders = comparing.line_up(chat, spec.arena.line_up, hides_order=hides_order)
        sendable = Sendable(chat, [asked])
        files = [file for file in original.files if str(file.pk) in asked.file_ids]
        images = list(asked.images.defer("data"))
        question = conversation.ask(
            chat,
            spec.prompt,
            images,
            sendable.notes(asked),
            sendable.passages(asked),
            files,
            settings=settings,
            held=original.files,
        )
        comparing.close_comparison(chat)
        comparison = comparing.begin(
            chat, question, contenders, spec.samples, keeps_letters=original.has_turns
        )
        if original.has_turns:
            threads.take_over(source, comparison)
        comparison.check_kind, comparison.check_text = spec.check.kind, spec.check.text
        comparison.earlier_exchanges = original.earlier_exchanges if chat.threads else None
        comparison.change = change_between(source, comparison, is_rerun=True)
        comparison.save()
    return comparison


def go_back_to(comparison: Comparison) -> None:
    """Put an earlier run on the page again, to pick from or go on with. Nothing is sent."""
    chat = comparison.chat
    with changing(chat):
        comparison.refresh_from_db()
        comparison.chat = chat
        if comparison.is_open:
            return
        if has_gone_past(comparison):
            raise Conflict("chat_moved_on", "The chat has gone on since this run. You can run it again.")
        original = Original(comparison)
        _take_settings(chat, original, comparison.question.overrides)
        chat.blind, chat.threads = comparison.blind, comparison.threads
        comparing.line_up(chat, original.line_up, hides_order=comparison.is_concealed)
        comparing.close_comparison(chat)
        comparison.is_open, comparison.line_up = True, chat.line_up
        comparison.chat_settings = version_of(chat.overrides)
        comparison.save()


def has_gone_past(comparison: Comparison) -> bool:
    """Whether its chat has had an exchange since, a promoted column of its own included."""
    return comparison.chat.exchanges.filter(number__gt=_exchanges_before(comparison)).exists()


def _exchanges_before(comparison: Comparison) -> int:
    if comparison.exchange_count is not None:
        return comparison.exchange_count
    before = comparison.chat.exchanges.filter(question__lt=questions_of(comparison)[0].pk)
    return before.aggregate(last=Max("number"))["last"] or 0


def _take_settings(chat: Chat, original: Original, settings: dict[str, Any]) -> None:
    """The chat's next prompts get them too, unless it would lose settings that no run near by has."""
    replaceable = [original.shared.overrides]
    if (shown := chat.comparisons.filter(is_open=True).first()) and not has_gone_past(original.comparison):
        replaceable.append(shown.question.overrides)
    if chat.overrides in replaceable:
        chat.temperature, chat.effort = settings.get("temperature"), settings.get("effort", "")
        chat.system_prompt = settings.get("system_prompt", "")


def _require_same_models(original: Original, columns: Sequence[ColumnSpec]) -> None:
    if [str(each.model) for each in columns] != [each.reply.model for each in original.columns]:
        raise Invalid("thread_keeps_model", OWN_THREAD, field="columns")
