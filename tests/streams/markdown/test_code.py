import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.markdown import code, rendering


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("```rust\nfn main() {}\n```", "code.rs"),
        ("```C++\nint x;\n```", "code.cpp"),
        ("```yml\na: 1\n```", "code.yml"),
        ("```mermaid\ngraph TD\n```", "code.mmd"),
        ("```\nwords\n```", "code.txt"),
        ("```dockerfile\nFROM scratch\n```", "Dockerfile"),
        ("```python title=app.py\npass\n```", "app.py"),
        ("```python\n# tools/parse.py\npass\n```", "parse.py"),
        ("Put this in `src/lib.rs`:\n```rust\nfn a() {}\n```", "lib.rs"),
        ("### style.css\n```css\na {}\n```", "style.css"),
        ("It reads `data.csv` with os.path:\n```python\npass\n```", "code.py"),
        ('```"><img src=x>../../\nwords\n```', "code.txt"),
    ],
)
def test_a_block_is_downloaded_under_the_name_that_its_answer_gives_it(text, name):
    assert re.findall(r'class="save-code" value="([^"]*)"', rendering.render(text)) == [name]


@pytest.mark.parametrize("label", ["", "python"])
def test_each_line_of_code_has_a_place_for_its_number(label):
    html = rendering.render(f'```{label}\n"""One\n\nthree"""\n```')

    assert html.count('<span class="line"></span>') == 3


hints = st.lists(
    st.sampled_from(["python", "make", "c++", "# ", "../", "/", ".", "a.py", '"', " ", "\n"])
    | st.text(max_size=3)
).map("".join)


@given(hints, hints, hints)
def test_a_file_name_is_never_a_path(label, text, lead_in):
    assert re.fullmatch(r"[\w-][\w.-]*", code.file_name(label, text, lead_in), re.ASCII)
