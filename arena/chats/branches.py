"""A new chat that begins as a copy of another, up to one of its exchanges."""

from collections.abc import Sequence
from enum import StrEnum

from django.db.models import Prefetch
from django.utils.text import Truncator

from accounts.storage import check_quota
from arena.limits import MAX_TITLE
from arena.models import Attachment, Chat, Exchange, HeldFile, Proposal, Question, Step
from common.locks import locked
from common.refusals import Conflict
from common.rows import copy
from common.specs import Checks
from notes.models import Note
from streams.engine.prompt_store import copy_prompts
from streams.models import Reply, Room, Run
from streams.reasons import Reason

MARK = " (branch)"


class Into(StrEnum):
    CHAT = "chat"
    ARENA = "arena"  # Its columns will get the chat so far.
    RETRIAL = "retrial"  # An arena too, where that exchange's prompt waits to be sent again.


def create_branch(chat: Chat, number: int, into: Into = Into.CHAT) -> Chat:
    """It has the chat's model and settings, and none of its other versions, comparisons or links."""
    with locked(chat, "chat"):
        chat.room.runs.lock_live()  # A run that ends may make another version current.
        exchanges = _exchanges_up_to(chat, number)
        questions = [each.question for each in exchanges]
        unsent = exchanges.pop().question if into == Into.RETRIAL else None
        _require_settled(exchanges)
        branch = copy(
            chat,
            room=Room.objects.create(owner_id=chat.owner_id),
            title=_title(chat),
            draft=unsent.text if unsent else "",
            branched_from=chat,
            branched_at=number,
            blind=False,
            threads=into != Into.CHAT and bool(exchanges),
        )
        branch.save()
        _hold_files(chat, branch, questions, unsent)
        _copy_exchanges(chat, branch, exchanges, _copy_images(branch, questions))
        return branch


def waiting_notes(branch: Chat) -> list[Note]:
    """Those of the prompt that was left out of the branch, while it waits in the composer."""
    if not (branch.draft and branch.branched_from_id and branch.branched_at == branch.next_number()):
        return []
    asked = Question.objects.filter(chat=branch.branched_from_id, exchange__number=branch.branched_at)
    question = asked.filter(text=branch.draft).order_by("exchange__is_current").last()
    return list(branch.owner.notes.filter(pk__in=question.note_ids).defer("text")) if question else []


def exchange_to_branch(chat: Chat, number: int) -> Exchange:
    latest = chat.next_number() - 1
    if not latest:
        raise Conflict("nothing_sent", "This chat has no exchange yet, so there is nothing to branch.")
    with Checks() as checks:
        checks.number("number", number, 1, latest, f"This chat has only reached exchange {latest}.")
    return chat.exchanges.select_related("question").get(is_current=True, number=number)


def _exchanges_up_to(chat: Chat, number: int) -> list[Exchange]:
    exchanges = chat.exchanges.filter(is_current=True, number__lte=exchange_to_branch(chat, number).number)
    return list(
        exchanges.select_related("question", "answer__run").prefetch_related(
            Prefetch("question__images", Attachment.objects.only("pk")),
            Prefetch("steps", Step.objects.select_related("reply")),
            # One that is open stays behind, or it could be accepted twice.
            Prefetch("proposals", Proposal.objects.exclude(status=Proposal.Status.OPEN)),
        )
    )


def _require_settled(exchanges: Sequence[Exchange]) -> None:
    for each in exchanges:
        if each.answer.is_live or (each.answer.run.is_live and (each.answer.tool_calls or each.fallback_id)):
            raise Conflict(
                "still_running",
                "An answer is still being written. Wait for it, or branch from an earlier one.",
            )


def _title(chat: Chat) -> str:
    room = MAX_TITLE - len(MARK)
    return Truncator(str(chat).removesuffix(MARK)).chars(room)[:room] + MARK


def _hold_files(chat: Chat, branch: Chat, questions: Sequence[Question], unsent: Question | None) -> None:
    """Those that the chat had by then, and still has. A file is kept until no chat holds it."""
    had = {each["id"] for question in questions for each in question.files + question.excerpts}
    waiting = unsent.file_ids if unsent else []
    HeldFile.objects.bulk_create(
        copy(held, chat=branch, is_sent=str(held.file_id) not in waiting)
        for held in chat.held_files.filter(is_sent=True)
        if str(held.file_id) in had
    )


def _copy_images(branch: Chat, questions: Sequence[Question]) -> dict[Attachment, Attachment]:
    """One at a time, since they are large. Returns the copies, without their data, by their originals."""
    copies = {}
    for image in dict.fromkeys(image for question in questions for image in question.images.all()):
        twin = copy(Attachment.objects.get(pk=image.pk), chat=branch)
        twin.save(force_insert=True)
        check_quota(branch.owner_id, twin)
        copies[image] = Attachment(pk=twin.pk)
    return copies


def _copy_exchanges(
    chat: Chat, branch: Chat, exchanges: Sequence[Exchange], images: dict[Attachment, Attachment]
) -> None:
    run = Run.objects.create(
        room=branch.room, owner_id=chat.owner_id, kind="chat", status=Run.Status.FINISHED, reason=Reason.DONE
    )
    steps = [step for each in exchanges for step in each.steps.all()]
    originals = [*(each.answer for each in exchanges), *(step.reply for step in steps)]
    replies = {reply: reply.copied_to(run) for reply in originals}
    Reply.objects.bulk_create(replies.values())
    questions = {each.question: copy(each.question, chat=branch) for each in exchanges}
    Question.objects.bulk_create(questions.values())
    Question.images.through.objects.bulk_create(
        Question.images.through(question_id=twin.pk, attachment_id=images[image].pk)
        for question, twin in questions.items()
        for image in question.images.all()
    )
    twins = {
        each.pk: copy(
            each, chat=branch, question=questions[each.question], answer=replies[each.answer], fallback=None
        )
        for each in exchanges
    }
    Exchange.objects.bulk_create(twins.values())
    taken = Step.objects.bulk_create(
        copy(step, exchange=twins[step.exchange_id], reply=replies[step.reply]) for step in steps
    )
    decided = Proposal.objects.bulk_create(
        copy(proposal, exchange=twins[each.pk]) for each in exchanges for proposal in each.proposals.all()
    )
    parts = copy_prompts(originals, chat.room_id, branch.room_id)
    check_quota(chat.owner_id, branch, *replies.values(), *questions.values(), *taken, *decided, *parts)
