import re
from html import unescape

import pytest

from arena.differences import sections
from tests.arena.chats.test_files import upload
from tests.arena.comparisons.test_blind import tells
from tests.arena.differences.test_marking import CAREFUL, CARELESS, fenced
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving


def compare(chat, provider, *answers, prompt="Read a file.", **arena):
    models = ["alpha", "beta", "gamma"][: len(answers)]
    for model, answer in zip(models, answers, strict=True):
        provider.script(model, Says(answer) if isinstance(answer, str) else answer)
    chat.arena(*models, **arena)
    chat.say(prompt)


def diff(chat, **chosen):
    return chat.client.get(f"{chat.comparison.get_absolute_url()}diff/", chosen)


def marked(response):
    rows = "".join(re.findall(r'<div class="diff-row.*', response.text))
    return [
        [unescape(each).strip() for each in re.findall(f"<{tag}>(.*?)</{tag}>", rows)]
        for tag in ("del", "ins")
    ]


def offered(response):
    return list(dict.fromkeys(re.findall(r'<option value="([^"]+)"', response.text)))


def test_it_opens_on_the_first_two_that_differ_and_any_two_can_be_chosen(chat, provider):
    compare(chat, provider, fenced(CAREFUL), fenced(CAREFUL) + "\n", fenced(CARELESS))

    assert marked(diff(chat)) == [["?"], [".unwrap()"]]
    assert marked(diff(chat, left="C", right="B")) == [[".unwrap()"], ["?"]]
    assert "are identical" in diff(chat, left="a", right="b").text
    assert re.findall(r"Identical to [\w, ]+", chat.html) == ["Identical to B", "Identical to A"]


def test_columns_with_no_answer_are_not_identical_and_not_offered(chat, provider):
    compare(chat, provider, refuses(400), refuses(400))

    assert "Identical" not in chat.html
    assert "No column has an answer yet" in diff(chat).text
    assert diff(chat, left="a").status_code == 400


def test_columns_that_still_stream_are_not_identical_and_the_diff_says_that_they_stream(chat, provider):
    provider.default = lambda request: hangs("So far")
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("text", "So far", "So far")
        page, differences = chat.html, diff(chat).text
        chat.post("stop")

    assert "Identical" not in page
    assert differences.count("Still writing") == 2
    assert diff(chat).text.count("Cut short") == 2


def test_a_column_is_compared_with_the_code_in_the_prompt(chat, provider):
    compare(chat, provider, f"Done.\n\n{fenced(CARELESS)}", "No.", prompt=f"Tidy this:\n\n{CAREFUL}")

    assert marked(diff(chat, left="prompt", right="a")) == [["?"], [".unwrap()"]]


def test_a_column_is_compared_with_an_attached_file(chat, provider):
    provider.script("alpha", Says(fenced(CARELESS)))
    chat.arena("alpha", "beta")
    chat.say("Tidy it.", files=upload("read.rs", CAREFUL.replace("\n", "\r\n")))

    assert marked(diff(chat, left=offered(diff(chat))[-1], right="a")) == [["?"], [".unwrap()"]]


def test_a_thread_offers_its_earlier_answers_and_its_merge(chat, provider):
    compare(chat, provider, "A very long answer.", "Other words.", threads="on")
    provider.script("alpha", Says("A long answer."), Says("A merged answer."))
    chat.say("Shorter.")
    chat.post("merge", model="local/alpha")
    drive_all()

    assert offered(diff(chat)) == ["a", "b", "merge", "a-turn-1", "b-turn-1", "prompt-1", "prompt-2"]
    assert marked(diff(chat, left="a-turn-1", right="a")) == [["very"], []]
    assert marked(diff(chat, left="a", right="merge")) == [["long"], ["merged"]]


def test_samples_can_be_compared_and_make_no_two_columns_identical(chat, provider):
    provider.script("alpha", Says("Yes."), Says("No."))
    provider.script("beta", Says("Yes."), Says("No."))
    chat.arena("alpha", "beta")
    chat.say("Well?", samples=2)

    assert sorted(marked(diff(chat, left="a-sample-1", right="a-sample-2"))) == [["No"], ["Yes"]]
    assert "A, the shown sample" in diff(chat).text
    assert "Identical to" not in chat.html


def test_a_blind_diff_names_no_model_until_the_pick(chat, provider):
    compare(chat, provider, "One.", "Two.", blind="on", temperature=["0.3"])
    chat.post("merge", model="local/gamma")
    drive_all()

    assert tells("".join(diff(chat, right=key).text for key in offered(diff(chat)))) == []
    chat.on_comparison("judge", verdict="tie")
    assert "local/beta" in diff(chat).text


def test_a_models_markup_stays_text(chat, provider):
    compare(chat, provider, "<b>same</b> <i>", fenced("<script>x</script>", "<u>") + "\n<b>same</b>")

    assert not re.findall("<b>|<i>|<u>|<script>x", diff(chat).text)


def test_a_difference_in_white_space_alone_is_named(chat, provider):
    compare(chat, provider, "One two.", "One  two.")

    assert "only in white space" in diff(chat).text
    assert "Identical" not in chat.html


@pytest.mark.parametrize("limit", ["MAX_CHARACTERS", "MAX_LINES"])
def test_what_is_past_a_limit_is_refused_unread(chat, provider, monkeypatch, limit):
    compare(chat, provider, "One.\n" * 10, "Two.")
    monkeypatch.setattr(sections, limit, 5)

    response = diff(chat)

    assert "too long to compare" in response.text
    assert marked(response) == [[], []]
