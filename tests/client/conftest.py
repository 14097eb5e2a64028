import pytest

from tests.client.support import Shell


@pytest.fixture
def account(site, provider):
    signed_up = site.sign_up()
    signed_up.connect(provider)
    return signed_up


@pytest.fixture
def shell(site, account, tmp_path):
    """With a site and a token."""
    return Shell(tmp_path, SPARRING_URL=site.url, SPARRING_TOKEN=account.make_token())
