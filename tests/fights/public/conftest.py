from tests.feed.conftest import fight, moderator, published  # noqa: F401 (fixtures)
