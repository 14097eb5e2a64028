"""Times the differences between two answers of the greatest size, from their text to the page's HTML."""

import os
import random
import time

import django
from django.template.loader import render_to_string

from arena.differences.sections import MAX_CHARACTERS, MAX_LINES

WORDS = "the of a jobs day queue failed in March latency was slow and night shift cleared it we"


def answers(chance):
    def words(count):
        return " ".join(chance.choices(WORDS.split(), k=count))

    yield "A usual answer", f"{words(300)}\n```rust\n" + "".join(f"{words(8)};\n" for _ in range(200))
    yield "Prose", "".join(f"{words(80)}.\n\n" for _ in range(2000))
    yield "Chinese", "".join(chr(chance.randrange(0x4E00, 0x4F00)) for _ in range(MAX_CHARACTERS))
    yield "Punctuation", "".join(chance.choices(".,;", k=MAX_CHARACTERS))
    yield "Code", "```\n" + "".join(f"{words(3)}({chance.randrange(999)})\n" for _ in range(MAX_LINES - 1))
    yield "One line of code", "```\n" + "".join(chance.choices("(){}a ", k=MAX_CHARACTERS))
    yield "Many languages", "".join(f"```l{number}\n{words(2)}\n```\n" for number in range(MAX_LINES // 3))


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from arena.differences import sides
    from streams.models import Reply
    from streams.viewers import OWNER

    for (name, left), (_, right) in zip(answers(random.Random(1)), answers(random.Random(2)), strict=True):
        replies = [OWNER.see(Reply(text=text[:MAX_CHARACTERS], status="done")) for text in (left, right)]
        started = time.process_time()
        context = sides.diff_context(list(map(sides.of_answer, "AB", replies)), {})
        html = render_to_string("arena/diff.html#sheet", context | {"back": "/"})
        assert "diff-row" in html
        print(f"{name}: {time.process_time() - started:.2f} s, {len(html) / 1000:,.0f} KB")


if __name__ == "__main__":
    main()
