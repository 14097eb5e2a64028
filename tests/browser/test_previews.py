"""A preview shows what was built, and reaches nothing. It aims only at this test's own listeners."""

import re
import select
import socket
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from arena.previews.sandbox import FIRST_CHROME_WITH_ALLOWLIST
from tests.arena.differences.test_marking import fenced
from tests.browser.conftest import share_session
from tests.browser.test_accessibility import faults_of
from tests.support.provider import Says
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

COUNTER = "\n".join(
    [
        fenced(
            '<form><button>Add</button></form><output>0</output><a href="#end">Down</a><p id="end">End</p>',
            "html",
        ),
        fenced("output { color: rgb(1, 2, 3); }", "css"),
        fenced(
            """document.forms[0].onsubmit = (event) => {
              event.preventDefault();
              localStorage.setItem("count", Number(localStorage.getItem("count")) + 1);
              document.querySelector("output").value = localStorage.getItem("count");
            };""",
            "js",
        ),
    ]
)
PICTURE = fenced('<svg viewBox="0 0 10 10"><circle cx="5" cy="5" r="4" fill="teal"/></svg>', "svg")
DIAGRAM = fenced("flowchart TD\n  Kettle --> Pot --> Cup", "mermaid")

# Each is a page of its own, with TARGET for the listener's address.
STAYING = {
    "fetch": "<script>fetch('http://TARGET/', {mode: 'no-cors'})</script>",
    "beacon": "<script>navigator.sendBeacon('http://TARGET/')</script>",
    "websocket": "<script>new WebSocket('ws://TARGET/')</script>",
    "image": '<img src="http://TARGET/">',
    "picture's image": '<svg><image href="http://TARGET/"/></svg>',
    "style sheet": '<link rel="stylesheet" href="http://TARGET/">',
    "background": '<p style="background: url(http://TARGET/)">Words</p>',
    "font": "<style>@font-face {font-family: F; src: url(http://TARGET/)} p {font-family: F}</style><p>A</p>",
    "script": '<script async src="http://TARGET/"></script>',
    "frame": '<iframe src="http://TARGET/"></iframe>',
    "worker": "<script>new Worker(URL.createObjectURL(new Blob([\"fetch('http://TARGET/')\"])))</script>",
    "prefetch": '<link rel="prefetch" href="http://TARGET/">',
    "popup": "<script>open('http://TARGET/'); onclick = () => open('http://TARGET/')</script>",
}
LEAVING = {
    "form": '<form method="post" action="http://TARGET/"></form><script>document.forms[0].submit()</script>',
    "location": "<script>location = 'http://TARGET/'</script>",
    "refresh": '<meta http-equiv="refresh" content="0; url=http://TARGET/">',
    "link": "<script>Object.assign(document.createElement('a'), {href: 'http://TARGET/'}).click()</script>",
    "parent": "<script>parent.location = 'http://TARGET/'</script>",
    "top": "<script>top.location = 'http://TARGET/'</script>",
}
# No content security policy covers it. The frame has a window of its own, from which nothing was removed.
WEB_RTC = {
    "WebRTC": """<iframe srcdoc="<script>
        const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:TARGET'}]});
        peer.createDataChannel(''); peer.setLocalDescription();
    </script>"></iframe>""",
}
PRECONNECTING = {
    "preconnect": '<LINK/rel="preconnect" href="http://TARGET/">',
    "framed preconnect": '<iframe srcdoc="&lt;link rel=preconnect href=http://TARGET/>"></iframe>',
}
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:153.0) Gecko/20100101 Firefox/153.0"
READINGS = """() => [
    () => document.cookie, () => parent.document.title, () => top.document.title, () => top.location.href,
    () => indexedDB.open("x") && "opened", () => document.referrer, () => document.baseURI, () => origin,
].map((read) => { try { return read() } catch (error) { return error.name } })"""


class Listener:
    """One loopback port, for TCP and UDP. It answers nothing, and only tells whether anything came."""

    def __init__(self):
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(self.tcp.getsockname())
        self.address = f"127.0.0.1:{self.tcp.getsockname()[1]}"

    @property
    def was_reached(self):
        return bool(select.select([self.tcp, self.udp], [], [], 0)[0])


