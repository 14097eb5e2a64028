import pytest

from tests.arena.support import turns
from tests.support.provider import refuses
from tests.support.runs import drive_all

TUNED = {"temperature": ["0", "1.5"], "effort": ["high"], "system_prompt": ["Speak like a pirate."]}


def test_the_chat_goes_on_as_the_promoted_column_did(owner, chat, provider):
    chat.post("settings", system_prompt="Be plain.")
    chat.arena("beta", "gamma", **TUNED)
    chat.say("Hi")
    chat.on_column("promote", 0)
    chat.say("More")
    chat.post("regenerate")
    drive_all()

    column, *later = provider.requests_to("beta")
    assert column.body["temperature"] == 0
    for request in later:
        assert request.body | {"messages": []} == column.body | {"messages": []}
        assert turns(request)[0] == ("system", "Speak like a pirate.")
    assert (len(later), chat.export["effort"]) == (2, "high")
    sheet = owner.get(f"{chat.address}settings/").text
    assert all(
        part in sheet for part in ['value="0.0"', '"high" selected', "pirate.</textarea>", "Be plain."]
    )


def test_a_chats_tuning_changes_only_when_posted_and_can_be_cleared(chat, provider):
    chat.post("settings", temperature="0,7", effort="low")
    chat.post("settings", title="Renamed")
    assert "2" in chat.post("settings", temperature="3", expect=400).context["form"].errors["temperature"][0]
    chat.say("One")
    chat.post("settings", temperature="", effort="")
    chat.say("Two")

    assert [request.body.get("temperature") for request in provider.requests] == [0.7, None]
    assert chat.export["effort"] is None


def test_a_column_with_no_temperature_of_its_own_has_the_chats_and_shows_it(chat, provider):
    chat.post("settings", temperature="0.7")
    chat.arena("alpha", "beta", temperature=["0"])
    chat.say("Hi")

    assert [provider.requests_to(model)[0].body["temperature"] for model in ["alpha", "beta"]] == [0, 0.7]
    assert "temperature 0.7" in chat.html


def test_promote_is_not_offered_on_a_column_with_no_text(chat, provider):
    provider.script("alpha", refuses(400))
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    assert "Promote to chat" not in chat.html
    chat.on_column("promote", 0, expect=409)
    drive_all()

    assert [f"promote-{column['id']}" in chat.html for column in chat.columns] == [False, True]


@pytest.mark.parametrize(
    ("blind", "models"),
    [("on", ["", "", "", ""]), ("on", ["local/gamma", "local/delta"]), ("", ["local/alpha", "local/beta"])],
    ids=["blind and empty", "blind with others", "named and the same"],
)
def test_the_picker_does_not_forfeit_the_pick(owner, chat, blind, models):
    chat.arena("alpha", "beta", blind=blind)
    chat.say("Hi")
    before, form = chat.columns, owner.get(f"{chat.address}arena/").context["form"]

    chat.post("arena", model=models, blind=blind, version=form["version"].value())

    assert chat.columns == before
    assert [each.model for each in chat.row.contenders.all()] == (
        models if any(models) else ["local/alpha", "local/beta"]
    )
    chat.on_column("promote", 0)
    assert (chat.comparison.verdict, chat.comparison.blind) == ("winner", bool(blind))
