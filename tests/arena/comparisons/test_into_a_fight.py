import re
from html import unescape

from notes.store import create_note
from tests.arena.support import picture
from tests.support.provider import Says, refuses


def fight_fields(html):
    found = re.findall(r'<input type="hidden" form="to-fight" name="(.*?)" value="(.*?)">', html, re.S)
    return {name: unescape(value).replace("\n", "\r\n") for name, value in found}


def test_let_them_fight_fills_in_the_prompt_and_the_answers_and_nothing_else(user, chat, provider):
    chat.post("/memory/", text="Private memory")
    note = create_note(user, "Private title", "Private drink")
    provider.script("alpha", Says('Tea, "always".'))
    provider.script("beta", refuses(400))
    provider.script("gamma", Says("Coffee."))
    chat.arena("alpha", "beta", "gamma")
    chat.say("Which drink?", notes=note.pk, images=picture())

    fields = fight_fields(chat.html)
    form = chat.post("/fights/prefill/", expect=200, **fields).text

    assert "Private" not in form
    assert "images are not copied" in form
    for part in ["Which drink?", "Tea, &quot;always&quot;.", "Coffee.", "local/alpha", "local/gamma"]:
        assert part in form
    assert not user.fights.exists()


def test_the_fight_form_takes_four_long_answers_as_they_come(user, chat, provider):
    provider.default = lambda request: Says(("x" * 999 + "\n") * 25)
    chat.arena("alpha", "alpha", "beta", "gamma")
    chat.say("Why?\n" * 5000)

    chat.post("/fights/new/", **fight_fields(chat.html))

    assert user.fights.get().fighters.count() == 4


def test_blind_columns_cannot_be_sent_to_fight(chat):
    chat.arena("alpha", "beta", blind="on")
    chat.say("Hi")
    assert fight_fields(chat.html) == {}

    chat.on_comparison("judge", verdict="tie")
    assert fight_fields(chat.html)["topic"] == "Hi"


def test_each_fighter_has_the_settings_of_its_column(user, chat):
    chat.arena(
        "alpha", "alpha", temperature=["0", "1.5"], effort=["high"], system_prompt=["", "Be a pirate."]
    )
    chat.say("Hi")

    assert "Be a pirate." in chat.post("/fights/prefill/", expect=200, **fight_fields(chat.html)).text
    chat.post("/fights/new/", **fight_fields(chat.html))

    settings = user.fights.get().fighters.values_list("temperature", "effort", "persona")
    assert list(settings) == [(0, "high", ""), (1.5, "", "Be a pirate.")]