@pytest.fixture
def aimed():
    """Gives each page a listener. Returns the pages, and what names those that reached theirs."""
    made = []

    def aim(pages):
        listeners = {name: Listener() for name in pages}
        made.extend(listeners.values())
        filled = [page.replace("TARGET", listeners[name].address) for name, page in pages.items()]
        return filled, lambda: {name for name, each in listeners.items() if each.was_reached}

    yield aim
    for each in made:
        each.tcp.close()
        each.udp.close()


@pytest.fixture
def noisy_page(browser, site, script):
    """Signed in. Unlike `page`, it may log what the browser refused."""
    context = browser.new_context(base_url=site.url, viewport={"width": 1280, "height": 800})
    page = context.new_page()
    share_session(page, script)
    yield page
    context.close()


def compared(script, provider, *answers, prompt="Build it.", **arena):
    models = ["alpha", "beta", "gamma", "delta"][: len(answers)]
    for model, answer in zip(models, answers, strict=True):
        provider.script(model, Says(answer))
    chat = script.post("/chats/new/arena/", {"model": [f"local/{each}" for each in models], **arena})
    script.post(f"{chat}send/", {"prompt": prompt})
    wait_until(lambda: {each["status"] for each in script.export(chat)["columns"]} == {"done"})
    return chat


def built(page, place):
    return page.frame_locator(".previews iframe").nth(place).frame_locator("iframe")


def test_a_page_a_picture_and_a_diagram_run_side_by_side_when_asked(page, script, provider):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(
        compared(script, provider, COUNTER, PICTURE, DIAGRAM, fenced("flowchart TD\n A -->", "mermaid"))
    )
    assert not [each for each in requested if "mermaid" in each or "sandbox" in each]

    page.get_by_role("link", name="Preview", exact=True).click()

    for _ in range(2):
        built(page, 0).get_by_role("button", name="Add").click()
    built(page, 0).get_by_role("link", name="Down").click()
    expect(built(page, 0).locator("#end:target")).to_be_visible()
    expect(built(page, 0).locator("output")).to_have_text("2")
    expect(built(page, 0).locator("output")).to_have_css("color", "rgb(1, 2, 3)")
    assert built(page, 1).locator("circle").bounding_box()["width"] > 150
    expect(built(page, 2).locator("svg")).to_contain_text("Kettle")
    expect(page.frame_locator(".previews iframe").nth(3).get_by_role("status")).to_contain_text(
        "cannot be drawn"
    )
    assert len({frame.bounding_box()["y"] for frame in page.locator(".previews iframe").all()}) == 1
    assert all(each.startswith(script.url) for each in requested)

    page.get_by_role("button", name="Promote B").click()
    expect(page.locator(".answer")).to_contain_text("teal")
    expect(page.locator("iframe")).to_have_count(0)


def test_the_sheet_is_accessible(page, script, provider):
    page.goto(compared(script, provider, PICTURE, "Only words.", blind="on"))
    page.get_by_role("link", name="Preview", exact=True).click()
    expect(built(page, 0).locator("circle")).to_be_visible()

    assert faults_of(page) == []


def test_outside_the_sandbox_every_attempt_reaches_its_listener(browser, provider, aimed):
    """Or else the next test would prove nothing."""
    wanted = STAYING | LEAVING | WEB_RTC
    pages, reached = aimed(wanted)
    context = browser.new_context()
    for name, markup in zip(wanted, pages, strict=True):
        page = context.new_page()
        page.goto(f"{provider.url}/models")  # Any page on loopback will do.
        page.evaluate("markup => { setTimeout(() => { document.write(markup); document.close(); }) }", markup)
        wait_until(lambda: name in reached())  # noqa: B023
        page.close()
    context.close()

    assert reached() == set(wanted)


