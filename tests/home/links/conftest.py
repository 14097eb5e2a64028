import pytest

from tests.feed.conftest import moderator  # noqa: F401
from tests.support.provider import Says


@pytest.fixture
def models(owner, provider):
    """On a connection with a private name, at private paths, and thinking private thoughts."""
    ids = [f"/home/secret/{name}.gguf" for name in ("okapi", "quokka", "narwhal")]
    provider.models = [{"id": each} for each in ids]
    provider.default = lambda request: Says("I hold my side.", reasoning="A secret thought")
    owner.post("/providers/new/", {"vendor": "custom", "name": "secret-box", "base_url": provider.url})
    return [f"secret-box/{each}" for each in ids]
