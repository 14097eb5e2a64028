import threading

import pytest
from playwright.sync_api import expect

from tests.support.provider import Says

pytestmark = pytest.mark.slow

ANSWER = r"""We get:
$$
\begin{aligned}
2x + 4 &= 10 \\
x &= 3
\end{aligned}
$$
\[
x^2
- 4
= 0
\]
Set $HOME/bin:$PATH first, for $\ce{2H2 + O2 -> 2H2O}$ and $\frac{\cancel{2}x}{\cancel{2}} = \boxed{x}$, or
$a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + a_9 + b_1 + b_2 + b_3 + b_4 = \overline{AB}$.
$$f(x) = \begin{cases} 1 & \text{if } x > 0 \\ 0 & \text{else} \end{cases}
= \left[\begin{array}{c|c} 1 & 2 \\ \hline 3 & 4 \end{array}\right] + \sum_{i=1}^n \sqrt{\hat{x}_i}$$

1984.

| Event | Chance | Remark | Long heading | Longer heading still | The last |
|---|---|---|---|---|---|
| $P(A|B)$ | 0.3 | slow<br>costly | incomprehensibilities | counterrevolutionaries | final |

- [x] done
- [ ] **注意：**不要删除。

99. https://example.com
100. [A study](https://example.com/study)

The end"""
OVERFLOWING = """() => [...document.querySelectorAll('.prose :is(.table, math)')]
    .filter((box) => box.scrollWidth > box.clientWidth + 2).map((box) => box.textContent)"""


def test_an_answer_reads_the_same_while_it_streams_when_it_ends_and_on_paper(page, script, provider):
    gate = threading.Event()
    provider.script("alpha", Says(ANSWER, delay=0.01, gate=gate, rest="."))
    page.goto(script.start_fight(max_rounds=1))
    answer = page.locator(".prose")
    expect(answer.locator("> p").last).to_have_text("The end")
    streamed = answer.inner_text().split()

    gate.set()

    expect(page.locator("#bar")).to_contain_text("Finished")
    assert answer.inner_text().removesuffix(".").split() == streamed
    upper, lower = (sign.bounding_box() for sign in answer.locator("mtd mo", has_text="=").all())
    assert upper["x"] == lower["x"]
    assert upper["y"] < lower["y"]
    expect(answer.get_by_role("checkbox", name="Done", exact=True)).to_be_checked()
    page.set_viewport_size({"width": 680, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate(OVERFLOWING) == []
