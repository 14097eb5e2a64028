"""A chat as JSON and as Markdown, and a comparison as the text of a note."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter
from typing import Any

from arena.chats.page import every_version, open_board
from arena.chats.versions import Version, versions_of
from arena.comparisons.checking import check_and_show, check_and_tally
from arena.comparisons.display import ShownComparison
from arena.comparisons.findings import Findings
from arena.comparisons.tallies import result_of
from arena.comparisons.turns import Entry, entries_at, entry_of, threads_of
from arena.models import Chat, ColumnVersion, Comparison, Question
from arena.titles import title_from
from common.refusals import Conflict
from notes.models import Note
from notes.store import create_note
from streams.exports import reply_export
from streams.models import Reply
from streams.viewers import OWNER, SeenReply, Viewer

EXCHANGES_AT_ONCE = 20
FENCE = re.compile(r"^( {0,3})(`{3,}+(?!.*`)|~{3,}+)(.*)", re.MULTILINE)


def _exchanges(chat: Chat) -> Iterator[tuple[Version, list[tuple[int, Version]]]]:
    """Each one's current version, and its others with their numbers."""
    for _, rows in groupby(every_version(chat).iterator(EXCHANGES_AT_ONCE), attrgetter("number")):
        versions = versions_of(list(rows))
        current = next(each for each in versions if each.is_current)
        yield current, [(number, each) for number, each in enumerate(versions, 1) if each is not current]


def _other_replies(entry: Entry) -> list[tuple[int, Reply]]:
    """Without its samples."""
    return [
        (number, each.reply) for number, each in enumerate(entry.versions, 1) if each not in entry.samples
    ]


def _rivals(version: Version) -> list[Entry]:
    """What the other columns answered at the turn that this answer was promoted from."""
    own = version.promoted_from
    entries = entries_at(own.column.comparison.columns.all(), own.past_turn_id) if own else []
    return [entry for entry in entries if entry.version != own]


def _findings(merge: Entry) -> Findings:
    return Findings(merge, threads_of(merge.column.comparison))


def chat_export(chat: Chat, viewer: Viewer) -> dict[str, Any]:
    board = open_board(chat, viewer)
    columns = board.turns[-1].entries if board else []
    beside_columns = board.viewer if board else viewer

    def answer(version: Version) -> dict[str, Any]:
        exported = {"model": beside_columns.see(version.reply).model} | _answer_export(version, viewer)
        rivals = [column_export(column, beside_columns) for column in _rivals(version)]
        if version.promoted_from and version.promoted_from.column.is_merge:
            sources = _findings(entry_of(version.promoted_from)).sources
            exported["merged_from"] = [source.column.pk for source in sources]
        return exported | ({"rivals": rivals} if rivals else {})

    messages: list[dict[str, Any]] = []
    for current, others in _exchanges(chat):
        question = current.question
        versions = [{"number": n, "prompt": each.question.text} | answer(each) for n, each in others]
        messages += [
            {"role": "user", "text": question.text, "attachments": _attachments(question)},
            {"role": "assistant"} | answer(current) | {"versions": versions},
        ]
    is_a_column = any(column.reply.model == chat.model for column in columns)
    return {
        "title": chat.title,
        "model": (beside_columns if is_a_column else viewer).model_name(chat),
        "system_prompt": chat.system_prompt,
        "temperature": chat.temperature,
        "effort": chat.effort or None,
        "max_tokens": chat.max_tokens,
        "threads": chat.threads,
        "messages": messages,
        "comparison": board and _comparison_export(board),
        "columns": [column_export(column, beside_columns) for column in columns],
    }


def _comparison_export(board: ShownComparison) -> dict[str, Any]:
    *earlier, latest = board.turns
    check = board.comparison.answer_check
    exported = _asked_export(latest.question) | {"check": check and asdict(check)}
    if earlier:
        exported["earlier"] = [
            _asked_export(turn.question)
            | {"columns": [column_export(each, board.viewer) for each in turn.entries]}
            for turn in earlier
        ]
    return exported


def _asked_export(question: Question) -> dict[str, Any]:
    return {"prompt": question.text, "attachments": _attachments(question)}


