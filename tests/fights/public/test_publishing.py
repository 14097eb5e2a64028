import io

import pytest
from PIL import Image

from fights.public import publishing
from streams.models import Reply, Run
from tests.fights.support import Staged, stage
from tests.support.forms import fight_form
from tests.support.transcripts import finished_fight

PUBLIC_ADDRESSES = ["", "export.json", "card.png"]


def statuses(client, fight):
    return {client.get(fight.get_absolute_url() + each).status_code for each in PUBLIC_ADDRESSES}


def test_a_fight_is_readable_only_while_it_is_published(user, owner, client):
    fight = finished_fight(user)
    address = fight.get_absolute_url()
    assert statuses(client, fight) == {404}

    assert owner.post(f"{address}publish/").url == address
    assert statuses(client, fight) == {200}

    assert owner.post(f"{address}unpublish/").url == address
    assert statuses(client, fight) == {404}
    assert not fight.keywords.exists()


@pytest.mark.parametrize("command", ["publish/", "unpublish/"])
def test_only_the_owner_changes_visibility_and_only_by_post(fight, owner, stranger, client, command):
    address = fight.get_absolute_url() + command

    assert stranger.post(address).status_code == 404
    assert client.post(address).url.startswith("/accounts/login/")
    assert owner.get(address).status_code == 405


def test_publishing_again_does_not_move_a_fight_up_the_feed(fight, owner):
    first = fight.published_at
    for command in ["publish/", "unpublish/", "unpublish/", "publish/"]:
        owner.post(fight.get_absolute_url() + command)

    fight.refresh_from_db()
    assert fight.published_at == first


def test_a_hidden_fight_is_gone_for_all_but_its_owner_who_reads_why(fight, owner, stranger, client):
    address = fight.get_absolute_url()
    publishing.hide(fight, "It names a real person.")

    assert statuses(client, fight) == statuses(stranger, fight) == {404}
    assert stranger.post(f"{address}vote/", {"fighter": "Red"}).status_code == 404
    assert "It names a real person." in owner.get(address).text
    owner.post(f"{address}unpublish/")
    assert owner.post(f"{address}publish/").status_code == 409
    assert statuses(client, fight) == {404}


def test_a_hidden_question_does_not_return_as_a_rematch_or_a_copy(fight, owner, local, stranger):
    publishing.hide(fight, "No.")
    hidden = Staged(owner, fight.get_absolute_url())
    rematch = Staged(owner, hidden.post("rematch").url)
    copy = stage(owner, topic=" TEA  beats coffee!")
    hidden.post("delete")

    for each in (rematch, copy):
        assert "so it cannot be published" in each.page()
        each.post("publish", expect=409)
    stage(owner, topic="Cocoa wins.").post("publish")
    publishing.publish(finished_fight(stranger.user))


def test_a_hidden_question_does_not_return_through_a_published_draft(fight, owner, local):
    same, edited = stage(owner), stage(owner, topic="Cocoa wins.")
    same.post("publish")
    edited.post("publish")
    publishing.hide(fight, "No.")

    same.post("start")
    edited.post("edit", **fight_form())

    assert not same.row.is_public
    assert not edited.row.is_public


def test_a_restored_question_can_be_published_again(fight, owner, local):
    publishing.hide(fight, "No.")
    publishing.restore(fight)

    stage(owner).post("publish")


def test_nothing_public_shows_a_connection_an_error_an_email_or_a_control(
    fight, user, owner, stranger, client
):
    user.email = user.username = "ada@example.com"
    user.save()
    Reply.objects.update(status="stopped", error="upstream said no", notices=["a private notice"])
    Run.objects.update(status="paused", wanted="pause", reason="failed", detail="upstream said no")
    address = fight.get_absolute_url()
    secrets = ["private-box", "upstream said no", "a private notice", "formaction"]
    assert all(secret in owner.get(address).text for secret in secrets)

    for reader in (client, stranger):
        for page in [address, f"{address}export.json", "/feed/", "/feed/atom.xml", "/"]:
            text = reader.get(page).text
            assert [secret for secret in [*secrets, "ada@example.com"] if secret in text] == [], page


def test_a_shared_link_has_a_preview_card(published, client):
    fight = published(topic='Is "x" < y?')
    page = client.get(fight.get_absolute_url()).text

    assert '<meta property="og:title" content="Is &quot;x&quot; &lt; y?">' in page
    assert f'<meta property="og:image" content="http://testserver/fights/{fight.pk}/card.png">' in page


@pytest.mark.parametrize(
    "topic", ["Tea?", "word " * 4000, "W" * 20_000, "茶はコーヒーに勝る", "🍵", "a\nb"], ids=len
)
def test_any_question_makes_a_picture(published, client, topic):
    corners = [(f"{topic[:38].strip()}{seat}", "", "m" * 200) for seat in range(3)]
    fight = published(topic=topic, corners=corners)

    response = client.get(f"{fight.get_absolute_url()}card.png")

    assert Image.open(io.BytesIO(response.content)).size == (1200, 630)
