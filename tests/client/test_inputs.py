import os
import sys

import pytest

from client import inputs
from client.inputs import Upload

pytestmark = pytest.mark.once
CODE = Upload("input.txt", b"print(1)\n")


@pytest.fixture
def pipe(monkeypatch):
    """The end that writes to standard input."""
    reading, writing = os.pipe()
    with os.fdopen(reading) as theirs, os.fdopen(writing, "wb", buffering=0) as ours:
        monkeypatch.setattr(sys, "stdin", theirs)
        yield ours


@pytest.mark.parametrize(
    ("typed", "paths", "piped", "expected"),
    [
        ("Review this", [], CODE.data, ("Review this", [CODE])),
        ("Review this", ["-"], CODE.data, ("Review this", [CODE])),
        ("Review this", [], b"", ("Review this", [])),
        ("Review this", [], b"\n", ("Review this", [])),
        (None, [], b"Why?", ("Why?", [])),
    ],
)
def test_piped_input_is_a_file_beside_a_prompt_and_otherwise_the_prompt(
    pipe, monkeypatch, typed, paths, piped, expected
):
    monkeypatch.setattr(inputs, "PIPE_SECONDS", 60)
    pipe.write(piped)
    pipe.close()

    assert inputs.prompt_and_files(typed, paths, "prompt") == expected


def test_an_idle_pipe_is_passed_over_with_a_word(pipe, monkeypatch, capsys):
    monkeypatch.setattr(inputs, "PIPE_SECONDS", 0)

    assert inputs.prompt_and_files("Why?", [], "prompt") == ("Why?", [])
    assert "Standard input is not used" in capsys.readouterr().err