def column_export(entry: Entry, viewer: Viewer) -> dict[str, Any]:
    versions = [{"number": number} | reply_export(each, viewer) for number, each in _other_replies(entry)]
    tally = check_and_tally(entry)
    exported = {
        "id": entry.column.pk,
        "model": viewer.see(entry.reply).model,
        **reply_export(entry.reply, viewer),
        "notes": viewer.see(entry.reply).remarks,
        "versions": versions,
        "samples": [_sample_export(each, entry, viewer) for each in entry.samples],
        "summary": tally and tally.summary,
        "settings": None if viewer.see(entry.reply).is_blind else entry.column.own_settings,
        "merged_from": [],
    }
    return exported | (_merge_export(_findings(entry)) if entry.column.is_merge else {})


def _sample_export(sample: ColumnVersion, entry: Entry, viewer: Viewer) -> dict[str, Any]:
    passes, reason = result_of(sample, entry.column.comparison)
    return reply_export(sample.reply, viewer) | {"passes": passes, "check_reason": reason or None}


def _merge_export(findings: Findings) -> dict[str, Any]:
    points = [
        {
            "kind": each.kind,
            "text": each.text,
            "quotes": [{"column": quote.column.pk, "text": quote.text} for quote in each.citations],
        }
        for each in findings.checked
    ]
    return {
        "merged_from": [source.column.pk for source in findings.sources],
        "analysis": {"points": points, "dropped_quotes": findings.dropped, "notes": findings.remarks},
    }


def _attachments(question: Question) -> list[dict[str, str]]:
    notes = [{"name": note["title"], "kind": "note"} for note in question.notes]
    files = [{"name": file["name"], "kind": "file"} for file in question.files]
    return files + notes + [{"name": image.name, "kind": "image"} for image in question.images.all()]


def _answer_export(version: Version, viewer: Viewer) -> dict[str, Any]:
    answer = reply_export(version.reply, viewer)
    if version.steps:
        answer["steps"] = [
            reply_export(step.reply, viewer) | {"results": step.results} for step in version.steps
        ]
    if version.proposals:
        answer["proposals"] = [
            {"kind": each.kind, "title": each.title, "text": each.text, "status": each.status}
            for each in version.proposals
        ]
    return answer


def chat_markdown(chat: Chat, viewer: Viewer) -> str:
    return "\n\n".join(chat_paragraphs(chat, viewer)).strip() + "\n"


def chat_paragraphs(chat: Chat, viewer: Viewer) -> Iterator[str]:
    board = open_board(chat, viewer)
    beside_columns = board.viewer if board else viewer
    yield f"# {chat}"
    if chat.system_prompt:
        yield from ["## System prompt", _closed(chat.system_prompt)]
    if tuning := [f"{name}: {value}" for name, value in chat.overrides.items() if name != "system_prompt"]:
        yield f"*{' · '.join(tuning)}*"
    for current, others in _exchanges(chat):
        yield from _asked("## You", current.question)
        yield from _version("## ", current, beside_columns)
        for number, each in others:
            label = f"### Version {number} of {len(others) + 1}, set aside: "
            if each.question.text != current.question.text:
                yield from _asked(f"{label}You", each.question)
            yield from _version(label, each, beside_columns)
    if board:
        yield comparison_markdown(board).rstrip()


def _version(label: str, version: Version, viewer: Viewer) -> Iterator[str]:
    answer = viewer.see(version.reply)
    yield from _answered(label + (answer.model or "Assistant"), answer)
    for number, step in enumerate(version.steps, 1):
        done = " · ".join(" ".join(result["label"].split()) for result in step.results)
        yield f"*Step {number} before this answer: {done}*"
        if step.reply.text.strip():
            yield _quoted(step.reply.text)
    for proposal in version.proposals:
        yield f"**{proposal} ({proposal.status}):** {' '.join(proposal.title.split())}".rstrip()
        yield _quoted(proposal.text)
    for entry in _rivals(version):
        yield from _column("### Not promoted: ", entry, viewer)


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def comparison_markdown(board: ShownComparison) -> str:
    comparison = board.comparison
    parts: list[str] = []
    for turn in board.turns:
        parts += _asked("## Follow-up" if parts else "## Prompt", turn.question)
        if comparison.verdict and turn is board.turns[comparison.picked_turns - 1]:
            won = next((each for each in turn.entries if each.column.pk == comparison.winner_id), None)
            pick = f"{won.column}, {won.reply.model}" if won else Comparison.Verdict(comparison.verdict).label
            parts.append(f"**Pick:** {pick}{' (blind)' if board.pick and board.pick.blind else ''}")
        for entry in turn.entries:
            parts += _column("## ", entry, board.viewer, *_marks(entry, board))
    return "\n\n".join(parts) + "\n"


