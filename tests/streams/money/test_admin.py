import pytest

from providers.catalogue import choices
from providers.connections import pooled_keys
from providers.facts import Price
from providers.models import Connection, OfferedModel, PooledConnection
from streams.models import Grant, Pool, Reply
from tests.streams.money.support import CENT, OPERATOR_KEY, cents_left, give, start_run
from tests.support.provider import refuses
from tests.support.runs import drive_all
from vault.errors import UnreadableKey

CONNECTIONS = "/admin/providers/pooledconnection/"
LISTS = [CONNECTIONS, *(f"/admin/streams/{name}/" for name in ["pool", "grant", "balance", "siteday"])]


def connection_form(provider, **fields):
    return {
        "name": "house",
        "vendor": "custom",
        "base_url": provider.url,
        "api_key": f" {OPERATOR_KEY}\n",
        "max_parallel": 12,
        "offered_models-TOTAL_FORMS": 1,
        "offered_models-INITIAL_FORMS": 0,
        "offered_models-0-model_id": "gamma",
        "offered_models-0-input_price": "0",
        "offered_models-0-output_price": "10000",
        "offered_models-0-is_offered": "on",
    } | fields


def test_staff_offer_a_model_and_give_credits_and_a_user_calls_it(staff, user, provider):
    assert staff.post(f"{CONNECTIONS}add/", connection_form(provider)).status_code == 302
    assert staff.post("/admin/streams/grant/add/", {"user": "ada", "nanos": "$1,50"}).status_code == 302
    assert (cents_left(user), Grant.objects.get().given_by) == (150, staff.user)

    start_run(user, "pooled/gamma")
    drive_all()

    assert Reply.objects.get().status == "done"
    assert provider.requests[0].headers["authorization"] == f"Bearer {OPERATOR_KEY}"
    assert [staff.get(page, follow=True).status_code for page in LISTS] == [200] * len(LISTS)


def test_the_key_is_write_only(staff, provider):
    refused = staff.post(f"{CONNECTIONS}add/", connection_form(provider, name="built-in"))
    staff.post(f"{CONNECTIONS}add/", connection_form(provider))
    connection = PooledConnection.objects.get()

    pages = [f"{CONNECTIONS}{connection.pk}/{page}/" for page in ["change", "history", "delete"]]
    seen = refused.text + "".join(staff.get(page).text for page in [CONNECTIONS, *pages])
    assert "That name is taken" in seen
    assert "Sealed" in seen
    assert OPERATOR_KEY[-8:] not in seen
    assert OPERATOR_KEY.encode() not in bytes(connection.sealed_key)


def test_an_edit_keeps_the_key_unless_the_address_changes(staff, pooled, provider):
    address = f"{CONNECTIONS}{pooled.pk}/change/"
    unchanged = connection_form(provider, api_key="", **{"offered_models-TOTAL_FORMS": 0})

    assert staff.post(address, unchanged | {"max_parallel": 5}).status_code == 302
    moved = staff.post(address, unchanged | {"base_url": f"{provider.url}/other"})

    assert "Enter it again" in moved.text
    assert pooled_keys.read_key(PooledConnection.objects.get(max_parallel=5)).reveal() == OPERATOR_KEY


def test_a_key_does_not_open_for_an_address_changed_in_the_database(user, pooled, provider):
    give(user, 100)
    Connection.objects.update(base_url=f"{provider.url}/other")

    start_run(user)
    drive_all()

    assert "out of order" in Reply.objects.get().error
    assert (provider.requests, cents_left(user)) == ([], 100)


def test_keys_move_to_a_new_server_key_once(pooled, settings):
    old, new = settings.VAULT_KEY, "n" * 40

    assert [pooled_keys.reseal_pooled_keys(old, new) for _ in range(2)] == [1, 0]

    with pytest.raises(UnreadableKey):
        pooled_keys.read_key(pooled)
    settings.VAULT_KEY = new
    assert pooled_keys.read_key(pooled).reveal() == OPERATOR_KEY


@pytest.mark.parametrize("price", ["", "-1", "1e30", "NaN"])
def test_an_offered_model_needs_a_real_price(staff, provider, price):
    form = connection_form(provider, **{"offered_models-0-output_price": price})

    assert "errorlist" in staff.post(f"{CONNECTIONS}add/", form).text
    assert not OfferedModel.objects.exists()


def test_users_connections_are_not_in_the_admin(staff, local):
    assert local.base_url not in staff.get(CONNECTIONS).text
    assert staff.get(f"{CONNECTIONS}{local.pk}/change/").status_code == 302
    assert staff.get("/admin/providers/connection/").status_code == 404


def test_removing_a_connection_keeps_the_books(staff, user, pooled):
    give(user, 100)
    start_run(user)
    drive_all()

    staff.post(f"{CONNECTIONS}{pooled.pk}/delete/", {"post": "yes"})

    assert not Connection.objects.filter(pk=pooled.pk).exists()
    assert (user.charges.count(), cents_left(user)) == (1, 97)


def test_staff_set_the_terms_in_dollars(staff):
    address = staff.get("/admin/streams/pool/").url
    assert 'value="10"' in staff.get(address).text

    staff.post(address, {"signup_grant_nanos": "0.25", "daily_cap_nanos": "1,000"})

    assert (Pool.current().signup_grant_nanos, Pool.current().daily_cap_nanos) == (25 * CENT, 100_000 * CENT)


@pytest.mark.parametrize(
    ("username", "amount", "message"),
    [
        ("ada", "-2", "At most $1.00"),
        ("ada", "0", "other than zero"),
        ("ada", "1e40", "errorlist"),
        ("nobody", "1", "Nobody has that username"),
        ("a\0", "1", "errorlist"),
    ],
)
def test_a_bad_grant_is_refused(staff, user, username, amount, message):
    give(user, 100)

    assert message in staff.post("/admin/streams/grant/add/", {"user": username, "nanos": amount}).text
    assert cents_left(user) == 100


def test_a_grant_cannot_be_edited_or_deleted(staff, user):
    give(user, 100)
    address = f"/admin/streams/grant/{Grant.objects.get().pk}"

    assert staff.get(f"{address}/change/").status_code == 200
    assert staff.post(f"{address}/change/", {"user": "ada", "nanos": "5"}).status_code == 403
    assert staff.post(f"{address}/delete/", {"post": "yes"}).status_code == 403


def test_staff_without_the_rights_reach_none_of_it(stranger):
    stranger.user.is_staff = True
    stranger.user.save()

    assert {stranger.get(page, follow=True).status_code for page in LISTS} == {403}
    assert stranger.post("/admin/streams/grant/add/", {"user": "bob", "nanos": "5"}).status_code == 403


def test_saving_warns_of_a_refused_key_or_a_misspelt_model(staff, provider):
    misspelt = connection_form(provider, **{"offered_models-0-model_id": "gama"})
    assert "does not list gama" in staff.post(f"{CONNECTIONS}add/", misspelt, follow=True).text

    provider.list_response = refuses(401)
    second = connection_form(provider, name="second")
    assert "refused the key" in staff.post(f"{CONNECTIONS}add/", second, follow=True).text


def test_what_the_operator_leaves_blank_comes_from_the_providers_list_but_never_the_price(
    staff, user, provider
):
    provider.models = [{"id": "gamma", "context_length": 8000, "pricing": {"prompt": "1", "completion": "1"}}]
    staff.post(f"{CONNECTIONS}add/", connection_form(provider))

    facts = choices.resolve(user, "pooled/gamma").facts

    assert (facts.context_length, facts.price) == (8000, Price(0, 10_000))
