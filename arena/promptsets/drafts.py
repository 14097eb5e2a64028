"""Stores a set's rows, and makes them again when a draft's columns are given other parts."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from django.db.models import Model

from accounts.storage import check_quota
from arena.models import Answer, Entrant, PromptSet, SetJudge, SetPrompt, SetRecord, SetTally
from arena.promptsets.counting import labels_for
from arena.promptsets.lines import Terms, each_line
from arena.promptsets.reading.cells import text_of
from arena.promptsets.reading.layouts import guess_roles
from arena.promptsets.reading.records import Record, Table
from arena.promptsets.reading.rows import Reading
from common.rows import copy
from streams.models import Reply, Room

SAVED_AT_ONCE = 250
FAULTS_SHOWN = 20
UNCOUNTED: dict[str, Any] = {
    "counts": {},
    **dict.fromkeys(["differs", "is_hidden", "to_judge", "to_grade"], False),
}


def store_records(prompt_set: PromptSet, table: Table) -> None:
    _save(
        prompt_set,
        (
            SetRecord(prompt_set=prompt_set, line=each.line, cells=json.dumps(each.cells, ensure_ascii=False))
            for each in table.records
        ),
    )


def table_of(prompt_set: PromptSet) -> Table:
    records = [
        Record(line, json.loads(cells)) for line, cells in prompt_set.records.values_list("line", "cells")
    ]
    about = prompt_set.reading
    return Table(
        [column["name"] for column in about["columns"]], records, about["file_remarks"], about["doubts"]
    )


def store_rows(prompt_set: PromptSet, table: Table, reading: Reading) -> None:
    """In place of any that it had. The caller saves the set."""
    earlier = {line: before for line, before in prompt_set.prompts.values_list("line", "before") if before}
    forget_answers(prompt_set)
    prompt_set.prompts.all().delete()
    rows = reading.rows
    lots = random.sample(range(1, len(rows) + 1), len(rows))
    open_lots = sorted(lot for lot, row in zip(lots, rows, strict=True) if row.rubric or not row.keys)
    draws = {lot: draw for draw, lot in enumerate(open_lots, 1)}
    prompts = (
        SetPrompt(
            prompt_set=prompt_set,
            number=number,
            lot=lot,
            draw=draws.get(lot),
            is_pass_or_fail=bool(row.rubric),
            labels=labels_for(row.categories),
            before=earlier.get(row.line, {}),
            **vars(row) | {"keys": list(map(asdict, row.keys))},
        )
        for number, (lot, row) in enumerate(zip(lots, rows, strict=True), 1)
    )
    _save(prompt_set, prompts)
    prompt_set.size, prompt_set.open_rows, prompt_set.layout = len(rows), len(draws), asdict(reading.layout)
    prompt_set.reading |= {
        "has_chosen_roles": guess_roles(table, replace(reading.layout, roles={})) != reading.layout.roles,
        "was_in_doubt": reading.was_in_doubt,
        "columns": [{"name": column, "example": _example(table, column)} for column in table.columns],
        "file_remarks": table.remarks,
        "doubts": table.doubts,
        "remarks": reading.remarks,
        "questions": reading.questions,
        "numberings": reading.numberings,
        "left_out": len(reading.faults),
        "faults": reading.faults[:FAULTS_SHOWN],
    }


def forget_answers(prompt_set: PromptSet) -> None:
    """A trial's, once they are not answers to what would be asked now. What they cost stays spent."""
    if not prompt_set.room.runs.exists():
        return
    Reply.objects.filter(run__room=prompt_set.room_id).update(concealed=False)
    answers = Answer.objects.filter(prompt__prompt_set=prompt_set)
    for prompt in SetPrompt.objects.filter(pk__in=answers.values("prompt")).only("categories"):
        fresh = UNCOUNTED | {"labels": labels_for(prompt.categories), "judged_at": None}
        SetPrompt.objects.filter(pk=prompt.pk).update(**fresh)
    answers.delete()
    SetTally.objects.filter(prompt_set=prompt_set).update(counts={}, speeds={}, errors={}, sample_up_to=0)


def copy_for_rerun(terms: Terms) -> PromptSet:
    source = terms.prompt_set
    room = Room.objects.create(owner_id=source.owner_id)
    again = copy(source, room=room, previous=source, started_at=None, is_revealed=False)
    again.save()
    SetTally.objects.create(prompt_set=again, counts={})
    entrants = {each.pk: copy(each, prompt_set=again, asked_up_to=0, failures=0) for each in terms.entrants}
    for entrant in entrants.values():
        entrant.save()
    if terms.judge:
        judge: SetJudge = copy(terms.judge, prompt_set=again, failures=0)
        judge.save()
    _save(again, (copy(record, prompt_set=again) for record in _each_record(source)))
    _save(again, _copied_prompts(terms, again, entrants))
    return again


def _each_record(prompt_set: PromptSet) -> Iterator[SetRecord]:
    ids = iter(list(prompt_set.records.values_list("pk", flat=True)))
    while some := list(islice(ids, SAVED_AT_ONCE)):
        yield from SetRecord.objects.filter(pk__in=some)


def _copied_prompts(terms: Terms, again: PromptSet, entrants: Mapping[int, Entrant]) -> Iterator[SetPrompt]:
    for line in each_line(terms, terms.prompt_set.prompts.all(), answers=Answer.objects.all()):
        before = {str(entrants[pk].pk): score for pk, score in line.scores.items()}
        fresh = UNCOUNTED | {
            "labels": labels_for(line.prompt.categories),
            "judged_at": None,
            "judged_blind": False,
        }
        yield copy(line.prompt, prompt_set=again, before=before, **fresh)


def _save(prompt_set: PromptSet, rows: Iterable[Model]) -> None:
    rows = iter(rows)
    while some := list(islice(rows, SAVED_AT_ONCE)):
        type(some[0])._default_manager.bulk_create(some)
        check_quota(prompt_set.owner_id, *some)


def _example(table: Table, column: str) -> str:
    filled = (text for record in table.records if (text := text_of(record.cells.get(column))))
    return " ".join(next(filled, "")[:300].split())[:120]
