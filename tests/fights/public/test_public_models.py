from importlib import import_module

import pytest
from django.apps import apps
from django.template.loader import render_to_string

from fights.display import poster
from fights.display.page import page_context
from fights.models import Keyword, Referee
from fights.public import publishing
from streams.models import Reply
from streams.viewers import SPECTATOR
from tests.rankings.support import public_fight, shown
from tests.support.transcripts import finished_fight

CORNERS = [("Red", "For", "/home/someone/clients/acme/q4.gguf"), ("Blue", "No", "ft:gpt-4o:acme:someone:9x")]


@pytest.fixture
def fight(user):
    fight = finished_fight(user, corners=CORNERS, mode="refereed")
    Referee.objects.create(fight=fight, vendor="fireworks", model_id="accounts/acme/models/judge")
    Reply.objects.filter(text="Tea is calming.").update(model_id="/srv/acme/replaced.gguf")
    return fight


@pytest.mark.parametrize(("command", "says"), [("unpublish", "would see"), ("publish", "see")])
def test_the_owner_sees_the_public_names_before_and_after_publishing(fight, owner, command, says):
    page = owner.post(f"{fight.get_absolute_url()}{command}/", follow=True).text
    names = page.split(f"Readers {says} you")[1].split("</p>")[0]

    for name in ["custom/q4.gguf", "custom/ft:gpt-4o", "fireworks/judge", "custom/replaced.gguf"]:
        assert f">{name}<" in names
    assert CORNERS[0][2] in page


def test_nothing_that_a_reader_can_fetch_holds_a_path_or_an_account(fight, client, monkeypatch):
    publishing.publish(fight)
    address = fight.get_absolute_url()
    monkeypatch.setattr(poster, "_draw", lambda *words: repr(words).encode())
    pages = [address + each for each in ["", "export.json", "export.md", "card.png"]]
    texts = {page: client.get(page).text for page in [*pages, "/", "/feed/", "/feed/atom.xml"]}
    texts["frame"] = render_to_string("fights/update.html", page_context(fight, SPECTATOR))
    texts["keywords"] = " ".join(Keyword.objects.values_list("word", flat=True))

    assert [name for name, text in texts.items() if "acme" in text or "someone" in text] == []
    assert [name for name, text in texts.items() if "q4.gguf" not in text] == []
    for query, found in [({"q": "acme"}, 0), ({"model": "/home/s"}, 0), ({"model": "q4.gguf"}, 1)]:
        assert len(client.get("/feed/", query).context["cards"]) == found


def test_a_private_model_is_not_on_the_public_leaderboard(user):
    public_fight(
        user, "openai/ft:gpt-4o:acme::9x", "together/acme/gpt-4o", "openai/a", "openai/b", votes=[0, 2]
    )

    assert shown().keys() == {"a", "b"}


def test_an_upgrade_takes_private_names_out_of_the_search_and_remembers_what_is_hidden(fight):
    migration = import_module("fights.migrations.0004_published_fights")
    publishing.publish(fight)
    expected = set(fight.keywords.values_list("word", flat=True))
    fight.keywords.create(word="acme")
    fight.hidden_at = fight.published_at
    fight.save()

    migration.index_by_public_ids(apps, None)
    migration.record_hidden_questions(apps, None)

    assert set(fight.keywords.values_list("word", flat=True)) == expected
    assert publishing.repeats_hidden_question(fight)
