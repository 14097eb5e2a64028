"""Which tests `make test-service` need not repeat after `make test`. When in doubt, a test runs in both."""

CONFIGURED = {"db", "transactional_db", "site", "own_site"}


def is_same_on_both_set_ups(item):
    if CONFIGURED.intersection(item.fixturenames) or item.get_closest_marker("django_db"):
        return False
    return "services" in item.fixturenames or item.get_closest_marker("once") is not None
