import io
import random
import socket
import zipfile

import pytest

from tests.support.site import Script

pytestmark = pytest.mark.slow
MEGABYTE = 2**20


def answer_to_headers(script, address, megabytes, content_type="multipart/form-data; boundary=b"):
    """The body is never sent."""
    cookies = "; ".join(f"{name}={value}" for name, value in script.http.cookies.items())
    head = [
        f"POST {address} HTTP/1.1",
        "Host: localhost",
        f"Cookie: {cookies}",
        f"Content-Type: {content_type}",
    ]
    with socket.create_connection(("127.0.0.1", script.http.base_url.port), timeout=20) as connection:
        connection.sendall("\r\n".join([*head, f"Content-Length: {megabytes * MEGABYTE}", "", ""]).encode())
        return connection.recv(12)


def test_a_large_body_needs_both_a_user_and_an_address_that_takes_uploads(site):
    visitor, user, signed_out = Script(site.url), site.sign_up(), site.sign_up()
    session = signed_out.http.cookies["sessionid"]
    signed_out.post("/accounts/logout/")
    signed_out.http.cookies.set("sessionid", session)

    for attempt in [
        (visitor, "/accounts/login/", 2),
        (visitor, "/notes/import/", 2),
        (signed_out, "/notes/import/", 2),
        (user, "/memory/", 5),
        (user, "/nowhere/", 5),
        (user, "/notes/import/", 129),
        (user, "/notes/new/", 25, "application/x-www-form-urlencoded"),
    ]:
        assert answer_to_headers(*attempt) == b"HTTP/1.1 413", attempt


def test_a_body_of_no_stated_length_has_the_same_limits(site):
    def status(script, address):
        return script.http.post(address, content=(b"x" * MEGABYTE for _ in range(6))).status_code

    user = site.sign_up()

    assert status(Script(site.url), "/notes/new/") == status(user, "/memory/") == 413
    assert status(user, "/notes/new/") == 403  # It has reached the CSRF check.


@pytest.mark.parametrize("files", [None, {"unused": b""}], ids=["urlencoded", "multipart"])
def test_a_long_note_goes_in_and_comes_out_whole(site, files):
    user, text = site.sign_up(), "".join(random.Random(0).choices("🙂🙃😉😌😍🥰😘😗 ", k=1_200_000)).strip()

    user.post("/notes/new/", {"title": "Long", "text": text}, files=files)

    for _ in range(2):  # The connection is fit for another request.
        archive = zipfile.ZipFile(io.BytesIO(user.get("/notes/export.zip").content))
        assert archive.read("Long.md").decode() == f"{text}\n"


def test_the_largest_prompt_set_is_accepted(site, provider):
    user = site.sign_up()
    user.connect(provider)
    prompts = "\n".join(f"{number} " + "茶" * 3490 for number in range(200))

    user.post("/prompt-sets/new/", {"prompts": prompts, "model": ["local/alpha", "local/beta"]})


def test_a_download_can_be_abandoned(site):
    user = site.sign_up()
    for seed in range(5):
        user.post("/notes/new/", {"title": "Noise", "text": random.Random(seed).randbytes(900_000).hex()})

    with user.http.stream("GET", "/notes/export.zip") as response:
        next(response.iter_raw())

    assert len(zipfile.ZipFile(io.BytesIO(user.get("/notes/export.zip").content)).namelist()) == 5
    assert "Traceback" not in site.log.read_text()
