import io
import json
import unicodedata
from contextlib import redirect_stdout

from hypothesis import example, given
from hypothesis import strategies as st

from client import terminal
from client.terminal import Passage, Transcript


@given(st.text(st.characters(max_codepoint=0x2FF)))
@example("\x1b]52;c;eA==\x07 \x9b2J \r\x08")
def test_no_control_code_gets_through(text):
    assert {each for each in terminal.harmless(text) if unicodedata.category(each) == "Cc"} <= {"\n", "\t"}


@given(st.text(st.characters(max_codepoint=0x2FF)) | st.text())
def test_any_text_comes_back_from_the_json(text):
    with redirect_stdout(io.StringIO()) as printed:
        terminal.write_json({"text": text})

    assert json.loads(printed.getvalue()) == {"text": text}
    assert not terminal.CONTROL_CODES.search(printed.getvalue())


def test_json_keeps_control_codes_but_escapes_them(capsys):
    export = {"text": "\x1b[2J \x9b \x7f é 中"}

    terminal.write_json(export)

    printed = capsys.readouterr().out
    assert json.loads(printed) == export
    assert printed.replace("\n", "").isprintable()


def test_a_pipe_gets_whole_replies_in_order(capsys):
    transcript = Transcript()

    transcript.show([Passage(1, "A", "Slow", False), Passage(2, "B", "Fast.", True)])
    assert capsys.readouterr().out == ""
    transcript.show([Passage(1, "A", "Slow.", True, ["Cut"]), Passage(2, "B", "Fast.", True)])

    assert capsys.readouterr().out == "## A\n\nSlow.\n[Cut]\n\n## B\n\nFast.\n\n"


def test_a_terminal_gets_whoever_speaks_first_and_each_word_once(capsys):
    transcript = Transcript()
    transcript.is_live = True

    transcript.show([Passage(1, "A", "", False), Passage(2, "B", "One ", False)])
    assert capsys.readouterr().out == "## B\n\nOne"
    transcript.show([Passage(1, "A", "Late.", True), Passage(2, "B", "One two", False)])
    transcript.show([Passage(1, "A", "Late.", True), Passage(2, "B", "One two.", True)])

    assert capsys.readouterr().out == " two.\n\n## A\n\nLate.\n\n"
