import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.storage import shares_of, size_of_row, size_of_rows
from home import records
from notes.models import ImportedFile, Note
from tests.arena.support import ChatPage, picture
from tests.support.environment import settings_from
from tests.support.forms import fight_form
from tests.support.runs import drive_all

TYPED = "What I typed"
MODELS = ["local/alpha", "local/beta"]
SMALL = {
    *["vault.Vault", "account.EmailConfirmation", "streams.Room", "rankings.Leaderboard", "admin.LogEntry"],
    *["providers.PooledConnection", "providers.OfferedModel", "accounts.User_groups"],
    "accounts.User_user_permissions",
}


def sizes(user):
    return {share.name: share.size for share in shares_of(user.pk)}


@pytest.fixture
def leave_room(user, settings):
    def leave(room):
        settings.STORAGE_BYTES = sum(sizes(user).values()) + room
        cache.clear()

    return leave


def test_a_public_site_has_a_quota_and_a_personal_one_has_none():
    assert settings_from(ALLOWED_HOSTS="sparring.example")["STORAGE_BYTES"] == 2**30
    assert settings_from()["STORAGE_BYTES"] == 0


def test_what_is_left_out_of_the_download_is_counted_too_unless_it_cannot_grow():
    assert set(records.LEFT_OUT) - SMALL == {table.label for table in records.DERIVED}


def test_each_kind_is_counted_for_its_owner_until_it_is_deleted(owner, user, local, stranger):
    empty = sizes(user)
    chat = ChatPage.start(owner, "local/alpha")
    chat.say("茶" * 10_000, images=picture(), files=SimpleUploadedFile("a.txt", b"A file."))
    chat.arena("alpha", "beta", save_as="Pair")
    line_up = f"/line-ups/{user.line_ups.get().pk}/"
    fight = owner.post("/fights/new/", fight_form(max_rounds=1)).url
    owner.post(f"{fight}start/")
    drive_all()
    prompt_set = owner.post("/prompt-sets/new/", {"prompts": "Go", "model": MODELS}).url
    note = owner.post("/notes/new/", {"title": "Tea", "text": "茶" * 100}).url

    assert [kind for kind, size in sizes(user).items() if not size] == [
        "Other things",
        "API answers, kept for a day",
    ]
    assert sizes(user)["Chats"] > 60_000  # The question, and the prompt as it was sent.
    assert size_of_rows(Note.objects.all()) == size_of_row(Note.objects.get())
    assert not any(sizes(stranger.user).values())
    for address in [chat.address, line_up, fight, prompt_set, note]:
        owner.post(f"{address}delete/")
    assert sizes(user) == empty


def test_a_full_account_stores_nothing_more_and_loses_nothing_typed(owner, user, local, provider, leave_room):
    chat = ChatPage.start(owner, "local/alpha")
    chat.say("Hello")
    draft = owner.post("/fights/new/", fight_form()).url
    note = owner.post("/notes/new/", {"title": "Tea", "text": "Hot"}).url
    leave_room(-1000)
    models = [apps.get_model(table.label) for table in records.EXPORTED]
    before = sizes(user), [model._base_manager.count() for model in models]

    for address, fields in [
        ("/chats/new/", {"model": "local/alpha", "prompt": TYPED}),
        ("/chats/new/arena/", {"model": MODELS}),
        (f"{chat.address}send/", {"prompt": TYPED, "images": picture()}),
        (f"{chat.address}send/", {"prompt": TYPED}),
        (f"{chat.address}edit/", {"prompt": TYPED}),
        (f"{chat.address}regenerate/", {}),
        (f"{chat.address}settings/", {"system_prompt": TYPED}),
        (f"{chat.address}arena/", {"model": MODELS}),
        ("/fights/new/", fight_form(topic=TYPED)),
        (f"{draft}edit/", fight_form(topic=TYPED)),
        (f"{draft}start/", {}),
        ("/prompt-sets/new/", {"prompts": TYPED, "model": MODELS}),
        ("/notes/new/", {"title": "More", "text": TYPED}),
        (f"{note}edit/", {"title": "Tea", "text": TYPED}),
        ("/notes/import/", {"files": SimpleUploadedFile("a.md", b"Text")}),
        ("/providers/new/", {"vendor": "custom", "name": "more", "base_url": provider.url}),
        ("/providers/model/?model=local/other", {"context_length": 4096}),
    ]:
        response = owner.post(address, fields)
        assert response.status_code in (400, 409), address
        assert "To make room, delete some" in response.text, address
        assert "/settings/#storage" in response.text, address
        assert TYPED in response.text or TYPED not in fields.values(), address
        assert (sizes(user), [model._base_manager.count() for model in models]) == before, address
    assert owner.post("/settings/download/").status_code == 200


def test_shortening_and_deleting_work_when_full_and_make_room_at_once(owner, leave_room):
    note = owner.post("/notes/new/", {"title": "Long", "text": "word " * 2000}).url
    leave_room(-5000)
    another = {"title": "Short", "text": "word"}

    assert owner.post(f"{note}edit/", {"title": "Long", "text": "word " * 1999}).status_code == 302
    assert "delete some notes." in owner.post("/notes/new/", another).text
    owner.post(f"{note}delete/")
    assert owner.post("/notes/new/", another).status_code == 302


def test_writes_between_two_counts_add_up(owner, user, leave_room):
    leave_room(100_000)

    answers = [
        owner.post("/notes/new/", {"title": "A", "text": "word " * 2000}).status_code for _ in range(5)
    ]

    assert answers == [302, 302, 302, 400, 400]


def test_a_send_that_waits_for_the_vault_keeps_no_images_past_the_quota(owner, keyed, leave_room):
    chat = ChatPage.start(owner, "keyed/alpha")
    owner.post("/vault/lock/")
    leave_room(100)

    assert TYPED in chat.post("send", prompt=TYPED, images=picture(), expect=400).text
    assert not chat.row.attachments.exists()


def test_an_import_that_fills_the_account_names_the_files_that_it_left(owner, leave_room):
    leave_room(70_000)

    owner.post(
        "/notes/import/", {"files": [SimpleUploadedFile(f"{n}.md", b"word%d " % n * 1700) for n in range(3)]}
    )

    files = ImportedFile.objects.order_by("pk")
    assert [file.result for file in files] == ["added", "refused", "refused"]
    assert "storage quota" in files[2].remark


def test_settings_shows_the_quota_only_where_there_is_one(owner, settings):
    assert "quota" not in owner.get("/settings/").text

    settings.STORAGE_BYTES = 2**30

    assert "of your quota of 1.0\xa0GB" in owner.get("/settings/").text
