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
AROUND = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; add_header X-Upstream $upstream_addr always;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    %s
}
"""


def start_nginx(folder, port, upstream_ports):
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    text = (ROOT / "deploy" / "nginx.conf").read_text()
    for shipped, here in {
        ":8001;": f":{upstream_ports[0]};",
        ":8002;": f":{upstream_ports[1]};",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "/etc/letsencrypt/live/sparring.example.org": str(folder),
    }.items():
        assert shipped in text
        text = text.replace(shipped, here)
    (folder / "nginx.conf").write_text(AROUND % text)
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
