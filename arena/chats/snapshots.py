"""A chat as its link shows it: noted when the link is made, so that nothing done later changes it.

Only what is named here is shared. Answers are noted by their ids, since one that has ended never changes.
"""

from dataclasses import dataclass
from typing import Any

from django.db.models import Prefetch

from arena.chats.page import open_board
from arena.comparisons.checking import check_and_tally
from arena.comparisons.display import ShownComparison
from arena.comparisons.findings import Findings
from arena.comparisons.turns import Entry
from arena.models import Attachment, Chat, Exchange, Question
from streams.exports import reply_export
from streams.models import Reply, ShareLink
from streams.viewers import LINK_VISITOR, SeenReply, Viewer


def snapshot_of(chat: Chat) -> dict[str, Any]:
    board = open_board(chat, LINK_VISITOR)
    exchanges = (
        chat.exchanges.filter(is_current=True)
        .select_related("question", "answer__column_version__column")
        .defer("question__excerpts", "answer__text", "answer__html", "answer__prompt", "answer__reasoning")
        .prefetch_related(Prefetch("question__images", Attachment.objects.defer("data")))
    )
    return {
        "title": str(chat),
        # The names in the conversation would give a blind comparison's away.
        "is_blind": bool(board and board.viewer.is_blind),
        "prompts": [*map(_exchange, exchanges), *(_compared(board) if board else [])],
    }


def _exchange(exchange: Exchange) -> dict[str, Any]:
    promoted = getattr(exchange.answer, "column_version", None)
    mark = promoted and ("Merged in the arena" if promoted.column.is_merge else "Chosen in the arena")
    return _asked(exchange.question, [_answer(exchange.answer, mark=mark or "")], is_compared=False)


def _compared(board: ShownComparison) -> list[dict[str, Any]]:
    comparison = board.comparison
    return [
        _asked(turn.question, [_column(each, board) for each in turn.entries], is_compared=True)
        | {"pick": _pick(board) if number == comparison.picked_turns else ""}
        for number, turn in enumerate(board.turns, 1)
    ]


def _pick(board: ShownComparison) -> str:
    comparison = board.comparison
    return str(comparison.winner or comparison.get_verdict_display())


def _column(entry: Entry, board: ShownComparison) -> dict[str, Any]:
    if not entry.column.is_merge:
        tally = check_and_tally(entry)
        summed_up = {"summary": tally.summary} if tally else {}
        return _answer(entry.reply, label=entry.column.letter, **summed_up)
    findings = Findings(entry, board.threads)
    points = [
        {
            "title": each.title,
            "text": each.text,
            "quotes": [{"column": quote.column.letter, "text": quote.text} for quote in each.citations],
        }
        for each in findings.checked
    ]
    analysis = {"points": points, "dropped_quotes": findings.dropped, "notes": findings.remarks}
    return _answer(entry.reply, label=f"Merge of {findings.letters}", analysis=analysis)


def _asked(question: Question, answers: list[dict[str, Any]], *, is_compared: bool) -> dict[str, Any]:
    attached = len(question.files) + len(question.notes) + len(question.images.all())
    return {"text": question.text, "attached": attached, "is_compared": is_compared, "answers": answers}


def _answer(reply: Reply, **about: Any) -> dict[str, Any]:
    return {"reply": None if reply.is_live else str(reply.pk), "is_blind": reply.concealed, **about}


@dataclass(frozen=True)
class SharedAnswer:
    noted: dict[str, Any]
    row: Reply | None  # None if it was still being written.
    viewer: Viewer

    @property
    def reply(self) -> SeenReply | None:
        return self.viewer.see(self.row) if self.row else None

    def export(self) -> dict[str, Any]:
        about = {name: self.noted[name] for name in ("label", "summary", "analysis") if name in self.noted}
        if self.row is None:
            return about | {"model": None, "text": "", "status": Reply.Status.STREAMING}
        return about | {"model": self.viewer.see(self.row).model} | reply_export(self.row, self.viewer)


class SharedChat:
    def __init__(self, link: ShareLink) -> None:
        self._room_id, self._snapshot = link.room_id, link.snapshot or {}
        self.title, self.is_blind = self._snapshot["title"], self._snapshot["is_blind"]
        self.size = len(self._snapshot["prompts"])

    def prompts(self, start: int, end: int) -> list[dict[str, Any]]:
        prompts = self._snapshot["prompts"][start:end]
        ids = [answer["reply"] for each in prompts for answer in each["answers"] if answer["reply"]]
        replies = Reply.objects.filter(run__room=self._room_id).defer("prompt", "reasoning").in_bulk(ids)
        rows = {str(key): reply for key, reply in replies.items()}

        def shown(noted: dict[str, Any]) -> SharedAnswer:
            viewer = LINK_VISITOR.blinded(self.is_blind or noted["is_blind"])
            return SharedAnswer(noted, rows.get(noted["reply"]), viewer)

        return [each | {"answers": list(map(shown, each["answers"]))} for each in prompts]

    def export(self) -> dict[str, Any]:
        messages, turns = [], []
        for each in self.prompts(0, self.size):
            answers = [answer.export() for answer in each["answers"]]
            withheld = {"withheld_attachments": each["attached"]}
            if each["is_compared"]:
                turns.append(
                    {"prompt": each["text"], "pick": each["pick"] or None, "columns": answers} | withheld
                )
            else:
                messages += [
                    {"role": "user", "text": each["text"]} | withheld,
                    {"role": "assistant"} | answers[0],
                ]
        latest = turns.pop() if turns else None
        return {
            "title": self.title,
            "messages": messages,
            "columns": latest.pop("columns") if latest else [],
            "comparison": latest and latest | {"earlier": turns},
        }
