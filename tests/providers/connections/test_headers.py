import pytest
from django.db import connection as database

from providers.connections import actions, pooled_keys
from providers.models import Connection, PooledConnection
from providers.pool.forms import PooledConnectionForm
from providers.prompts import Prompt
from tests.providers.reading import HELLO
from tests.streams.conftest import OnceDriver
from tests.support.forms import API_KEY, VAULT_PASSWORD
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all, fresh
from vault import lifecycle, unlock_lease
from vault.errors import UnreadableKey
from vault.models import Credential

NEW = "/providers/new/"
VALUE = "wrkspc_Zq81Lm0thinking4Tz"
HEADERS = f"X-Workspace: {VALUE}"


@pytest.fixture
def typed(provider, vault):
    return {
        "vendor": "custom",
        "name": "gate",
        "base_url": provider.url,
        "api_key": API_KEY,
        "headers": HEADERS,
    }


@pytest.fixture
def gate(owner, user, typed):
    owner.post(NEW, typed)
    return user.connections.get()


def headers_of(connection):
    endpoint = actions.open_endpoint(fresh(connection), connection.owner_id)
    return {name: value.reveal() for name, value in endpoint.extra_headers.items()}


def test_they_go_with_every_request_and_are_never_shown_or_stored_in_the_clear(gate, owner, provider, start):
    provider.script("alpha", refuses(403, f"Unknown workspace {VALUE}, or {VALUE[:12]}…"))
    _, reply = start("gate/alpha")
    drive_all()

    assert provider.requests
    for request in [*provider.list_requests, *provider.requests]:
        assert (request.headers["x-workspace"], request.headers["authorization"]) == (
            VALUE,
            f"Bearer {API_KEY}",
        )
    assert "Unknown workspace [key], or [key]" in fresh(reply).error
    pages = [owner.get(gate.get_absolute_url() + page).text for page in ["", "edit/"]]
    with database.cursor() as cursor:
        for table in database.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            pages.append(str(cursor.fetchall()))
    assert not any(VALUE[:10] in page for page in pages)
    assert gate.headers_credential.last_four == ""


def test_hiding_a_value_does_not_hide_which_parameter_was_refused(gate, provider, start, monkeypatch):
    monkeypatch.setattr(OnceDriver, "prompt", lambda *args: Prompt(HELLO, 100, effort="low"))
    provider.script("alpha", refuses(400, "thinking is not supported"), Says("Fine."))
    _, reply = start("gate/alpha")
    drive_all()

    assert fresh(reply).text == "Fine."


@pytest.mark.parametrize(
    "pasted",
    [
        "\ufeffX-One:a: b\r\n\r\n  x-two :  2\u00a0\r\n",
        "-H \"X-One: a: b\" \\\n  --header 'X-Two: 2'",
        '"X-One": "a: b",\n"X-Two": "2"',
    ],
)
def test_they_work_as_they_were_pasted(owner, user, typed, pasted):
    owner.post(NEW, typed | {"headers": pasted})

    assert headers_of(user.connections.get()) == {"x-one": "a: b", "x-two": "2"}


