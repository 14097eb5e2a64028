"""A set's answers as a spreadsheet."""

import csv
import io
from collections.abc import Iterator

from arena.models import Answer
from arena.promptsets.lines import Line
from common.downloads import inert_cell
from streams.figures import exact_dollars
from streams.models import Reply
from streams.speed import Speed

HIDDEN = "(hidden until judged)"
COLUMNS = [
    *["number", "prompt", "expected", "match", "model", "answer", "result", "status", "error"],
    *["input_tokens", "output_tokens", "cost_usd", "first_token_ms", "duration_ms"],
    *["tokens_per_second", "cut", "requests", "failed_requests", "earlier_answer"],
]


def answers_csv(lines: list[Line]) -> str:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without it, Excel does not read the file as UTF-8.
    writer = csv.DictWriter(buffer, COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for line in lines:
        writer.writerows({name: _inert(value) for name, value in row.items()} for row in _rows(line))
    return buffer.getvalue()


def result_of(line: Line, answer: Answer) -> str:
    if answer not in line.marks:
        return ""
    if line.prompt.expected:
        return "correct" if line.marks[answer] else "wrong"
    if len(line.winners) in (0, len(line.marks)):
        return "tie" if line.winners else "all bad"
    return "won" if line.marks[answer] else "lost"


def _rows(line: Line) -> Iterator[dict[str, object]]:
    prompt = line.prompt
    for answer in line.answers:
        reply = line.see(answer)
        measures, speed = reply.measures, Speed.of(answer.reply.requests.all())
        row = {"number": prompt.number, "prompt": prompt.text, "answer": reply.text, "status": reply.status}
        row["cut"] = _what_was_cut(answer.reply)
        row["earlier_answer"] = earlier.text if (earlier := answer.fuller_try) else ""
        if reply.is_blind:
            yield row | {"model": HIDDEN}
            continue
        yield row | {
            "expected": prompt.expected,
            "match": prompt.expected and prompt.match,
            "model": reply.model,
            "result": result_of(line, answer),
            "error": reply.error,
            "input_tokens": measures.input_tokens,
            "output_tokens": measures.output_tokens,
            "cost_usd": exact_dollars(answer.cost_nanos),
            "first_token_ms": measures.first_token_ms,
            "duration_ms": measures.duration_ms,
            "tokens_per_second": measures.tokens_per_second,
            "requests": speed.requests,
            "failed_requests": speed.failed,
        }


def _what_was_cut(reply: Reply) -> str:
    return "prompt" if reply.prompt_was_cut else "answer" if reply.was_cut else ""


def _inert(value: object) -> object:
    return inert_cell(value) if isinstance(value, str) else value
