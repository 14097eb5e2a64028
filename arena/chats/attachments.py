"""What goes along with a prompt: images, whole notes, and passages found in the others."""

from collections.abc import Sequence
from uuid import UUID

from accounts.models import User
from arena.limits import MAX_NOTES_CHARACTERS
from arena.models import Attachment, Chat
from common.refusals import Invalid
from notes.search import find_passages

PASSAGES = 4

Excerpt = dict[str, str]


def whole_notes(owner: User, ids: Sequence[UUID]) -> list[Excerpt]:
    notes = owner.notes.in_bulk(ids)
    if len(notes) < len(set(ids)):
        raise Invalid(
            "gone", "An attached note is no longer there. Remove it, and send again.", field="notes"
        )
    if sum(len(note.text) for note in notes.values()) > MAX_NOTES_CHARACTERS:
        message = (
            f"Attached notes may hold {MAX_NOTES_CHARACTERS:,} characters in all. "
            "Remove one, and let the Notes switch find the passages that matter."
        )
        raise Invalid("max_length", message, field="notes")
    return [_excerpt(pk, notes[pk].title, notes[pk].text) for pk in dict.fromkeys(ids)]


def passages_for(chat: Chat, prompt: str, attached: Sequence[Excerpt]) -> list[Excerpt]:
    if not chat.use_notes:
        return []
    whole = {note["id"] for note in attached}
    found = find_passages(chat.owner, prompt, limit=PASSAGES)
    return [_excerpt(each.note_id, each.title, each.text) for each in found if str(each.note_id) not in whole]


def kept_images(chat: Chat, ids: Sequence[UUID]) -> list[Attachment]:
    images = list(chat.attachments.filter(pk__in=ids).defer("data"))
    if len(images) < len(set(ids)):
        raise Invalid(
            "gone", "An attached image is no longer there. Remove it, and send again.", field="kept"
        )
    return images


def store_images(chat: Chat, uploads: Sequence[Attachment], kept: Sequence[UUID] = ()) -> None:
    """Those of an earlier refused send go, unless they are `kept`."""
    chat.attachments.filter(questions=None).exclude(pk__in=kept).delete()
    for image in uploads:
        image.chat = chat
        image.save(force_insert=True)


def _excerpt(note_id: UUID, title: str, text: str) -> Excerpt:
    return {"id": str(note_id), "title": title, "text": text}
