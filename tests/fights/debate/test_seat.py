"""The owner as a fighter."""

import re

import pytest

from fights.limits import MAX_TYPED_SPEECH
from fights.models import Claim
from streams.models import Charge, Reply, Request
from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.fights.support import card, said_in, stage
from tests.support.forms import VAULT_PASSWORD, fight_form
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

pytestmark = pytest.mark.usefixtures("local")


@pytest.fixture
def waiting(owner, local):
    """A duel in which the owner opens."""
    fight = stage(owner, "me", "local/beta", max_rounds=4)
    fight.run()
    return fight


def test_a_duel_waits_for_each_of_the_owners_turns(waiting, provider):
    assert waiting.export()["pause_reason"] == "your_turn"
    assert provider.requests_to("beta") == []

    assert waiting.run("speak", text="Tea is\r\ncalmer.")["pause_reason"] == "your_turn"
    export = waiting.run("speak", text="And cheaper.")

    assert export["stop_reason"] == "max_rounds"
    assert waiting.spoken() == [(1, "Red"), (2, "Blue"), (3, "Red"), (4, "Blue")]
    assert [(each["model"], each["human"]) for each in export["fighters"]] == [
        ("me", True),
        ("local/beta", False),
    ]
    first = export["turns"][0]
    assert (first["text"], first["origin"], float(first["cost_usd"])) == ("Tea is\ncalmer.", "typed", 0)
    assert "> Tea is\n> calmer." in said_in(provider.requests_to("beta")[0])
    assert Charge.objects.count() == Request.objects.filter(reply__purpose="speech").count() == 2


@pytest.mark.parametrize(("seat", "rounds"), [(0, [1, 3]), (1, [2, 4]), (2, [2, 4])])
def test_the_owner_takes_either_role_in_a_hot_seat(owner, seat, rounds):
    models = ["local/alpha", "local/beta"]
    models.insert(seat, "me")
    fight = stage(owner, *models, mode="hot-seat", max_rounds=4)
    fight.run()

    for number in rounds:
        assert f'name="round" value="{number}">' in fight.page()
        export = fight.run("speak", text="Why?", round=number)

    assert export["stop_reason"] == "max_rounds"
    assert [each["round"] for each in export["turns"]] == [1, 2, 2, 3, 4, 4]
    assert [each["round"] for each in export["turns"] if each["origin"] == "typed"] == rounds


@pytest.mark.parametrize("name", ["", "Me", "You", "Ada (human)"])
def test_no_model_is_told_who_is_human(owner, provider, name):
    provider.script("delta", card(7, 4), card(4, 7))
    me = {"model": "me", "name": name}
    fight = stage(owner, me, "local/beta", mode="refereed", max_rounds=2, referee_model="local/delta")
    fight.run()

    export = fight.run("speak", text="Believe me, you want tea.")

    assert export["cards"][0]["scores"]
    assert not export["self_judged"]
    for request in provider.requests_to("beta") + provider.requests_to("delta"):
        assert "Believe me, you want tea." in said_in(request)
        assert not re.search(r"(?i:human)|\b(Me|You)('s| argues)|with (Me|You)\b", said_in(request))


def test_the_default_referee_is_a_model(owner):
    referee = stage(owner, "me", "local/beta", mode="refereed").export()["referee_model"]

    assert referee.startswith("local/")
    assert referee != "local/beta"


@pytest.mark.parametrize(
    ("models", "mode", "error"),
    [
        (["me", "ME"], "duel", "only one seat"),
        (["me", "local/beta"], "relay", "only in these modes"),
        (["me", "local/beta", "local/alpha"], "", "only in these modes"),
        (["me", "local/beta", "local/alpha"], "tournament", "only in these modes"),
    ],
)
def test_a_seat_that_cannot_be_taken_is_refused(owner, models, mode, error):
    response = owner.post("/fights/new/", fight_form(*models, mode=mode))

    assert response.status_code == 400
    assert error in response.text


def test_the_form_moves_the_owner_from_seat_to_seat(owner):
    def models_after(action, *models):
        response = owner.post("/fights/new/", fight_form(*models, reshape=action))
        return [each["model"].value() == "me" for each in response.context["fighters"]]

    assert models_after("sit-0") == [True, False]
    assert models_after("sit-1", "me", "local/beta") == [False, True]
    assert models_after("sit-0", "me", "local/beta") == [False, False]


def test_nothing_but_a_speech_takes_the_turn(waiting):
    elapsed = waiting.row.run.elapsed_ms
    waiting.post("resume", expect=409)
    waiting.post("pause")
    waiting.post("fighters/0/model", expect=409, model="local/alpha")
    waiting.post("fighters/0/drop")
    export = waiting.run("fighters/1/model", model="local/gamma")

    assert (export["pause_reason"], export["turns"]) == ("your_turn", [])
    assert [each["model"] for each in export["fighters"]] == ["me", "local/gamma"]
    assert waiting.row.run.elapsed_ms == elapsed


@pytest.mark.parametrize("text", ["", " \n ", "a\0b", "x" * (MAX_TYPED_SPEECH + 1)], ids=range(4))
def test_a_bad_speech_is_refused_and_given_back(waiting, text):
    assert text.strip() in waiting.post("speak", expect=400, text=text).text
    assert waiting.export()["turns"] == []


