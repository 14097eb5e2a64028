from collections.abc import Sequence

from accounts.storage import check_quota
from arena.models import Attachment, Question


def joined(questions: Sequence[Question]) -> Question:
    """A new question that asks them all, with all that was attached to them, and the last one's settings."""
    last = questions[-1]
    question = Question.objects.create(
        chat=last.chat,
        text="\n\n".join(each.text for each in questions),
        memory=last.memory,
        notes=list({note["id"]: note for each in questions for note in each.notes}.values()),
        passages=last.passages,
        files=list({file["id"]: file for each in questions for file in each.files}.values()),
        excerpts=last.excerpts,
        **last.overrides,
    )
    question.images.set(Attachment.objects.filter(questions__in=questions).only("pk"))
    check_quota(last.chat.owner_id, question)
    return question
