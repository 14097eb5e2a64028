"""The whole product in processes of its own, and a script's way of using it."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
from websockets.sync.client import connect

from tests.support import migrated
from tests.support.forms import PASSWORD, VAULT_PASSWORD, fight_form
from tests.support.services import free_port
from tests.support.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
OWN_VARIABLES = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "ALLOWED_HOSTS", "EMAIL_URL", "SPARRING_")
_user_numbers = itertools.count(1)


def clean_environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(OWN_VARIABLES)}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every start would compile Django again.
    return inherited | {"DJANGO_SETTINGS_MODULE": "tests.support.site_settings"} | variables


class Site:
    """With `services`, a web process and a worker. Without, the laptop's one process.

    An empty database is replaced by a migrated copy, unless this is to be a real `first_start`.
    """

    program, cwd = [sys.executable, "manage.py"], ROOT

    def __init__(self, folder, services=None, *, first_start=False, **variables):
        self.services, self.first_start = services, first_start
        self.environment = clean_environment(SPARRING_DATA_DIR=str(folder / "data"), **variables)
        self.environment |= services.environment if services else {}
        self.log = folder / "site.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []

    def __enter__(self):
        if not self.first_start:
            self.copy_migrated_database()
        try:
            self.start_web()
            self.worker = self.spawn("worker") if self.services else self.web
            wait_until(lambda: self.health() == 200)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.kill()
            process.wait()

    def copy_migrated_database(self):
        file = Path(self.environment["SPARRING_DATA_DIR"]) / "sparring.sqlite3"
        if self.services:
            self.services.postgres.migrate_if_empty()
        elif not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            migrated.copy_sqlite(file)

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.program, *arguments]
            self.processes.append(
                subprocess.Popen(command, cwd=self.cwd, env=self.environment, stdout=log, stderr=log)
            )
        return self.processes[-1]

    def start_web(self):
        self.web = self.spawn("serve", "--port", str(self.port))
        wait_until(lambda: self.health() or self.web.poll() is not None, seconds=150)
        assert self.web.poll() is None, self.log.read_text()

    def health(self):
        try:
            return httpx.get(f"{self.url}/healthz", trust_env=False, verify=False, timeout=30).status_code
        except httpx.TransportError:
            return None

    def sign_up(self):
        return Script(self.url).sign_up(f"user{next(_user_numbers)}")


class Script:
    """Uses the site through plain form posts."""

    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60)
        if url.startswith("https:"):
            self.http.headers["Origin"] = url  # Over HTTPS, Django takes no form without it.
        self.get = self.http.get

    def post(self, address, data=None, *, expect=302, files=None):
        """Returns where it redirects to."""
        if "csrftoken" not in self.http.cookies:
            self.get("/accounts/login/")
        token = {"csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        response = self.http.post(address, data=(data or {}) | token, files=files)
        assert response.status_code == expect, re.findall("errorlist.*|callout.*|lede.*", response.text)
        return response.headers.get("location")

    def sign_up(self, username):
        self.username = username
        self.post("/accounts/signup/", {"username": username, "password1": PASSWORD, "password2": PASSWORD})
        return self

    def sign_in(self, username):
        self.username = username
        self.post("/accounts/login/", {"login": username, "password": PASSWORD})
        return self

    def create_vault(self):
        self.post("/vault/create/", {"password1": VAULT_PASSWORD, "password2": VAULT_PASSWORD})

    def make_token(self, scope="run"):
        fields = {"name": "Script", "scope": scope, "csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        return re.search(r"spr_\w{64}", self.http.post("/settings/tokens/", data=fields).text)[0]

    def connect(self, provider, name="local", **fields):
        fields = {"vendor": "custom", "name": name, "base_url": provider.url, **fields}
        address = self.post("/providers/new/", fields)
        for model in provider.models if fields.get("api_key") else []:
            if "pricing" not in model:  # Behind a key, its price is unknown until it is entered.
                self.post(
                    f"/providers/model/?model={name}/{model['id']}", {"input_price": 0, "output_price": 0}
                )
        return address

    def start_fight(self, *models, **fields):
        address = self.post("/fights/new/", fight_form(*models, **fields))
        self.post(f"{address}start/")
        return address

    def export(self, address):
        return self.get(f"{address}export.json").json()

    def wait_for(self, address, status, seconds=60):
        return wait_until(lambda: (found := self.export(address))["status"] == status and found, seconds)

    def socket(self, address, **options):
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        options = {"origin": self.url, "additional_headers": {"Cookie": cookies}, "proxy": None} | options
        if self.url.startswith("https:"):
            options["ssl"] = httpx.create_ssl_context(verify=False)
        return connect(f"ws{self.url.removeprefix('http')}/ws{address}", max_size=None, **options)