@pytest.mark.parametrize(
    "pasted",
    [
        *[VALUE, "X-Empty:", f"two words: {VALUE}", f"X-A: {VALUE}é", f"X-A: {VALUE}\x0bX-B: 1", "X-A: \0"],
        *[f"Host: {VALUE}", "Content-Length: 1", f"Authorization: {VALUE}", f"X-A: {VALUE}\nx-a: 2"],
        "\n".join(f"X-{number}: 1" for number in range(21)),
        "X-A: " + "x" * 9000,
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_one_is_refused_beside_its_field_without_being_shown(owner, user, typed, pasted):
    response = owner.post(NEW, typed | {"headers": pasted})

    assert (response.status_code, list(response.context["form"].errors)) == (400, ["headers"])
    assert VALUE not in response.text
    assert not user.connections.exists()


def test_without_a_key_they_may_carry_the_login_and_still_need_the_vault(owner, user, typed, provider):
    owner.post(NEW, typed | {"api_key": "", "headers": "Authorization: Basic YTpi"})

    saved = user.connections.get()
    assert provider.list_requests[-1].headers["authorization"] == "Basic YTpi"
    assert (saved.needs_vault, saved.is_own_server) == (True, False)

    owner.post(f"{saved.get_absolute_url()}edit/", {"api_key": API_KEY})
    assert provider.list_requests[-1].headers["authorization"] == f"Bearer {API_KEY}"


def test_they_stay_until_replaced_or_removed_and_leave_nothing_behind(gate, owner):
    edit = f"{gate.get_absolute_url()}edit/"

    owner.post(edit, {"api_key": "sk-another", "headers": ""})
    assert headers_of(gate) == {"x-workspace": VALUE}
    owner.post(edit, {"headers": "X-New: 1"})
    assert (headers_of(gate), Credential.objects.count()) == ({"x-new": "1"}, 2)
    owner.post(edit, {"remove_headers": "on"})
    assert (headers_of(gate), Credential.objects.count()) == ({}, 1)
    owner.post(edit, {"headers": HEADERS})
    owner.post(f"{gate.get_absolute_url()}remove/")
    assert not Credential.objects.exists()


def test_neither_saved_nor_kept_ones_follow_a_change_of_destination(gate, owner, typed, provider):
    elsewhere = {"base_url": f"{provider.url}/elsewhere", "api_key": "sk-another", "headers": ""}
    token = owner.post(NEW, typed | {"name": "a/b"}).context["kept"]
    provider.list_requests.clear()

    kept = owner.post(NEW, typed | elsewhere | {"name": "other", "kept": token})
    edited = owner.post(f"{gate.get_absolute_url()}edit/", elsewhere)

    assert [list(each.context["form"].errors) for each in [kept, edited]] == [["headers"], ["headers"]]
    assert provider.list_requests == []
    Connection.objects.update(base_url=elsewhere["base_url"], uses_key=False)
    with pytest.raises(UnreadableKey, match="headers"):
        headers_of(gate)


def test_they_survive_unlocking_and_are_asked_for_once_they_have_expired(owner, user, typed):
    unlock_lease.lock(user.pk)
    gate = owner.post(NEW, typed, follow=True)
    back = owner.post(gate.redirect_chain[-1][0], {"password": VAULT_PASSWORD}, follow=True)
    again = typed | {"headers": "", "kept_field": back.context["held"]}

    expired = owner.post(NEW, again | {"kept": "expired"})
    assert list(expired.context["form"].errors) == ["headers"]
    token = owner.post(NEW, typed | {"name": "a/b"}).context["kept"]
    owner.post(NEW, again | {"api_key": "", "kept": token})

    assert back.context["held"] == ["api_key", "headers"]
    assert VALUE not in gate.text + back.text
    assert headers_of(user.connections.get()) == {"x-workspace": VALUE}


def test_after_a_vault_reset_no_call_is_made_without_them(owner, user, typed, provider, start):
    owner.post(NEW, typed | {"api_key": ""})
    lifecycle.reset(user.pk)

    with pytest.raises(UnreadableKey):
        headers_of(user.connections.get())
    assert "Its extra headers went when your vault was reset" in owner.get("/providers/").text


def test_a_pooled_connection_seals_binds_and_moves_them(transactional_db, provider, settings):
    fields = {"name": "site", "vendor": "custom", "base_url": provider.url, "max_parallel": 3}
    form = PooledConnectionForm(fields | {"headers": HEADERS})
    assert form.is_valid()
    pooled = form.save()
    assert VALUE.encode() not in bytes(pooled.sealed_headers)

    moved = PooledConnectionForm(
        fields | {"base_url": f"{provider.url}/x"}, instance=PooledConnection.objects.get()
    )
    assert list(moved.errors) == ["headers"]
    assert pooled_keys.reseal_pooled_keys(settings.VAULT_KEY, "n" * 50) == 1
    settings.VAULT_KEY = "n" * 50
    assert headers_of(pooled) == {"x-workspace": VALUE}
