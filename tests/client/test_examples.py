"""tests/config/test_packaging.py runs the command line's examples from a wheel, without a site."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.client.examples import MODELS, blocks, run_examples
from tests.support.needs import skip_without

pytestmark = pytest.mark.slow


def test_the_command_lines_examples_run_against_a_site(shell, account, provider):
    provider.models = MODELS
    account.connect(provider, "openai")

    run_examples(shell, provider)


def test_the_apis_script_holds_a_duel(shell):
    [script] = blocks("api.md", "python")

    command = [sys.executable, "-c", script, "local/alpha", "local/beta"]
    printed = subprocess.run(
        command, env=shell.environment, capture_output=True, text=True, check=True
    ).stdout

    assert re.findall(r"^(\w+): \S", printed, re.MULTILINE) == ["Red", "Blue"]


def test_the_apis_curl_lists_the_models(shell):
    skip_without(shutil.which("curl"), "curl on the PATH")
    [script] = blocks("api.md", "sh")

    listed = json.loads(shell.run_script(script, no_proxy="127.0.0.1").stdout)

    assert "local/alpha" in [each["model"] for each in listed["items"]]
