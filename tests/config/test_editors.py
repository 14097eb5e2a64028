"""Every page that overwrites something warns of a change made since it was opened."""

import re

import pytest

from notes.store import create_note
from providers.models import PooledConnection
from streams.models import Pool
from tests.arena.support import ChatPage
from tests.support.forms import fight_form

pytestmark = pytest.mark.usefixtures("local")
WARNING = "has changed since you opened it"
FIRST, OTHERS, MINE = "1101", "2202", "3303"


def text_in(name, **fixed):
    return lambda value: {name: value, **fixed}


@pytest.fixture
def editors(user, owner, local, provider):
    """Each gives its address, and the form that saves a value there."""

    def as_superuser(address):
        type(user).objects.filter(pk=user.pk).update(is_staff=True, is_superuser=True)
        return address

    def chat():
        return ChatPage.start(owner, "local/alpha").address

    def pooled_connection():
        fields = {"name": "site", "vendor": "custom", "dialect": "openai", "base_url": provider.url}
        row = PooledConnection.objects.create(**fields, max_parallel=1)
        offers = {"offered_models-TOTAL_FORMS": 0, "offered_models-INITIAL_FORMS": 0}
        address = as_superuser(f"/admin/providers/pooledconnection/{row.pk}/change/")
        return address, lambda value: fields | offers | {"name": f"site{value}", "max_parallel": 1}

    def pool():
        address = as_superuser(f"/admin/streams/pool/{Pool.current().pk}/change/")
        return address, text_in("daily_cap_nanos", signup_grant_nanos=0)

    return {
        "note": lambda: (f"{create_note(user, 'A', '').get_absolute_url()}edit/", text_in("text", title="A")),
        "memory": lambda: ("/memory/", text_in("text")),
        "default system prompt": lambda: ("/chats/defaults/", text_in("system_prompt")),
        "chat's system prompt": lambda: (f"{chat()}settings/", text_in("system_prompt")),
        "chat's title": lambda: (f"{chat()}settings/", text_in("title")),
        "line-up": lambda: (f"{chat()}arena/", text_in("system_prompt", model=["local/alpha", "local/beta"])),
        "draft": lambda: (
            f"{owner.post('/fights/new/', fight_form()).url}edit/",
            lambda value: fight_form({"model": "local/alpha", "persona": value}, "local/beta"),
        ),
        "correction": lambda: ("/providers/model/?model=local/alpha", text_in("context_length")),
        "connection": lambda: (f"{local.get_absolute_url()}edit/", text_in("total_seconds")),
        "pooled connection": pooled_connection,
        "pool": pool,
    }


def version_on(response):
    [version] = re.findall(r'name="version" value="(\w+)"', response.text)
    return {"version": version}


def value_on(response):
    [value] = set(re.findall(rf'(?:value="(?:site)?|>\n)({FIRST}|{OTHERS}|{MINE})\b', response.text))
    return value


@pytest.mark.parametrize(
    "name",
    [
        *["note", "memory", "default system prompt", "chat's system prompt", "chat's title", "line-up"],
        *["draft", "correction", "connection", "pooled connection", "pool"],
    ],
)
def test_an_editor_warns_once_and_keeps_both_texts_until_then(owner, editors, name):
    address, form = editors[name]()
    assert owner.post(address, form(FIRST)).status_code == 302  # A script sends no version.
    opened = version_on(owner.get(address))
    assert owner.post(address, form(OTHERS) | opened).status_code == 302

    refused = owner.post(address, form(MINE) | opened)

    assert WARNING in refused.text
    assert (value_on(refused), value_on(owner.get(address))) == (MINE, OTHERS)
    assert owner.post(address, form(MINE) | version_on(refused)).status_code == 302
    assert value_on(owner.get(address)) == MINE


def test_a_change_to_something_else_is_no_cause_for_a_warning(owner):
    chat = ChatPage.start(owner, "local/alpha")
    settings, defaults = (
        version_on(owner.get(f"{chat.address}settings/")),
        version_on(owner.get("/settings/")),
    )
    chat.post("settings", model="local/beta", use_notes="on")
    chat.post("/memory/", text="I keep bees.")

    chat.post("settings", title="Renamed", **settings)
    chat.post("/chats/defaults/", system_prompt="Be terse.", **defaults)

    assert chat.row.title == "Renamed"


def test_reshaping_a_draft_keeps_the_version_that_was_opened(owner, editors):
    address, form = editors["draft"]()
    opened = version_on(owner.get(address))
    owner.post(address, form(OTHERS))

    assert version_on(owner.post(address, form(MINE) | opened | {"reshape": "add"})) == opened


def test_removing_corrections_warns_too(owner, local, editors):
    address, form = editors["correction"]()
    opened = version_on(owner.get(address))
    owner.post(address, form(OTHERS))

    assert WARNING in owner.post(address, opened | {"reset": "1"}).text
    assert local.corrections.get().context_length == int(OTHERS)
