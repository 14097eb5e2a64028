"""What holds for any input to the Responses reader, the reasoning tags and pasted headers."""

import json
import re
from itertools import pairwise

from hypothesis import example, given
from hypothesis import strategies as st

from common.refusals import Invalid
from providers.connections import headers
from providers.dialects.think_tags import AS_A_SUBJECT, TAGS, ThinkTags, part_opened, part_unopened
from providers.events import Reasoning, Text
from providers.prompts import Message
from tests.providers.dialects.tool_steps import done, ended, function_call, said, thought
from tests.providers.reading import HELLO, endpoint, read, request, sse

CUTS = st.lists(st.integers(0, 1000), max_size=8)


def pieces(whole, cuts):
    places = sorted({0, len(whole), *(cut % (len(whole) + 1) for cut in cuts)})
    return [whole[start:end] for start, end in pairwise(places)]


def made_of(*fragments):
    return st.lists(st.sampled_from(fragments) | st.text(max_size=3), max_size=10).map("".join)


# Reasoning tags

TAGGED = made_of(*TAGS, *TAGS.values(), *AS_A_SUBJECT, "<", "</", " ", "\n", "```", " " * 60)
WORDS = st.text("abc .\n", min_size=1).map(lambda text: f"X{text}")


@given(TAGGED, CUTS)
@example(" " * 98 + "<think>Hm.", [101])
@example(" " * 150 + "<think>Hm.", [120])
def test_reasoning_is_parted_alike_however_the_stream_is_cut(text, cuts):
    tags = ThinkTags()
    events = [*(event for piece in pieces(text, cuts) for event in tags.feed(piece)), *tags.flush()]

    parted = ["".join(each.text for each in events if isinstance(each, kind)) for kind in (Reasoning, Text)]
    assert tuple(parted) == part_opened(text)


@given(st.sampled_from(list(TAGS)), WORDS, WORDS, TAGGED)
def test_only_the_tags_that_open_an_answer_are_taken_out(tag, reasoning, answer, later):
    assert part_opened(f"{tag}{reasoning}{TAGS[tag]}\n{answer}{later}") == (reasoning, answer + later)
    assert part_opened(answer + later) == ("", answer + later)


@given(TAGGED, st.sampled_from([True, False, None]))
def test_a_lone_closing_tag_is_all_that_is_lost(text, reasons):
    reasoning, answer = part_unopened(text, reasons=reasons)

    if answer != text:
        assert answer.strip()
        assert text.removesuffix(answer).strip().removeprefix(reasoning).strip() in TAGS.values()


# Extra headers

PASTED = made_of("X-Team", "Host", "a", ": ", ":", "\n", "\r", "-H ", " \\", ",", "\0", *headers.WRAPPING)
NAMES = st.from_regex(r"x-[a-z0-9-]{1,8}", fullmatch=True)
VALUES = st.from_regex(r"[A-Za-z0-9]([ -~]{0,12}[A-Za-z0-9])?", fullmatch=True)
WRITINGS = st.sampled_from(["{}: {}", "{}:{}", "  -H '{}: {}' \\", '--header "{}: {}"', '  "{}": "{}",'])


@given(PASTED | st.tuples(NAMES, PASTED).map(": ".join))
def test_pasted_text_is_refused_or_gives_headers_that_can_be_sent(typed):
    try:
        sealed = headers.tidy(typed)
    except Invalid:
        return

    for name, value in headers.read(sealed).items() if sealed else []:
        assert re.fullmatch(headers.NAME, name)
        assert name not in headers.TRANSPORT
        assert re.fullmatch("[!-~]([ -~]*[!-~])?", value.reveal())


@given(st.dictionaries(NAMES, VALUES, min_size=1, max_size=4), WRITINGS, st.sampled_from(["\n", "\r\n"]))
def test_headers_arrive_as_they_were_meant_however_they_are_written(meant, writing, line_end):
    typed = line_end.join(writing.format(name.upper(), value) for name, value in meant.items())

    assert {name: value.reveal() for name, value in headers.read(headers.tidy(typed)).items()} == meant


# The Responses dialect

RESPONSES = endpoint("openai", "responses")
ODD = st.sampled_from([None, True, -1, 1e400, "", "x", "\ud800", [], ["x"], [{}], {}, {"text": 1}])
ITEMS = st.sampled_from([said("Tea."), thought("seal", summary=[{"text": "Hm."}]), function_call()])
DELTAS = ["output_text", "reasoning_summary_text", "reasoning_text", "refusal"]
EVENTS = st.one_of(
    st.sampled_from([{"type": f"response.{kind}.delta", "delta": "Tea."} for kind in DELTAS]),
    st.just({"type": "response.output_item.added"}),
    st.just({"type": "error", "error": {"code": "rate_limit_exceeded", "message": "Wait."}}),
    ITEMS.map(lambda item: done(item)[0]),
)
ENDINGS = st.builds(
    ended,
    st.sampled_from(["completed", "completed", "incomplete", "failed"]),
    output=st.lists(ITEMS, max_size=3),
    usage=st.just({"input_tokens": 3, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 1}}),
    incomplete_details=st.sampled_from([None, {"reason": "max_output_tokens"}, {"reason": "other"}]),
)


@st.composite
def damaged(draw, value):
    """With one part, at any depth, replaced by something odd."""
    if not (isinstance(value, dict | list) and value) or draw(st.integers(0, 7)) == 7:
        return draw(ODD)
    copy = value.copy()
    place = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[place] = draw(damaged(value[place]))
    return copy


STREAMS = st.builds(lambda events, ending: [*events, ending], st.lists(EVENTS, max_size=4), ENDINGS)


@given(STREAMS.flatmap(damaged).filter(lambda events: isinstance(events, list)))
def test_a_damaged_response_ends_or_fails_plainly_and_yields_only_text(events):
    got = read(RESPONSES, sse(*map(json.dumps, events)))

    assert got.finish or (got.error and str(got.error))
    assert all(isinstance(part, str) for call in got.calls for part in vars(call).values())
    if got.calls and not got.error:
        step = Message("assistant", got.text, tool_calls=tuple(got.calls))
        assert request("openai", dialect="responses", messages=(*HELLO, step)).json["input"]


@given(STREAMS, CUTS)
def test_a_response_reads_alike_however_its_bytes_are_cut(events, cuts):
    whole, cut = read(RESPONSES, sse(*events)), read(RESPONSES, *pieces(sse(*events), cuts))

    assert vars(cut) | {"error": str(cut.error)} == vars(whole) | {"error": str(whole.error)}
