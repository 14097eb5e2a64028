import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from django.conf import settings

from tests.client.examples import MODELS, run_examples
from tests.client.support import Shell
from tests.support.forms import API_KEY
from tests.support.needs import skip_without
from tests.support.site import ROOT, Site

pytestmark = [pytest.mark.slow, pytest.mark.once]


def uv(*arguments, **variables):
    """Offline: setting up this environment put all that is needed in uv's cache."""
    done = subprocess.run(["uv", "--offline", *arguments], env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    skip_without(shutil.which("uv"), "uv on the PATH")
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_every_app_and_the_licence(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    folders = [ROOT / name for name in [*settings.INSTALLED_APPS, "client", "static", "templates"]]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]

    assert {str(path.relative_to(ROOT)) for path in files if "__pycache__" not in path.parts} <= packed
    assert any(name.endswith("dist-info/licenses/LICENSE") for name in packed)


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    # Only the declared dependencies, so that one which came in with a development tool would be missed.
    home = tmp_path_factory.mktemp("installed") / "environment"
    only_dependencies = ["--frozen", "--no-dev", "--no-install-project", "--project", ROOT]
    uv("sync", "--python", sys.executable, *only_dependencies, UV_PROJECT_ENVIRONMENT=str(home))
    uv("pip", "install", "--python", home, "--no-deps", wheel)
    return [home / "bin" / "sparring"]


def test_the_installed_wheel_runs_a_fight_away_from_the_checkout(installed, tmp_path, provider):
    site = Site(tmp_path, first_start=True, DJANGO_SETTINGS_MODULE="config.settings", PYTHONPATH="")
    site.program, site.cwd = installed, tmp_path

    with site:
        user = site.sign_up()
        user.connect(provider)
        fight = user.start_fight(max_rounds=2)

        assert [turn["status"] for turn in user.wait_for(fight, "finished")["turns"]] == ["done", "done"]
        assets = re.findall(r'"(/static/[^"]+)"', user.get(fight).text)
        assert {user.get(address).status_code for address in assets} == {200}


@pytest.mark.timeout(600)
def test_the_installed_wheel_compares_fights_and_fails_a_build_with_no_server(installed, tmp_path, provider):
    provider.models = MODELS
    shell = Shell(tmp_path, installed, OPENAI_BASE_URL=provider.url, OPENAI_API_KEY=API_KEY, PYTHONPATH="")

    run_examples(shell, provider, with_first=False)

    assert "sparring[mcp]" in shell.run("mcp").stderr
