import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.markdown import code, rendering
from tests.streams.markdown.test_rendering import Page, streamed

DATA = {"__type__": "a *b* <c>", "path": "C:\\temp\\_x_", "costs": ["$1", "2$"], "items": [{"n": 1}]}
JSONS = [
    json.dumps(DATA),
    json.dumps(DATA, indent=2),
    json.dumps([DATA, DATA], indent=4),
    json.dumps(DATA, indent=0),
    ' ["_a_", "_b_"]',
    '{"a": 1}\n{"a": 2}',
    '{\n  "a": 1,\n\n  "b": 2,\n}',
    '{\n  "cut": "sho',
]


def code_in(text):
    return [block.text for block in code.blocks_in(rendering.parse(text))]


@pytest.mark.parametrize("written", JSONS)
@pytest.mark.parametrize("around", ["@", "Here it is:\n@\nThat is **all**.", 'Sure.\n\n@\n\n"Done", then.'])
def test_json_without_a_fence_is_shown_as_it_was_written(written, around):
    text = around.replace("@", written)
    whole = Page(rendering.render(text)).blocks

    assert code_in(text) == [f"{written}\n"]
    assert len(whole) == len(streamed(f"{text}\n", 3)[1]) == (1 if around == "@" else 3)


@pytest.mark.parametrize(
    "text",
    ['["A title"](https://a.example)', "[1] A source.", "{name} is a blank.", 'Send {"a": 1}.', '- {"a": 1}'],
)
def test_prose_with_brackets_stays_prose(text):
    assert code_in(text) == []


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(
    st.dictionaries(st.text("ab_*$ ", max_size=9), values, min_size=1, max_size=3),
    st.sampled_from([None, 2, "\t"]),
)
def test_any_object_is_shown_whole(data, indent):
    [shown] = code_in(f"Here:\n{json.dumps(data, indent=indent)}\nDone.")

    assert json.loads(shown) == data
