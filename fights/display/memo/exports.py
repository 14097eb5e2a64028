from collections.abc import Callable, Iterator
from typing import Any

from fights.display.memo.sheet import Line, Part, Sheet
from fights.memos.prompt import Section
from streams.figures import exact_dollars

Plain = Callable[[str], str]


def memo_export(sheet: Sheet) -> dict[str, Any]:
    memo, finding = sheet.memo, sheet.finding
    return {
        "model": sheet.viewer.model_name(memo),
        "written_at": memo.written_at,
        "rounds_read": memo.last_round,
        "cost_usd": exact_dollars(memo.run.spent_nanos),
        "question": sheet.question,
        "winner": finding.winner and finding.winner.name,
        "position": sheet.position or None,
        "strength": finding.strength,
        "basis": finding.basis,
        "doubts": finding.doubts,
        "models_differed": finding.models_differed,
        "rematch": finding.swap,
        **{
            section: [_line(each) for each in sheet.lines if each.point.section == section]
            for section in Section.values
        },
        "dropped": sheet.dropped,
        "dropped_because": memo.dropped,
        "owner_notes": [each.text for each in sheet.notes],
        "struck_earlier": [_line(each) for each in sheet.struck_earlier],
        "note": sheet.caveat,
    }


def _line(line: Line) -> dict[str, Any]:
    point, turn = line.point, line.point.attempt and line.point.attempt.turn
    return {
        "id": point.pk,
        "fighter": point.fighter and point.fighter.name,
        "text": point.text,
        "quote": point.quote,
        "turn": turn and {"round": turn.round, "fighter": turn.fighter.name},
        "exhibit": point.exhibit,
        "page": point.page or None,
        "fate": point.fate or None,
        "struck": line.is_struck,
        "url": line.url,
    }


def memo_blocks(sheet: Sheet, plain: Plain, *, level: int = 1, site: str | None = None) -> Iterator[str]:
    """`site` is the address that goes before each link. Without it there are no links."""
    finding, title = sheet.finding, "#" * level

    def listed(part: Part) -> str:
        return "\n".join(_item(each, sheet, plain, site) for each in part.lines) or part.empty

    yield f"{title} What survived: {plain(sheet.question)}"
    yield f"**{finding.label}{': ' + plain(sheet.position) if finding.winner else ''}**"
    yield plain(" ".join([finding.basis, *finding.doubts]))
    yield f"{title}# {sheet.reasons_title}"
    for side in sheet.sides:
        yield f"{title}## {plain(': '.join(filter(None, [str(side.fighter), side.title])))}"
        yield listed(side)
    for section in sheet.sections:
        yield f"{title}# {section.title}"
        yield listed(section)
    for note in sheet.notes:
        yield f"**{sheet.note_mark}:** {plain(note.text)}"
    yield f"*{sheet.caveat} {plain(sheet.check)} {plain(sheet.credits)}*"
    yield plain(sheet.sources)


def _item(line: Line, sheet: Sheet, plain: Plain, site: str | None) -> str:
    text = plain(f"{line.lead} {line.point.text}")
    said = f"~~{text}~~ **{sheet.struck_mark}.**" if line.is_struck else text
    place = plain(line.source) if site is None else f"[{plain(line.source)}]({site}{line.url})"
    source = ", ".join(filter(None, [place, line.fate]))
    return f"- {said} *“{plain(line.quote)}”* ({source})"
