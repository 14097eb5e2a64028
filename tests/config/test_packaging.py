import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from django.conf import settings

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
    folders = [ROOT / name for name in [*settings.INSTALLED_APPS, "static", "templates"]]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]

    assert {str(path.relative_to(ROOT)) for path in files if "__pycache__" not in path.parts} <= packed
    assert any(name.endswith("dist-info/licenses/LICENSE") for name in packed)


def test_the_installed_wheel_runs_a_fight_away_from_the_checkout(wheel, tmp_path, provider):
    # Only the declared dependencies, so that one which came in with a development tool would be missed.
    home = tmp_path / "environment"
    only_dependencies = ["--frozen", "--no-dev", "--no-install-project", "--project", ROOT]
    uv("sync", "--python", sys.executable, *only_dependencies, UV_PROJECT_ENVIRONMENT=str(home))
    uv("pip", "install", "--python", home, "--no-deps", wheel)
    site = Site(tmp_path, first_start=True, DJANGO_SETTINGS_MODULE="config.settings", PYTHONPATH="")
    site.program, site.cwd = [home / "bin" / "sparring"], tmp_path

    with site:
        user = site.sign_up()
        user.connect(provider)
        fight = user.start_fight(max_rounds=2)

        assert [turn["status"] for turn in user.wait_for(fight, "finished")["turns"]] == ["done", "done"]
        assets = re.findall(r'"(/static/[^"]+)"', user.get(fight).text)
        assert {user.get(address).status_code for address in assets} == {200}
