import re
from html import unescape

import pytest

from notes.store import create_note
from tests.arena.support import calls, picture, turns
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all


@pytest.mark.parametrize(("command", "fields"), [("regenerate", {}), ("edit", {"prompt": "Reworded"})])
@pytest.mark.parametrize("worse", [refuses(404), Says("It breaks", finish=None)], ids=["failed", "broken"])
def test_a_version_that_does_worse_gives_way_before_the_next_prompt(chat, provider, command, fields, worse):
    provider.script("alpha", Says("Whole."), worse)
    chat.say("Hi")
    chat.post(command, **fields)
    chat.say("More")

    assert turns(provider.requests[-1]) == [("user", "Hi"), ("assistant", "Whole."), ("user", "More")]
    [kept] = chat.export["messages"][1]["versions"]
    assert (kept["prompt"], kept["status"]) == (fields.get("prompt", "Hi"), "failed")


def test_the_page_says_why_a_regenerate_failed_and_the_failure_can_be_chosen(chat, provider):
    provider.script("alpha", Says("Whole."), refuses(404))
    chat.say("Hi")
    chat.post("regenerate")
    drive_all()
    assert all(part in chat.html for part in ["Whole.", "so this version stays", "knows no such model"])

    chat.post(f"versions/{chat.row.exchanges.last().pk}")

    assert chat.export["messages"][1]["status"] == "failed"


def test_the_page_the_markdown_and_the_json_hold_the_same_record(user, owner, chat, provider):
    provider.script(
        "alpha",
        calls(("propose_memory", {"fact": "Keeps bees"})),
        Says("First answer"),
        calls(("propose_note", {"title": "Hive log", "text": "Queen seen"})),
        Says("Second answer"),
        Says("First column"),
        Says("Second column"),
        Says("Last answer"),
    )
    note = create_note(user, "Apiary", "Three hives")
    chat.say("First wording", images=picture("comb.png"), notes=note.pk, use_agent="on")
    chat.post("edit", prompt="Second wording")
    drive_all()
    chat.arena("alpha", "beta")
    chat.say("Compared prompt")
    chat.on_column("retry", 0)
    drive_all()
    chat.on_column("promote", 0)
    chat.say("Last prompt")

    def record(part):
        said = [part[key] for key in ["prompt", "name", "title", "text"] if part.get(key)]
        inner = [each for key in ["attachments", "proposals", "versions"] for each in part.get(key, [])]
        return said + [words for each in inner for words in record(each)]

    in_json = list(dict.fromkeys(words for message in chat.export["messages"] for words in record(message)))
    linked = re.findall(r'href="([^"]+/versions/\d+/)"', chat.html)
    pages = unescape(chat.html + "".join(owner.get(address).text for address in linked))
    markdown = owner.get(f"{chat.address}export.md").text

    assert in_json == [
        *["Second wording", "Apiary", "comb.png", "Second answer", "Hive log", "Queen seen"],
        *["First wording", "First answer", "Keeps bees"],
        *["Compared prompt", "Second column", "First column", "Last prompt", "Last answer"],
    ]
    assert [words for words in in_json if words not in pages] == []
    places = [markdown.index(words, markdown.index("## You")) for words in in_json]
    assert places == sorted(places)
