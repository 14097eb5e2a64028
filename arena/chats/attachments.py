"""What goes along with a prompt: images, whole notes, and passages found in the others."""

from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from django.db.models import Q

from accounts.models import User
from accounts.storage import check_quota
from arena.chats.mentions import hints_for
from arena.chats.specs import MessageSpec
from arena.limits import MAX_NOTES_CHARACTERS
from arena.models import Attachment, Chat, Question
from common.refusals import Invalid
from files import comments
from notes.models import Note
from notes.search import Passage, find_passages, is_a_passage

PASSAGES = 4

Excerpt = dict[str, str]


def whole_notes(owner: User, ids: Sequence[UUID]) -> list[Excerpt]:
    notes = owner.notes.in_bulk(ids)
    if len(notes) < len(set(ids)):
        raise Invalid(
            "gone", "An attached note is no longer there. Remove it, and send again.", field="notes"
        )
    if sum(len(note.shown_text) for note in notes.values()) > MAX_NOTES_CHARACTERS:
        message = (
            f"Attached notes may hold {MAX_NOTES_CHARACTERS:,} characters in all. "
            "Remove one, and let the Notes switch find the passages that matter."
        )
        raise Invalid("max_length", message, field="notes")
    hints = {pk: {"hint": hint} for pk, hint in hints_for(owner, notes.values()).items()}
    return [
        _excerpt(pk, notes[pk].title, notes[pk].shown_text) | hints.get(pk, {}) for pk in dict.fromkeys(ids)
    ]


def passages_on_offer(owner: User, prompt: str, attached: Collection[UUID]) -> list[Passage]:
    """What the Notes switch adds to this prompt."""
    return [each for each in find_passages(owner, prompt, limit=PASSAGES) if each.note_id not in attached]


def passages_for(chat: Chat, message: MessageSpec) -> list[Excerpt]:
    """After a review, exactly those that were left ticked. If the prompt now finds others, it is refused."""
    if not chat.use_notes:
        return []
    found = passages_on_offer(chat.owner, message.prompt, message.notes)
    if review := message.review:
        found = [each for each in found if each.id not in review.declined]
        if {each.id for each in found} != review.ticked:
            raise Invalid("passages_not_seen", "Check the passages from your notes, then send again.")
    return [_excerpt(each.note_id, each.title, each.text) for each in found]


class Sendable:
    """A question keeps copies of what went with it. These are the ones that may still go."""

    def __init__(self, chat: Chat, questions: Iterable[Question]) -> None:
        ids = {each["id"] for question in questions for each in [*question.notes, *question.passages]}
        marked = Q(text__contains=comments.MARK) | Q(front_matter__contains=comments.MARK)
        rows = (
            Note.objects.filter(pk__in=ids).annotate(marked=marked).values_list("pk", "is_result", "marked")
        )
        self._kept = {str(pk) for pk, _, _ in rows}
        self._searched = {str(pk) for pk, is_result, _ in rows if chat.use_notes and not is_result}
        # A copy may be older than the hiding of a %%comment%%, and a passage may be cut from inside one.
        self._commented = {str(pk) for pk, _, is_commented in rows if is_commented}

    def notes(self, question: Question) -> list[Excerpt]:
        return [
            note | {"text": comments.without(note["text"])}
            for note in question.notes
            if note["id"] in self._kept
        ]

    def passages(self, question: Question) -> list[Excerpt]:
        return [
            passage
            for passage in question.passages
            if passage["id"] in self._searched
            and (passage["id"] not in self._commented or is_a_passage(passage["id"], passage["text"]))
        ]


def kept_images(chat: Chat, ids: Sequence[UUID]) -> list[Attachment]:
    images = list(chat.attachments.filter(pk__in=ids).defer("data"))
    if len(images) < len(set(ids)):
        raise Invalid(
            "gone", "An attached image is no longer there. Remove it, and send again.", field="kept"
        )
    return images


def store_images(chat: Chat, uploads: Sequence[Attachment], kept: Sequence[UUID] | None = ()) -> None:
    """Those of an earlier refused send go, unless they are `kept`. With None, all stay."""
    if kept is not None:
        chat.attachments.filter(questions=None).exclude(pk__in=kept).delete()
    for image in uploads:
        image.chat = chat
        image.save(force_insert=True)
    if uploads:
        check_quota(chat.owner_id, *uploads)


def _excerpt(note_id: UUID, title: str, text: str) -> Excerpt:
    return {"id": str(note_id), "title": title, "text": text}
