from typing import Any

from django.db.models import Count, Max

from arena import ratings
from arena.chats import agent, versions
from arena.chats.assembly import question_prompt, with_image_data
from arena.chats.history import before_column, chat_so_far
from arena.comparisons import merging
from arena.comparisons import versions as column_versions
from arena.comparisons.merge_wording import fitted_wording
from arena.comparisons.turns import questions_of
from arena.models import Chat, Column, Comparison, Exchange, HeldFile
from notes.models import Note
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import commands
from streams.drivers import DONE, Driver, Outcome
from streams.models import Reply
from streams.reasons import Reason


class ChatDriver(Driver):
    """The view queues a chat's replies. Only the agent adds more: one after each round of tool calls."""

    kind = "chat"

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        extras: dict[str, Any]
        if reply.purpose == Reply.Purpose.ANSWER:
            exchange = Exchange.objects.select_related("question__chat").get(answer=reply)
            question = exchange.question
            extras = {"earlier": chat_so_far(question.chat, before=exchange.number)}
            if exchange.use_agent and model.tools is False:
                reply.notices.append("This model cannot use tools, so it answered without the agent.")
            elif exchange.use_agent:
                extras |= {"tools": agent.TOOLS, "steps": agent.transcript(exchange)}
        else:
            column = Column.objects.select_related("comparison__question__chat").get(versions__reply=reply)
            comparison = column.comparison
            question = column.merged_question or comparison.question
            extras = column.overrides | {"earlier": before_column(comparison, column)}
            if column.is_merge:
                prompts = [each.text for each in questions_of(comparison)]
                extras["merge_text"] = fitted_wording(
                    prompts, merging.threads_read_by(column), model, reply.notices
                )
        prompt = question_prompt(question, model, reply.notices, **extras)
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
        merging.set_analyses_apart(self.run)  # Of one that a lost worker left.
        column_versions.keep_the_better(self.run)
        # A pick may come while the models still write, and one of them may yet fail.
        ratings.refit_if_picked(
            self.run.owner_id, Comparison.objects.filter(columns__versions__reply__run=self.run)
        )
        # Or a reply whose calls will never be answered would look like a finished answer.
        if exchange := self._waiting_for_tools():
            answer = Reply.objects.filter(pk=exchange.answer_id)
            answer.update(status=Reply.Status.STOPPED, error=self.run.detail)
        versions.keep_the_better(self.run)

    def _waiting_for_tools(self) -> Exchange | None:
        answered = Exchange.objects.filter(
            use_agent=True, answer__run=self.run, answer__status=Reply.Status.DONE
        )
        exchange = answered.select_related("answer", "chat__owner").first()
        return exchange if exchange and exchange.answer.tool_calls else None
