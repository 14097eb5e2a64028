"""Which position a memo names, and how firmly."""

import pytest
from django.test import Client

from fights.models import Judge
from providers.vendors import BUILTIN
from tests.fights.memos.support import JUDGES, ONE_MODEL, SPEECHES, TWO_MODELS, ordered, playing
from tests.fights.support import Staged
from tests.home.links.support import share

pytestmark = pytest.mark.usefixtures("local")


def found(export):
    return export["memo"]["position"], export["memo"]["strength"]


def rematch_of(fight):
    return Staged(fight.client, fight.post("rematch").url)


def test_one_model_on_every_side_and_a_unanimous_panel_are_firm(owner, provider):
    playing(provider)
    fight = ordered(owner)

    assert found(fight.run()) == ("Tea", "firm")
    for text in [fight.page(), owner.get(f"{fight.url}memo/").text, owner.get(f"{fight.url}export.md").text]:
        assert "Came through firmly" in text
        assert "Nothing here checks who is right" in text
        assert "Red 1 found, 0 not found; Blue 0 found, 1 not found" in text
    assert fight.page().index("Came through firmly") < fight.page().index('id="transcript"')
    Judge.objects.filter(model_id="gamma").update(vendor=BUILTIN)
    assert fight.export()["memo"]["doubts"] == ["A judge was a very small built-in model."]


@pytest.mark.parametrize(
    ("favourites", "judges", "finding"),
    [
        ({"gamma": "Tea", "delta": "Tea", "beta": "Coffee"}, [*JUDGES, "local/beta"], ("Tea", "leaning")),
        ({"gamma": "Tea"}, JUDGES, ("Tea", "leaning")),  # The other always picks the first speaker.
        ({"gamma": "Tea"}, JUDGES[:1], ("Tea", "leaning")),
        ({"gamma": "Coffee", "delta": "Coffee"}, JUDGES, ("Coffee", "leaning")),  # It invented a quote.
        ({"gamma": "Tea", "delta": "Coffee"}, JUDGES, (None, "none")),
        ({}, JUDGES, (None, "none")),
        ({}, [], (None, "none")),
    ],
)
def test_it_is_never_firmer_than_its_judges(owner, provider, favourites, judges, finding):
    playing(provider, favourite=lambda request: favourites.get(request.body["model"]))

    assert found(ordered(owner, judge_model=judges).run()) == finding


def test_a_panel_that_is_asked_later_changes_the_result_without_a_new_writing(owner, provider):
    playing(provider)
    fight = ordered(owner, judge_model=[])
    first = fight.run()["memo"]
    assert "Ask a panel" in owner.get(f"{fight.url}memo/").text

    later = fight.run("verdict", model=JUDGES)["memo"]

    assert (first["winner"], later["winner"], later["written_at"]) == (None, "Red", first["written_at"])


@pytest.mark.parametrize(("again", "finding"), [("Tea", ("Tea", "firm")), ("Coffee", (None, "none"))])
def test_different_models_are_firm_only_if_a_swapped_rematch_agrees(owner, provider, again, finding):
    playing(provider)
    fight = ordered(owner, TWO_MODELS)
    assert found(fight.run()) == ("Tea", "leaning")
    page = owner.get(f"{fight.url}memo/").text
    assert "the better debater, not the better option" in page
    assert "Rematch, sides swapped" in page
    playing(provider, favourite=lambda request: again)

    rematch = rematch_of(fight).run()

    assert found(fight.export()) == found(rematch) == finding


def test_a_rematch_that_was_won_with_an_invented_quote_makes_nothing_firm(owner, provider):
    playing(provider)
    fight = ordered(owner, TWO_MODELS)
    fight.run()
    playing(provider, speeches=SPEECHES | {"Tea": SPEECHES["Tea"] + " And “tea never fails” [2]."})

    rematch_of(fight).run()

    assert (found(fight.export()), fight.export()["memo"]["rematch"]) == (("Tea", "leaning"), "leans")


@pytest.mark.parametrize("again", ["Tea", "Coffee"])
def test_a_rematch_that_is_published_blind_leaves_a_reader_in_doubt(owner, provider, again):
    playing(provider)
    fight = ordered(owner)
    fight.run()
    playing(provider, favourite=lambda request: again)
    rematch = rematch_of(fight)
    rematch.run()
    rematch.post("publish", blind="on")

    export = Client().get(f"{share(owner, fight.url)}export.json").json()

    assert (found(export), export["memo"]["rematch"]) == (("Tea", "leaning"), "withheld")


def test_a_rematch_on_other_exhibits_does_not_count(owner, provider):
    playing(provider)
    fight = ordered(owner, TWO_MODELS)
    fight.run()
    rematch = rematch_of(fight)
    rematch.row.exhibits.filter(number=2).delete()

    rematch.run()

    assert (found(fight.export()), fight.export()["memo"]["rematch"]) == (("Tea", "leaning"), "unlike")


def test_a_person_against_a_model_is_never_firm(owner, provider):
    playing(provider)
    fight = ordered(owner, [{"model": "me", "position": "Tea"}, TWO_MODELS[1]])
    fight.run()

    export = fight.run("speak", text=SPEECHES["Tea"])

    assert found(export) == ("Tea", "leaning")
    assert "A person argued against a model" in export["memo"]["doubts"][0]


def test_sides_with_different_personas_are_not_firm(owner, provider):
    playing(provider)

    assert (
        found(ordered(owner, [ONE_MODEL[0] | {"persona": "A barrister."}, ONE_MODEL[1]]).run())[1]
        == "leaning"
    )


def test_a_judge_that_argued_every_side_is_not_said_to_favour_one(owner, provider):
    playing(provider)
    fight = ordered(owner, judge_model="local/alpha")

    assert fight.run()["verdict"]["winner"] == "Red"
    assert "favour" not in owner.get(f"{fight.url}verdict/").text
