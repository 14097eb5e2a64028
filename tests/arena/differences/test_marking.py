import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.differences import marking, sections, texts
from arena.differences.marking import Line, by_line, by_word

CAREFUL = (
    "fn read(path: &str) -> Result<String> {\n    let text = fs::read_to_string(path)?;\n    Ok(text)\n}"
)
CARELESS = CAREFUL.replace(")?;", ").unwrap();")


def fenced(code, label="rust"):
    return f"```{label}\n{code}\n```"


def marks(rows):
    """What only the left has, and what only the right has."""
    rows = list(rows)
    return tuple(
        [text.strip() for cell in cells if cell for text, is_marked in cell.stretches if is_marked]
        for cells in ([row.left for row in rows], [row.right for row in rows])
    )


def rows_of(section):
    return [row for group in section.groups for row in group.rows]


def between(left, right):
    return sections.between_answers(texts.of_answer(left), texts.of_answer(right))


def numbered(lines):
    return [Line(*each) for each in enumerate(lines, 1)]


def words_of(cell):
    return "".join(stretch.text for stretch in cell.stretches)


def test_code_is_compared_by_line_and_the_prose_around_it_by_word():
    code, prose = between(f"This is safe.\n\n{fenced(CAREFUL)}", f"This is short.\n{fenced(CARELESS, 'rs')}")

    assert (code.language, code.removed, code.added) == ("rust", 1, 1)
    assert marks(rows_of(code)) == (["?"], [".unwrap()"])
    assert marks(rows_of(prose)) == (["safe"], ["short"])


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("It doesn't boil.", "It does boil.", (["doesn't"], ["does"])),
        ("水在一百度沸腾。", "水在九十度沸腾。", (["一百"], ["九十"])),
        ("It costs 1,200.50 now.", "It costs 1,200.75 now.", (["1,200.50"], ["1,200.75"])),
        ("Un café très chaud", "Un thé très chaud", (["café"], ["thé"])),
        ("पानी गरम है", "पानी ठंडा है", (["गरम"], ["ठंडा"])),
        ("One  two\n\nthree", "One two\nthree", ([], [])),
        (
            "Warm up the big pot.",
            "Always rinse the small cup.",
            (["Warm up the big pot"], ["Always rinse the small cup"]),
        ),
    ],
)
def test_prose_is_marked_in_whole_words(left, right, expected):
    assert marks(by_word(left, right)) == expected


def test_a_change_of_indentation_is_marked():
    [row] = by_line(numbered(["    return 1"]), numbered(["\treturn 1"]))

    assert [html for _, html in row.cells] == ["<del>    </del>return 1", "<ins>\t</ins>return 1"]


def test_a_changed_line_stands_beside_the_line_that_it_became():
    rows = by_line(numbered(["total = sum(prices)"]), numbered(["# Add them up.", "total = sum(net_prices)"]))

    assert [(row.left and row.left.number, row.right.number) for row in rows] == [(None, 1), (1, 2)]


def test_each_language_is_compared_with_its_own_in_whatever_order():
    left = f"{fenced('cargo run', 'sh')}\n{fenced(CAREFUL)}"
    right = f"{fenced(CARELESS)}\n{fenced('cargo run', 'bash')}"

    assert [(each.language, each.is_same) for each in between(left, right)] == [
        ("bash", True),
        ("rust", False),
    ]


@pytest.mark.parametrize("answer", [CARELESS, fenced(CARELESS, ""), fenced(CARELESS).replace("\n", "\r\n")])
def test_code_is_code_however_it_is_fenced(answer):
    [code] = between(fenced(CAREFUL), answer)

    assert marks(rows_of(code)) == (["?"], [".unwrap()"])


@pytest.mark.parametrize(
    "prompt",
    [f"Tidy this:\n{fenced(CAREFUL)}\nThanks.", f"Tidy this:\r\n\r\n{CAREFUL}\r\n\r\nThanks.", CAREFUL],
)
def test_the_code_of_a_prompt_is_found_with_or_without_fences(prompt):
    [code] = sections.with_source(texts.of_prompt(prompt), texts.of_answer(f"Here.\n\n{fenced(CARELESS)}"))

    assert marks(rows_of(code)) == (["?"], [".unwrap()"])


def test_a_prompt_without_code_is_compared_by_word():
    [prose] = sections.with_source(texts.of_prompt("Their is a cat."), texts.of_answer("There is a cat."))

    assert marks(rows_of(prose)) == (["Their"], ["There"])


def test_unchanged_lines_far_from_a_change_are_folded():
    lines = [f"step({number});" for number in range(40)]
    [code] = between(fenced("\n".join(lines)), fenced("\n".join([*lines[:20], "halt();", *lines[20:]])))

    assert [group.folded for group in code.groups] == [17, *[0] * 7, 17]
    assert len(rows_of(code)) == 41


def test_too_many_differences_are_counted_and_cut(monkeypatch):
    monkeypatch.setattr(sections, "MAX_ROWS", 5)
    [code] = between(*(fenced("\n".join(f"step({each}, {n});" for n in range(9))) for each in "ab"))

    assert (len(rows_of(code)), code.removed, code.is_cut) == (5, 9, True)


def test_a_text_that_is_aligned_in_parts_has_only_its_real_changes(monkeypatch):
    monkeypatch.setattr(marking, "MAX_PIECES", 50)
    words = [f"w{number}" for number in range(500)]
    changed = [*words[:10], "new", "words", *words[10:400], *words[401:]]

    assert marks(by_word(" ".join(words), " ".join(changed))) == (["w400"], ["new words"])


TEXTS = st.text("ab <&'.\n\t\xa0\x1c水", max_size=60)


@given(TEXTS, TEXTS, st.sampled_from([4, 1000]))
def test_each_side_of_a_diff_is_its_whole_text(left, right, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marking, "MAX_PIECES", most)
        prose = list(by_word(left, right))
        code = list(by_line(numbered(left.split("\n")), numbered(right.split("\n"))))

    for side, text in [("left", left), ("right", right)]:
        assert " ".join(words_of(getattr(row, side)) for row in prose).split() == text.split()
        assert "\n".join(words_of(cell) for row in code if (cell := getattr(row, side))) == text
