import re

import pytest

from tests.arena.comparisons.test_blind import tells
from tests.arena.differences.test_marking import fenced
from tests.arena.differences.test_pages import compare
from tests.support.provider import Says
from tests.support.runs import drive_all

PAGE = fenced('<p onclick="go()">A page</p>', "html")
DIAGRAM = fenced("graph TD; One-->Two", "mermaid")


def frames(response):
    return re.findall(r'<iframe [^>]*src="([^"]+)"', response.text)


def sheet(chat):
    return chat.client.get(f"{chat.comparison.get_absolute_url()}preview/")


def test_there_is_no_button_without_something_to_preview(chat, provider):
    compare(chat, provider, "One.", fenced("pass", "python"))

    assert "/preview/" not in chat.html


def test_nothing_runs_until_it_is_asked_for(chat, provider):
    compare(chat, provider, PAGE, DIAGRAM, "Only words.")

    assert 'id="preview"' in chat.html
    assert not re.findall(r"<iframe|/sandbox/|mermaid\S*\.js", chat.html)
    page, diagram = (chat.client.get(each).text for each in frames(sheet(chat)))
    assert ("A page" in page, "mermaid-" in page, "mermaid-" in diagram) == (True, False, True)
    assert "<p onclick" not in page  # Only the frame inside it has the markup.
    assert sheet(chat).text.count("has no HTML, SVG or Mermaid") == 1


def test_a_blind_preview_names_no_model_nor_a_merges(chat, provider):
    compare(chat, provider, PAGE, DIAGRAM, blind="on")
    provider.script("gamma", Says(PAGE))
    chat.post("merge", model="local/gamma")
    drive_all()

    sandboxes = frames(sheet(chat))
    responses = [sheet(chat), *map(chat.client.get, sandboxes)]
    responses += [chat.client.get(each.replace("sandbox", "preview")) for each in sandboxes]

    assert len(sandboxes) == 3
    assert (
        tells(re.sub(r"nonce[-=]\S+", "", "".join(f"{each.headers}{each.text}" for each in responses))) == []
    )


@pytest.mark.parametrize("is_in_a_thread", [False, True])
def test_a_chats_answer_and_a_threads_earlier_one_have_a_preview_of_their_own(chat, provider, is_in_a_thread):
    provider.script("alpha", Says(PAGE))
    if is_in_a_thread:
        chat.arena("alpha", "beta", threads="on")
    chat.say("Build it.")
    chat.say("Explain it.")

    [address] = re.findall(r'href="(\S+/preview/)"', chat.html)
    [frame] = frames(chat.client.get(address))

    assert "A page" in chat.client.get(frame).text


@pytest.mark.parametrize("number", ["0", "2", "-1", "x", "9" * 5000])
def test_a_number_that_names_no_preview_says_so_in_the_frame(chat, provider, number):
    compare(chat, provider, PAGE, "Two.")
    [frame] = frames(sheet(chat))

    response = chat.client.get(frame.replace("number=1", f"number={number}"))

    assert "There is no HTML" in response.text
    assert response["Content-Security-Policy"].startswith("sandbox ")


@pytest.mark.parametrize(
    ("browser", "runs"),
    [
        ("AppleWebKit/537.36 Chrome/152.0.0.0 Safari/537.36 Edg/152.0.0.0", True),
        ("AppleWebKit/537.36 Chrome/151.0.0.0 Safari/537.36", False),
        ("AppleWebKit/605.1.15 CriOS/156.0.0.0 Mobile/15E148 Safari/604.1", False),
        ("Gecko/20100101 Firefox/153.0", False),
        ("", False),
    ],
)
def test_scripts_run_unasked_only_in_a_browser_that_can_confine_them(chat, provider, browser, runs):
    compare(chat, provider, PAGE, DIAGRAM, fenced("<p>Still</p>", "html"))
    chat.client.defaults["HTTP_USER_AGENT"] = browser
    page, diagram, _ = frames(sheet(chat))

    def allows_scripts(address):
        return "script-src 'unsafe-inline'" in chat.client.get(address)["Content-Security-Policy"]

    assert allows_scripts(page) == runs
    assert sheet(chat).text.count("Run its scripts anyway") == (0 if runs else 1)
    assert allows_scripts(f"{page}&scripts=on")
    assert not allows_scripts(f"{diagram}&scripts=on")
