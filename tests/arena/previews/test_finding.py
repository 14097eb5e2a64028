import pytest

from arena.previews.finding import MAX_PREVIEWS, may_have_preview, previews_in
from tests.arena.differences.test_marking import fenced

PAGE = "<!DOCTYPE html>\n<html>\n\n    <body>Hi</body>\n</html>"
PICTURE = '<svg viewBox="0 0 2 2"><circle r="1"/></svg>'


@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        (fenced(PAGE, "html"), ["html"]),
        (fenced("<button>Hi</button>", "HTML title=index.html"), ["html"]),
        (fenced(PAGE, ""), ["html"]),
        (f"1. The picture:\n\n   ```xml\n   {PICTURE}\n   ```", ["svg"]),
        (f"The picture:\r{PICTURE}", ["svg"]),
        (f"Here it is:\n\n{PAGE}\n\nEnjoy.", ["html"]),
        (f"1. Save this:\n   ~~~html\n   {PICTURE}<p>Hi</p>\n   ~~~", ["html"]),
        (f"```html\n{PAGE[:30]}", ["html"]),
        (fenced(PICTURE, "svg"), ["svg"]),
        (fenced(PICTURE, "html"), ["svg"]),
        (fenced(f'<?xml version="1.0"?>{PICTURE}', "xml"), ["svg"]),
        (PICTURE, ["svg"]),
        (f"{fenced('graph TD; A-->B', 'mermaid')}\r\n{fenced(PICTURE, 'svg')}", ["mermaid", "svg"]),
        (fenced(f"return (\n  {PICTURE}\n);", "jsx"), []),
        (fenced("<project/>", "xml"), []),
        ("Use the `<svg>` element, inside <html>.", []),
    ],
)
def test_what_an_answer_built_is_found_and_has_a_button(answer, kinds):
    assert [each.kind for each in previews_in(answer)] == kinds
    assert may_have_preview(answer) == bool(kinds)


def test_a_page_inside_a_program_is_not_previewed():
    assert previews_in(fenced(f'PAGE = """\n{PAGE}\n"""', "python")) == []


def test_an_unfenced_page_is_taken_without_the_words_around_it():
    assert [each.source for each in previews_in(f"Here:\n\n{PAGE}\n\nEnjoy.")] == [PAGE]


def test_blocks_of_css_and_javascript_join_their_page():
    blocks = [
        ("a {}", "css"),
        ("<p>1</p>", "html"),
        ("say('</script>')", "js"),
        ("<p>2</p>", "html"),
        ("b {}", "css"),
    ]

    first, second = previews_in("\n".join(fenced(*each) for each in blocks))

    assert first.markup == "<style>a {}\n</style><p>1</p>\n<script>say('<\\/script>')\n</script>"
    assert second.markup == "<style>b {}\n</style><p>2</p>\n"


def test_the_hosts_that_a_page_needs_are_named_and_those_that_it_links_to_are_not():
    page = '<script src="https://cdn.example/a.js"></script><a href="https://linked.example">'

    assert previews_in(fenced(page, "html"))[0].hosts == ["cdn.example"]


def test_an_answer_has_only_so_many():
    assert len(previews_in(f"{fenced(PICTURE, 'svg')}\n" * 20)) == MAX_PREVIEWS
