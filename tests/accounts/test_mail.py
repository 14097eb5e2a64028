import html
import re

import pytest
from django.test import Client

from accounts import urls
from accounts.models import User
from tests.accounts.conftest import MAIL, PUBLIC, is_signed_in, sign_in, sign_up
from tests.support.environment import configure
from tests.support.forms import PASSWORD
from tests.support.services import free_port
from vault import unlock_lease

pytestmark = pytest.mark.django_db(transaction=True)
NEW_PASSWORD = {"password1": "another long one", "password2": "another long one"}


@pytest.fixture
def mailing(settings):
    configure(settings, **PUBLIC, **MAIL)


def link_in(message):
    return re.search(r"http://testserver(/\S+)", message.body)[1]


def test_a_public_account_works_only_once_its_address_is_confirmed(mailing, client, mailoutbox):
    assert sign_up(client).status_code == 400
    assert "Check your email" in client.get(sign_up(client, email="grace@example.org").url).text
    sign_in(client, "grace")
    assert not is_signed_in(client)

    link = link_in(mailoutbox[0])
    assert "grace@example.org" in client.get(link).text
    client.post(link)

    elsewhere = Client()
    sign_in(elsewhere, "Grace@example.org")
    assert is_signed_in(elsewhere)
    assert "no longer works" in elsewhere.get(link).text


def test_sign_up_does_not_tell_whose_address_is_known(mailing, mailoutbox):
    first = sign_up(Client(), "grace", email="grace@example.org")
    second = sign_up(Client(), "other", email="grace@example.org")

    assert (second.status_code, second.url) == (first.status_code, first.url)
    assert User.objects.count() == 1


def test_a_personal_site_with_mail_leaves_the_address_optional(settings, client, mailoutbox):
    configure(settings, **MAIL)

    sign_up(Client(), "without")
    sign_up(client, email="grace@example.org")

    assert is_signed_in(client)
    assert User.objects.count() == 2
    assert [message.to for message in mailoutbox] == [["grace@example.org"]]


def test_an_account_from_before_mail_was_set_up_can_sign_in_and_add_an_address(
    mailing, user, client, mailoutbox
):
    sign_in(client)
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    client.post("/accounts/email/", {"email": "ada@example.org", "action_add": ""})
    assert "ada@example.org" in client.get("/accounts/email/").text
    client.post(link_in(mailoutbox[0]))

    assert list(user.emailaddress_set.values_list("email", "verified")) == [("ada@example.org", True)]


def test_changing_the_address_asks_for_the_password_again(mailing, user, owner, mailoutbox):
    user.emailaddress_set.create(email="ada@example.org", verified=True, primary=True)

    response = owner.post("/accounts/email/", {"email": "new@example.org", "action_add": ""})

    assert response.url.startswith("/accounts/reauthenticate/")
    assert mailoutbox == []

    owner.post(response.url, {"password": PASSWORD}, follow=True)
    assert [message.to for message in mailoutbox] == [["new@example.org"]]


def test_a_reset_link_works_once_and_locks_the_vault(mailing, user, vault, client, mailoutbox):
    user.emailaddress_set.create(email="ada@example.org", verified=True, primary=True)
    assert "/accounts/password/reset/" in client.get("/accounts/login/").text
    client.post("/accounts/password/reset/", {"email": "ada@example.org"})
    link = link_in(mailoutbox[0])

    assert "is changed" in client.post(client.get(link).url, NEW_PASSWORD, follow=True).text

    assert not unlock_lease.is_unlocked(user.pk)
    assert sign_in(client).status_code == 400
    assert sign_in(client, password=NEW_PASSWORD["password1"]).status_code == 302
    assert "no longer works" in Client().get(link, follow=True).text


def test_a_reset_for_an_unknown_address_looks_the_same_and_sends_nothing(mailing, client, mailoutbox):
    response = client.post("/accounts/password/reset/", {"email": "nobody@example.org"})

    assert response.url == "/accounts/password/reset/done/"
    assert mailoutbox == []


def test_a_mail_server_that_is_away_is_reported_and_the_account_kept(mailing, settings, client, mailoutbox):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()

    page = client.get(sign_up(client, email="grace@example.org").url).text

    assert "could not send you an email" in page
    assert "email sent" not in page
    assert User.objects.count() == 1
    reset = client.post("/accounts/password/reset/", {"email": "grace@example.org"})
    assert reset.url == "/accounts/password/reset/"
    pages = [page, client.get(sign_in(client, "grace").url).text]
    pages.append(Client().get("/accounts/confirm-email/", follow=True).text)
    assert not any("Check your email" in each for each in pages)

    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    assert "Check your email" in client.get(sign_in(client, "grace").url).text
    assert len(mailoutbox) == 1


def test_a_mistyped_address_is_corrected_by_signing_up_again(mailing, client, mailoutbox):
    page = client.get(sign_up(client, email="grace@exmple.org", next="/feed/").url).text
    assert "grace@exmple.org" in page
    form = client.get(html.unescape(re.search(r'href="([^"]+)">Sign up again', page)[1])).text
    assert 'value="grace"' in form
    assert 'value="/feed/"' in form
    account = User.objects.get().pk

    assert sign_up(Client(), email="thief@example.org", **NEW_PASSWORD).status_code == 400
    sign_up(client, email="grace@example.org", next="/feed/")

    assert [message.to for message in mailoutbox] == [["grace@exmple.org"], ["grace@example.org"]]
    assert "no longer works" in Client().get(link_in(mailoutbox[0])).text
    assert client.post(link_in(mailoutbox[1])).url == "/feed/"
    assert is_signed_in(client)
    assert list(User.objects.values_list("pk", "email")) == [(account, "grace@example.org")]
    assert sign_up(Client(), email="later@example.org").status_code == 400


def test_a_correction_cannot_take_another_accounts_address(mailing, user, client):
    user.emailaddress_set.create(email="ada@example.org", verified=True, primary=True)
    sign_up(client, email="grace@exmple.org")

    assert sign_up(client, email="ada@example.org").status_code == 302
    assert User.objects.get(username="grace").email == "grace@exmple.org"


def test_without_mail_the_reset_page_says_what_to_do(user, client, mailoutbox):
    User.objects.update(email="ada@example.org")

    response = client.post("/accounts/password/reset/", {"email": "ada@example.org"})

    assert response.status_code == 409
    assert "sparring changepassword" in response.text
    assert mailoutbox == []


@pytest.mark.parametrize("variables", [{}, PUBLIC | MAIL], ids=["without mail", "with mail"])
def test_every_account_page_is_our_own_and_has_no_dead_link(settings, variables, user):
    configure(settings, **variables)
    user.emailaddress_set.create(email="ada@example.org", verified=True, primary=True)
    fixed = [f"/accounts/{route.pattern}" for route in urls.urlpatterns if "<" not in str(route.pattern)]
    keyed = ["/accounts/confirm-email/bad/", "/accounts/password/reset/key/1-bad/"]
    for signed_in in [False, True]:
        client, links = Client(), set()
        if signed_in:
            client.force_login(user)
        for address in fixed + keyed:
            response = client.get(address, follow=True)
            assert response.status_code == 200, address
            assert "site-packages" not in response.templates[0].origin.name, address
            links |= set(re.findall(r'href="(/accounts/[^"]*)"', response.text))
        assert {client.get(link, follow=True).status_code for link in links} == {200}
        for address in fixed + keyed:
            assert client.post(address, {"confirmed": "1"}).status_code < 500, address
            if signed_in:
                client.force_login(user)