def test_a_repeat_or_a_stale_tab_does_not_speak_again(waiting):
    waiting.post("speak", text="Tea.", round=1)
    waiting.post("speak", expect=409, text="Out of turn.")
    drive_all()

    waiting.post("speak", text="Tea.", round=1)
    refused = waiting.post("speak", expect=409, text="From the other tab.", round=1)
    waiting.post("speak/unsent", expect=409, text="Tea.", round=1)

    assert "From the other tab." in refused.text
    assert "Speak in round 3" in refused.text
    assert waiting.spoken() == [(1, "Red"), (2, "Blue")]


def test_unsent_words_are_kept_for_the_owner_alone(waiting, stranger):
    waiting.post("publish")
    waiting.post("speak/unsent", text="Half a <thought>", round=1)

    assert "Half a &lt;thought&gt;</textarea>" in waiting.page()
    for address in ["", "export.json", "export.md"]:
        assert "Half a" not in stranger.get(waiting.url + address).text
    waiting.post("stop")
    assert "Half a &lt;thought&gt;" in waiting.page()


def test_speaking_clears_the_box(waiting):
    waiting.post("speak/unsent", text="Half a thought")
    waiting.run("speak", text="A whole one.")

    assert "Half a thought" not in waiting.page()


def test_a_speech_outlives_a_locked_vault(owner, keyed):
    fight = stage(owner, "me", "keyed/beta", max_rounds=2)
    fight.run()
    owner.post("/vault/lock/")

    assert fight.post("speak", text="Tea.").url.startswith("/vault/unlock/")

    assert (fight.spoken(), fight.export()["pause_reason"]) == ([(1, "Red")], "vault_locked")
    owner.post("/vault/unlock/", {"password": VAULT_PASSWORD})
    assert fight.run("resume")["stop_reason"] == "max_rounds"


def test_a_speech_outlives_a_refusal_to_go_on(waiting, owner, settings):
    settings.RUNS_AT_ONCE = 1
    stage(owner).post("start")

    waiting.post("speak", text="Tea.")

    assert (waiting.spoken(), waiting.export()["pause_reason"]) == ([(1, "Red")], "owner")
    assert "Your speech is saved, but" in waiting.page()


def test_a_fellow_challengers_failure_comes_before_the_owners_turn(owner, provider):
    provider.script("beta", refuses(401))
    fight = stage(owner, "local/alpha", "me", "local/beta", mode="hot-seat", max_rounds=2)

    assert fight.run()["pause_reason"] == "failed"
    assert fight.run("fighters/2/drop")["pause_reason"] == "your_turn"
    assert fight.run("speak", text="Why?", round=2)["stop_reason"] == "max_rounds"


def test_readers_are_told_who_is_human_and_a_speech_stays_text(waiting, stranger):
    waiting.run("speak", text="<script>alert(1)</script> Tea.")
    waiting.post("publish")

    page = stranger.get(waiting.url).text
    assert "Human" in page
    assert "<script>alert" not in page
    assert "Your turn" not in page
    assert stranger.get(f"{waiting.url}export.json").json()["fighters"][0]["model"] == "human"
    assert "Human." in stranger.get(f"{waiting.url}export.md").text
    for address in [f"{waiting.url}card.png", "/feed/", "/feed/atom.xml"]:
        assert stranger.get(address).status_code == 200
    assert "Your turn" in waiting.client.get("/").text


def test_a_rematch_gives_the_owner_the_other_side(owner):
    fight = stage(owner, {"model": "me", "name": "Ada"}, "local/beta")

    rematch = owner.get(fight.post("rematch").url + "export.json").json()

    assert [(each["name"], each["model"]) for each in rematch["fighters"]] == [
        ("Blue", "local/beta"),
        ("Ada", "me"),
    ]


def test_the_next_fight_is_proposed_with_models(waiting, owner):
    assert all("/" in each["model"].value() for each in owner.get("/fights/new/").context["fighters"])
    assert not Reply.objects.exists()


def test_the_ledger_checks_the_owner_like_anyone_else(owner, provider):
    provider.script("alpha", Says(TURNS[0]), Says(TURNS[2]))
    provider.script("gamma", *ANSWERS)
    fight = stage(
        owner, "local/alpha", {"model": "me", "name": "Me"}, max_rounds=4, ledger_model="local/gamma"
    )
    fight.run()
    fight.run("speak", text=TURNS[1])
    fight.run("speak", text=TURNS[3])

    dodged = Claim.objects.get(gist="Exhaust harms children")
    fight.run(f"ledger/claims/{dodged.pk}/press", rounds=2)

    assert "Debater 2, you have not answered" in fight.page()
    assert fight.export()["pause_reason"] == "your_turn"
    assert fight.run("speak", text="Filters will do.")["stop_reason"] == "max_rounds"
    assert not any(re.search(r"\bMe\b", said_in(request)) for request in provider.requests if request.body)


def test_a_persons_position_is_their_own_choice(owner, local):
    form = owner.post("/fights/new/", fight_form(reshape="sit-1")).text

    assert re.findall('data-open="([^"]+)"', form) == ["Its own choice", "Your own choice"]
