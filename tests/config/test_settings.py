import re

import pytest
from django.core.exceptions import ImproperlyConfigured

from config import assets
from tests.support.environment import settings_from
from tests.support.site import ROOT

READS = re.compile(r"""\b(?:env|environ|getenv|secret)[.\w]*[(\[]\s*"([A-Z][A-Z_0-9]+)\"""")
SERVICE = {
    "DATABASE_URL": "postgres://database.invalid/sparring",
    "REDIS_URL": "redis://redis.invalid",
    "SECRET_KEY": "a" * 50,
    "SPARRING_VAULT_KEY": "b" * 50,
}


def test_the_manual_has_a_row_for_every_setting_and_no_other():
    read = set(READS.findall((ROOT / "config" / "settings.py").read_text()))
    table = (ROOT / "docs" / "service.md").read_text().split("\n## Settings\n")[1].split("\n## ")[0]

    assert read == set(re.findall(r"^\| `([A-Z_0-9]+)` \|", table, re.MULTILINE))


@pytest.mark.parametrize(
    "variables",
    [
        {"SPARRING_RUNS_AT_ONCE": "-1"},
        {"SPARRING_MAX_REQUEST_MB": "lots"},
        {"SPARRING_HTTPS": "ture"},
        {"SPARRING_DEBUG": "true", "ALLOWED_HOSTS": "sparring.test"},
        {"SPARRING_RATE_LIMITS": '{"signup": "often"}'},
        {"SPARRING_RATE_LIMITS": "[]"},
        {"EMAIL_URL": "mail.example.org"},
        {"EMAIL_URL": "memorymail://", "ALLOWED_HOSTS": "*"},
        {"REDIS_URL": "redis://redis.invalid"},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_by_name(variables):
    with pytest.raises(ImproperlyConfigured, match=next(iter(variables))):
        settings_from(**variables)


@pytest.mark.parametrize("variables", [{}, SERVICE], ids=["laptop", "service"])
def test_localhost_needs_no_https_and_has_no_limit_on_runs(variables):
    found = settings_from(**variables)

    names = ["SECURE_SSL_REDIRECT", "SESSION_COOKIE_SECURE", "CSRF_COOKIE_SECURE", "SECURE_PROXY_SSL_HEADER"]
    assert [name for name in [*names, "RUNS_AT_ONCE", "RUNS_PER_HOUR"] if found[name]] == []


def test_a_mail_address_becomes_djangos_settings():
    found = settings_from(EMAIL_URL="smtp+tls://ada:p%40ss@mail.invalid:587", ALLOWED_HOSTS="sparring.test")

    names = ["EMAIL_HOST", "EMAIL_PORT", "EMAIL_HOST_PASSWORD", "EMAIL_USE_TLS", "DEFAULT_FROM_EMAIL"]
    expected = ["mail.invalid", 587, "p@ss", True, "Sparring <sparring@sparring.test>"]
    assert [found[name] for name in names] == expected


def test_the_static_prefix_changes_when_any_file_does(tmp_path):
    (tmp_path / "js").mkdir()
    imported = tmp_path / "js" / "imported.js"
    imported.write_text("1")
    before = assets.fingerprint(tmp_path)

    imported.write_text("2")
    assert assets.fingerprint(tmp_path) != before

    imported.write_text("1")  # Hosts agree, whenever each was installed.
    assert assets.fingerprint(tmp_path) == before


def test_pages_name_static_files_by_that_prefix_and_browsers_may_keep_them(client, db):
    addresses = re.findall(r'"(/static/[^"]+)"', client.get("/").text)

    assert {address.split("/")[2] for address in addresses} == {assets.fingerprint(ROOT / "static")}
    assert all("immutable" in client.head(address)["Cache-Control"] for address in addresses)