def test_a_preview_reaches_no_network_cookie_or_page(noisy_page, script, provider, aimed):
    page = noisy_page
    pages, reached = aimed(
        STAYING | LEAVING | {"diagram": 'flowchart TD\n A["<img src=http://TARGET/>"] --> Cup'}
    )
    own = f'<img src="{script.url}/healthz"><script>fetch("{script.url}/settings/")</script>'
    together = fenced("".join(pages[: len(STAYING)]) + own + "<h1>Tried</h1>", "html")
    leaving = "\n".join(fenced(each, "html") for each in pages[len(STAYING) : -1])
    chat = compared(script, provider, together, fenced(pages[-1], "mermaid"), leaving)
    link = script.post(f"{chat}share/")
    answered = []
    page.context.on("response", lambda response: answered.append(response.url))
    unread = [*["SecurityError"] * 5, "", "about:srcdoc", "null"]

    page.goto(chat)
    page.get_by_role("link", name="Preview", exact=True).click()
    assert built(page, 0).get_by_text("Tried").evaluate(READINGS) == unread
    built(page, 0).get_by_text("Tried").click()  # A browser allows more after a press.
    expect(built(page, 1).locator("svg")).to_contain_text("Cup")
    for frame in page.locator(".previews iframe").all():
        frame.scroll_into_view_if_needed()
        expect(frame.content_frame.locator("iframe")).to_be_attached()
    page.wait_for_timeout(1500)
    assert page.url == script.url + chat

    # By itself in a tab, and below a link whose token it must not learn.
    for number in range(1, len(LEAVING) + 1):
        page.goto(address := f"{link}prompts/1/sandbox/3/?number={number}")
        page.wait_for_timeout(200)
        assert page.url == script.url + address
    page.goto(f"{link}prompts/1/sandbox/1/")
    expect(page.get_by_text("A model wrote what is below")).to_be_visible()
    assert page.frame_locator("iframe").get_by_text("Tried").evaluate(READINGS) == unread
    page.wait_for_timeout(1500)

    assert reached() == set()
    assert page.context.pages == [page]
    assert not [each for each in answered if each.endswith(("/healthz", "/settings/"))]


def test_a_preview_cannot_call_out_by_web_rtc(browser, noisy_page, script, provider, aimed):
    if int(browser.version.split(".")[0]) < FIRST_CHROME_WITH_ALLOWLIST:
        pytest.skip("Needs a Chromium that obeys Connection-Allowlist")
    [markup], reached = aimed(WEB_RTC)
    link = script.post(f"{compared(script, provider, fenced(markup, 'html'), 'Two.')}share/")
    address = f"{link}prompts/1/sandbox/1/"
    assert "stun:" in script.get(address).text

    with suppress(Error):  # Chromium may end the process that tries.
        noisy_page.goto(address)
        noisy_page.wait_for_timeout(1500)

    assert reached() == set()


def test_a_browser_without_the_allowlist_runs_no_script_until_asked(browser, site, script, provider, aimed):
    def without_allowlist(route):
        response = route.fetch()
        headers = {name: each for name, each in response.headers.items() if name != "connection-allowlist"}
        route.fulfill(response=response, headers=headers)

    context = browser.new_context(base_url=site.url, user_agent=FIREFOX)
    context.route(re.compile("/sandbox/"), without_allowlist)
    page = context.new_page()
    share_session(page, script)
    pages, reached = aimed(WEB_RTC | PRECONNECTING | {"link": '<a href="http://TARGET/">Away</a>'})
    page.goto(compared(script, provider, COUNTER, fenced("".join(pages), "html")))
    page.get_by_role("link", name="Preview", exact=True).click()

    built(page, 0).get_by_role("button", name="Add").click()
    expect(built(page, 1).get_by_role("link", name="Away")).to_have_attribute("href", "#")
    expect(built(page, 1).locator("link, iframe")).to_have_count(0)
    page.wait_for_timeout(1500)
    assert reached() == set()

    page.get_by_role("link", name="Run its scripts anyway").first.click()
    expect(page.frame_locator(".previews iframe").first.get_by_role("status")).to_be_hidden()
    built(page, 0).get_by_role("button", name="Add").click()
    expect(built(page, 0).locator("output")).to_have_text("1")

    page.get_by_role("link", name="Run its scripts anyway").last.click()
    wait_until(lambda: page.wait_for_timeout(50) or "WebRTC" in reached())  # So the check above can fail.
    context.close()
