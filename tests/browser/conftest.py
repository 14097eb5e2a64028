import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import skip_without

expect.set_options(timeout=30_000)

# The headless shell opens a window in a seventh of the whole browser's processor time.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="module")
def browser():
    # For a module only: while Playwright runs, this thread has an event loop, and Django refuses queries.
    program = next(
        filter(None, map(shutil.which, [os.environ.get("SPARRING_TEST_CHROMIUM", ""), *BROWSERS])), None
    )
    skip_without(program, "Chromium on the PATH, or named by SPARRING_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, site):
    """A test fails if its page logs a script error or a CSP violation."""
    context = browser.new_context(base_url=site.url, viewport={"width": 1280, "height": 800})
    opened, errors = context.new_page(), []
    opened.on("pageerror", lambda error: errors.append(str(error)))
    opened.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield opened
    context.close()
    assert [error for error in errors if "status of 40" not in error] == []


@pytest.fixture
def script(site, page, provider):
    """A signed-up user with the connection `local`. The page shares the session."""
    user = site.sign_up()
    user.connect(provider)
    share_session(page, user)
    return user


def share_session(page, user):
    page.context.add_cookies(
        [{"name": name, "value": value, "url": user.url} for name, value in user.http.cookies.items()]
    )
