from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Prefetch

from arena import ratings
from arena.chats import agent, versions
from arena.chats.assembly import question_prompt, with_image_data
from arena.chats.history import before_column, chat_so_far
from arena.comparisons import merging, samples
from arena.comparisons import versions as column_versions
from arena.comparisons.merge_wording import fitted_wording
from arena.comparisons.turns import questions_of
from arena.models import Chat, ColumnVersion, Comparison, Exchange, HeldFile
from notes.models import Note
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import commands
from streams.drivers import DONE, Driver, Outcome
from streams.models import Reply, Run
from streams.reasons import Reason


class ChatDriver(Driver):
    """The view queues a chat's replies. Only the agent adds more: one after each round of tool calls."""

    kind = "chat"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.out_of_sight: set[UUID] = set()  # Samples that are not on show.
        self.versions: dict[UUID, ColumnVersion] = {}  # By reply.

    def due(self, queued: list[Reply]) -> list[Reply]:
        due = samples.due(self.run, queued) if queued else queued
        self.is_holding_back = len(due) < len(queued)
        return due

    def is_followed(self, reply: Reply) -> bool:
        return reply.pk not in self.out_of_sight

    def read_ahead(self, replies: list[Reply]) -> None:
        of_columns = [reply for reply in replies if reply.purpose != Reply.Purpose.ANSWER]
        comparisons = Prefetch("column__comparison", Comparison.objects.select_related("question__chat"))
        found = ColumnVersion.objects.filter(reply__in=of_columns).select_related("column")
        self.versions = {each.reply_id: each for each in found.prefetch_related(comparisons)}

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        extras: dict[str, Any]
        version = None
        if reply.purpose == Reply.Purpose.ANSWER:
            exchange = Exchange.objects.select_related("question__chat").get(answer=reply)
            question = exchange.question
            extras = {"earlier": chat_so_far(question.chat, before=exchange.number)}
            if exchange.use_agent and model.tools is False:
                reply.notices.append("This model cannot use tools, so it answered without the agent.")
            elif exchange.use_agent:
                extras |= {"tools": agent.TOOLS, "steps": agent.transcript(exchange)}
        else:
            version = self.versions.pop(reply.pk)
            column, comparison = version.column, version.column.comparison
            if version.sample and column.reply_id != reply.pk:
                self.out_of_sight.add(reply.pk)
            question = column.merged_question or comparison.question
            extras = column.overrides | {"earlier": before_column(comparison, column)}
            if column.is_merge:
                prompts = [each.text for each in questions_of(comparison)]
                extras["merge_text"] = fitted_wording(
                    prompts, merging.threads_read_by(column), model, reply.notices
                )
        prompt = question_prompt(question, model, reply.notices, **extras)
        if version:
            prompt = samples.with_output_settings(prompt, version.column.own_settings, version.sample)
        return with_image_data(prompt, question, reply.notices)

    def sources_version(self) -> object:
        """A note may be deleted, a file taken out, or the Notes switch turned off, while a reply waits."""
        notes = Note.objects.filter(owner=self.run.owner_id).aggregate(Count("pk"), Max("updated_at"))
        files = HeldFile.objects.filter(chat__room=self.run.room_id).aggregate(Count("pk"), Max("pk"))
        return notes, files, Chat.objects.filter(room=self.run.room_id, use_notes=True).exists()

    def advance(self) -> Outcome | None:
        exchange = self._waiting_for_tools()
        if exchange is None:
            return DONE
        if exchange.steps.count() >= agent.MAX_STEPS:
            return Outcome(Reason.STEPS, f"The agent reached its limit of {agent.MAX_STEPS} steps.")
        agent.take_step(exchange)
        exchange.answer = commands.queue_reply(self.run, exchange.answer, Reply.Purpose.ANSWER)
        exchange.save(update_fields=["answer"])
        return None

    def on_replies_saved(self) -> None:
        merging.set_analyses_apart(self.run)

    def on_halt(self) -> None:
        purposes = set(self.run.replies.values_list("purpose", flat=True))
        if Reply.Purpose.MERGE in purposes:
            merging.set_analyses_apart(self.run)  # Of one that a lost worker left.
        if purposes - {Reply.Purpose.ANSWER}:
            self._settle_columns()
        if Reply.Purpose.ANSWER in purposes:
            self._settle_exchange()

    def _settle_columns(self) -> None:
        column_versions.keep_the_better(self.run)
        samples.show_whole_ones(self.run)
        # A pick may come while the models still write, and one of them may yet fail.
        ratings.refit_if_picked(
            self.run.owner_id, Comparison.objects.filter(columns__versions__reply__run=self.run)
        )

    def _settle_exchange(self) -> None:
        # Or a reply whose calls will never be answered would look like a finished answer.
        if exchange := self._waiting_for_tools():
            answer = Reply.objects.filter(pk=exchange.answer_id)
            answer.update(status=Reply.Status.STOPPED, error=self.run.detail)
        versions.keep_the_better(self.run)

    def _waiting_for_tools(self) -> Exchange | None:
        answered = Exchange.objects.filter(
            use_agent=True, answer__run=self.run, answer__status=Reply.Status.DONE
        )
        exchange = answered.first()
        return exchange if exchange and exchange.answer.tool_calls else None