def _column(label: str, entry: Entry, viewer: Viewer, *marks: str) -> Iterator[str]:
    findings = _findings(entry) if entry.column.is_merge else None
    seen, others = viewer.see(entry.reply), _other_replies(entry)
    name = ": ".join(
        filter(None, [f"Merge of {findings.letters}" if findings else entry.column.letter, seen.model])
    )
    tally = check_and_tally(entry)
    yield from _answered(label + name, seen, *marks, *([tally.summary, tally.figures] if tally else []))
    for group in tally.groups if tally and entry.is_sampled else []:
        heading = f"### {group.count} of {len(entry.samples)} samples: {name}"
        if group.is_on_show:
            yield from [heading, " ".join(filter(None, ["The answer above.", group.reason]))]
        else:
            yield from _answered(heading, viewer.see(group.version.reply), group.reason)
    if findings:
        yield from _analysis(findings)
    for number, each in others:
        yield from _answered(
            f"### Version {number} of {len(entry.versions)}, set aside: {name}", viewer.see(each)
        )


def _analysis(findings: Findings) -> Iterator[str]:
    yield from (f"*{remark}*" for remark in findings.remarks)
    for finding in findings.checked:
        yield f"**{finding.title}:** {finding.text}".rstrip()
        yield from (_quoted(f"{each.column}: “{each.text}”") for each in finding.citations)
    if findings.dropped:
        yield f"*Quotes that were not found, and are left out: {findings.dropped}.*"


def _marks(entry: Entry, board: ShownComparison) -> list[str]:
    if board.viewer.is_blind:
        return []
    column, reply = entry.column, entry.reply
    latest = next((each for each in board.lettered if each.entry.version == entry.version), None)
    marks = [mark for mark in ("fastest", "cheapest") if latest and getattr(board, mark) == column]
    if latest:
        marks.append(latest.totals)
    if reply.was_cut and not reply.is_empty:
        marks.append("its prompt was cut" if reply.prompt_was_cut else "cut at its token limit")
    return marks + [f"{name.replace('_', ' ')}: {value}" for name, value in column.own_settings.items()]


def _asked(heading: str, question: Question) -> list[str]:
    attached = [each["name"] for each in _attachments(question)]
    return [heading, _closed(question.text), *([f"*Attached: {', '.join(attached)}*"] if attached else [])]


def _answered(heading: str, reply: SeenReply, *remarks: str) -> list[str]:
    ending = "" if reply.status == Reply.Status.DONE else reply.status_label
    remark = " · ".join(
        " ".join(each.split()) for each in [reply.figures, *remarks, ending, reply.error] if each
    )
    return [part for part in [heading, remark and f"*{remark}*", _closed(reply.text.strip())] if part]


def _closed(text: str) -> str:
    """A code block that is left open, as in a stopped answer, would take in all that follows it."""
    open_indent = open_fence = ""
    for indent, fence, rest in FENCE.findall(text):
        if not open_fence:
            open_indent, open_fence = indent, fence
        elif fence.startswith(open_fence) and not rest.strip():
            open_fence = ""
    return f"{text}\n{open_indent}{open_fence}" if open_fence else text


def save_as_note(comparison: Comparison) -> Note:
    board = check_and_show(comparison, OWNER)
    if board.viewer.is_blind:
        raise Conflict("still_blind", "A note names the models. Make your pick first.")
    title = f"Comparison: {title_from(board.questions[0].text)}"
    return create_note(comparison.chat.owner, title, comparison_markdown(board), is_result=True)
