"""What a prompt will cost in the arena, before it is sent."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.db.models import Avg

from arena.chats import attachments, held_files
from arena.chats.assembly import turn_of
from arena.chats.attachments import Sendable
from arena.chats.history import chat_so_far
from arena.chats.prompts import QuotedFile, Turn, chat_prompt, room_for_files
from arena.chats.rerunning import Original
from arena.chats.specs import MessageSpec
from arena.comparisons import threads
from arena.comparisons.samples import with_output_settings
from arena.comparisons.specs import ColumnSpec, RerunSpec
from arena.comparisons.turns import earlier_answers
from arena.models import Chat, Column, Exchange, Profile
from arena.promptsets.estimate import USUAL_ANSWER_TOKENS, USUAL_REASONING_TOKENS
from files import store
from files.excerpts import excerpts_for
from files.models import File
from files.quoting import quoted
from providers.catalogue.choices import Choice, choice_for
from providers.prompts import Image
from streams.figures import dollars, dollars_at_least
from streams.limits import MAX_BUDGET_NANOS
from streams.models import Reply
from streams.money.forecast import PlannedCall


@dataclass
class Price:
    calls: int
    likely_nanos: int = 0
    worst_nanos: int = 0
    unpriced: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.worst_nanos:
            return "price unknown" if self.unpriced else "free"
        likely = f"about {dollars(self.likely_nanos)}"
        if self.likely_nanos > MAX_BUDGET_NANOS:
            return f"{likely}, but a run stops at {dollars(MAX_BUDGET_NANOS)}"
        return f"{likely}, at most {dollars_at_least(min(self.worst_nanos, MAX_BUDGET_NANOS))}"


def price_of_send(chat: Chat, message: MessageSpec, images: int) -> Price:
    """The images are counted, since the page has not sent them yet."""
    owner = chat.owner
    columns = [ColumnSpec.of(choice_for(each, owner.pk), each.own_settings) for each in chat.contenders.all()]
    passages = attachments.passages_for(chat, replace(message, review=None))
    turn = Turn(
        message.prompt, attachments.whole_notes(owner, message.notes), passages, (Image("", b""),) * images
    )
    earlier = chat_so_far(chat) if chat.threads else []
    shown = chat.comparisons.filter(is_open=True).first()
    if shown and chat.threads and threads.can_go_on(shown, chat):
        lettered = shown.columns.filter(merged_question=None).select_related("reply")
        latest = [Exchange(question=shown.question, answer=each.reply) for each in lettered]
        earlier += _longest([[*_thread(each), last] for each, last in zip(lettered, latest, strict=True)])
    files = list(dict.fromkeys([*held_files.sent_in(chat), *store.owned(owner, message.stored)]))
    return _price(chat, turn, columns, message.samples, chat.system_prompt, earlier, files)


def price_of_rerun(original: Original, spec: RerunSpec) -> Price:
    chat, asked = original.comparison.chat, original.comparison.question
    sendable = Sendable(chat, [asked])
    turn = replace(turn_of(asked, sendable, passages=sendable.passages(asked)), text=spec.prompt)
    earlier = []
    if spec.arena.threads:
        earlier = chat_so_far(chat, original.earlier_exchanges + 1)
        earlier += _longest([_thread(each) for each in original.columns])
    return _price(chat, turn, spec.arena.columns, spec.samples, spec.system_prompt, earlier, original.files)


def _thread(column: Column) -> list[Exchange]:
    return [Exchange(question=asked, answer=answer) for asked, answer in earlier_answers(column)]


def _longest(each_columns: list[list[Exchange]]) -> list[Exchange]:
    """It stands for them all, so that a price tells nothing of which blind column is the expensive one."""
    return max(each_columns, key=lambda thread: sum(len(each.answer.text) for each in thread))


def _price(
    chat: Chat,
    turn: Turn,
    columns: Sequence[ColumnSpec],
    samples: int,
    system_prompt: str,
    earlier: list[Exchange],
    files: list[File],
) -> Price:
    memory, sendable = Profile.of(chat.owner).memory, Sendable(chat, [each.question for each in earlier])
    history = [turn_of(each.question, sendable, answer=each.answer.text) for each in earlier]
    rooms = (
        room_for_files(
            turn,
            each.model.facts,
            (each.system_prompt or system_prompt) + memory,
            history[-1:],
            chat.max_tokens,
            has_tools=False,
        )
        for each in columns
    )
    excerpts = excerpts_for(files, turn.text, min(rooms, default=0)) if files else []
    enclosed = [QuotedFile(str(each.file.pk), quoted(each), each.is_whole) for each in excerpts]
    price = Price(len(columns) * samples)
    for column in columns:
        model = column.model.facts
        if turn.images and model.vision is False:
            price.calls -= samples
        elif model.price is None:
            price.unpriced = sorted({*price.unpriced, str(column.model)})
        else:
            prompt, _ = chat_prompt(
                turn,
                model,
                system_prompt=column.system_prompt or system_prompt,
                memory=memory,
                max_tokens=chat.max_tokens,
                history=history,
                files=enclosed,
            )
            prompt = with_output_settings(prompt, column.settings)
            call = PlannedCall.of_prompt(column.model, prompt, _usual_tokens(chat, column.model))
            price.likely_nanos += samples * (call.cost.nanos or 0)
            price.worst_nanos += samples * call.worst_nanos
    return price


def _usual_tokens(chat: Chat, model: Choice) -> int:
    """As it has answered in this chat, where that may be known."""
    answers = Reply.objects.called().filter(
        run__room=chat.room_id,
        connection=model.connection_id,
        model_id=model.model_id,
        status=Reply.Status.DONE,
        concealed=False,
    )
    mean = answers.aggregate(mean=Avg("output_tokens"))["mean"]
    return round(mean or (USUAL_REASONING_TOKENS if model.facts.reasoning else USUAL_ANSWER_TOKENS))
