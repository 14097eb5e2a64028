"""Two web processes and two workers behind the nginx configuration that deploy/ ships."""

import shutil
import subprocess
import threading

import httpx
import pytest

from tests.support.forms import API_KEY
from tests.support.needs import skip_without
from tests.support.provider import Says
from tests.support.services import free_port, missing_services, running_services
from tests.support.site import ROOT, Script, Site
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]
SIGN_UPS = 4
MEGABYTE = 2**20
IN_THE_FOLDER = "; ".join(
    f"{kind}_temp_path t" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
)


def adapted(name, changes):
    text = (ROOT / "deploy" / name).read_text()
    for shipped, here in changes.items():
        assert shipped in text
        text = text.replace(shipped, here)
    return text


def start_nginx(folder, port, upstream_ports):
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    for_the_site = {
        ":8001;": f":{upstream_ports[0]};",
        ":8002;": f":{upstream_ports[1]};",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "/etc/letsencrypt/live/sparring.example.org": str(folder),
        "/var/log/nginx": str(folder),
    }
    for_nginx = {
        "user www-data;": "daemon off; master_process off;",
        "/run/": "",
        "/var/log/nginx": str(folder),
        "/etc/nginx/mime.types;": f"none/*; {IN_THE_FOLDER}; add_header X-Upstream $upstream_addr always;",
        "/etc/nginx/conf.d/*": "sparring",
        "/etc/nginx/": "none/",
    }
    (folder / "sparring.conf").write_text(adapted("nginx.conf", for_the_site))
    (folder / "nginx.conf").write_text(adapted("nginx-main.conf", for_nginx))
    return subprocess.Popen([shutil.which("nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    skip_without(shutil.which("nginx") and not missing_services(), "nginx, PostgreSQL and Redis")
    folder, second_port, port = tmp_path_factory.mktemp("cluster"), free_port(), free_port()
    variables = {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "SPARRING_HTTPS": "true",
        "SPARRING_RATE_LIMITS": f'{{"signup": "{SIGN_UPS}/h/ip"}}',
    }
    with running_services() as services, Site(folder, services, first_start=True, **variables) as site:
        site.spawn("serve", "--port", str(second_port))
        site.spawn("worker")
        wait_until(lambda: site.log.read_text().count("Ctrl-C stops it") == 4)
        site.processes.append(start_nginx(folder, port, [site.port, second_port]))
        site.direct_url, site.url = site.url, f"https://127.0.0.1:{port}"
        wait_until(lambda: site.health() == 200)
        yield site
        assert "Traceback" not in site.log.read_text()


def test_a_fight_started_through_one_web_process_streams_through_the_other(cluster, provider):
    gate = threading.Event()
    provider.script("paid", Says("Before the gate", gate=gate, rest=" and afterwards."))
    user = cluster.sign_up()
    user.create_vault()
    user.connect(provider, "keyed", api_key=API_KEY)
    upstreams = []
    user.http.event_hooks["response"] = [lambda response: upstreams.append(response.headers["x-upstream"])]

    fight = user.start_fight("keyed/paid", "keyed/paid", max_rounds=2, budget_usd=50)
    with user.socket(fight) as socket:  # nginx takes them in turn.
        assert socket.response.headers["x-upstream"] != upstreams[-1]
        heard = ""
        while "gate" not in heard:
            heard += socket.recv(60)
        assert "afterwards" not in heard
        gate.set()
        while "afterwards" not in heard:
            heard += socket.recv(60)

    assert [turn["status"] for turn in user.wait_for(fight, "finished")["turns"]] == ["done", "done"]
    assert len(provider.requests) == 2  # Of the two workers, only one made each call.


def test_the_site_decides_how_large_a_body_may_be(cluster):
    user = cluster.sign_up()
    bearer = {"Authorization": f"Bearer {user.make_token()}"}
    file = {"file": ("long.txt", b"Tea is calm." + b" " * 3 * MEGABYTE)}

    stored = user.post("/files/new/", files=file)
    through_api = user.http.post("/api/v1/files", files=file, headers=bearer)
    from_a_visitor = Script(cluster.url).http.post("/files/new/", files=file)
    too_large = user.http.post("/api/v1/files", files={"file": bytes(129 * MEGABYTE)}, headers=bearer)

    assert user.get(f"{stored}original/").content == file["file"][1]
    assert (through_api.status_code, from_a_visitor.status_code, too_large.status_code) == (201, 413, 413)
    assert "128 MB" in str(too_large.json())


def test_a_long_address_passes_and_the_log_keeps_no_query_or_private_link(cluster):
    visitor, link = Script(cluster.url), "/s/" + "secret" * 5 + "/"

    assert visitor.get(link).status_code == 404
    assert visitor.get("/chats/", params={"q": "secret" * 2000}, headers={"Referer": link}).status_code == 302

    log = cluster.log.with_name("access.log")
    wait_until(lambda: "GET /chats/" in log.read_text())
    assert "secret" not in log.read_text()


def test_cookies_stay_on_https_and_plain_http_is_sent_there(cluster):
    page = Script(cluster.url).get("/accounts/login/")
    plain = httpx.get(cluster.direct_url, trust_env=False)

    assert "Secure" in page.headers["set-cookie"]
    assert "max-age=31536000" in page.headers["strict-transport-security"]
    assert (plain.status_code, plain.headers["location"][:6]) == (301, "https:")


def test_web_processes_share_one_count_even_while_redis_is_away(cluster):
    visitor = Script(cluster.url)
    token = {"csrfmiddlewaretoken": visitor.get("/accounts/login/").cookies["csrftoken"]}
    cluster.services.redis.stop()
    try:
        responses = [visitor.http.post("/accounts/signup/", data=token) for _ in range(SIGN_UPS + 2)]
        assert visitor.get("/healthz").json()["redis"] is False
    finally:
        cluster.services.redis.start()

    assert responses[0].status_code == 400
    assert [response.status_code for response in responses[-2:]] == [429, 429]
    assert len({response.headers["x-upstream"] for response in responses[-2:]}) == 2
