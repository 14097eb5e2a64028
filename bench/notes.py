"""How long retrieval takes on 10,000 notes, and whether it finds the note that a question was made from.

uv run python -m bench.notes                                      SQLite
uv run python -m tests.support.services python -m bench.notes     PostgreSQL
"""

import itertools
import os
import random
import statistics
import sys
import time
from collections.abc import Callable

import django
import psutil
from django.db import connection

NOTES, OTHER_USERS_NOTES, QUESTIONS = 10_000, 2_000, 200
TARGET_MS = 100

chance = random.Random(1)


class Language:
    """Made-up words, as unevenly common as real ones (Zipf's law)."""

    def __init__(self, syllables: list[str], lengths: list[int], space: str) -> None:
        made = ("".join(chance.choices(syllables, k=chance.choice(lengths))) for _ in range(40_000))
        self.vocabulary = list(dict.fromkeys(made))
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.vocabulary) + 1)))
        self.space = space

    def words(self, count: int) -> list[str]:
        return chance.choices(self.vocabulary, cum_weights=self.weights, k=count)

    def paragraphs(self) -> list[list[str]]:
        return [self.words(chance.randint(30, 90)) for _ in range(chance.randint(1, 9))]


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    original = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        slowest = measure()
    finally:
        connection.creation.destroy_test_db(original, verbosity=0)
    sys.exit(f"Over {TARGET_MS} ms" if slowest > TARGET_MS else 0)


def measure() -> float:

    from accounts.models import User
    from notes.models import Section
    from notes.search import find_passages, titles_matching
    from notes.store import create_note

    latin = Language([c + v for c in "bdfgklmnprstvz" for v in "aeiou"], [2, 3, 4], " ")
    chinese = Language([chr(0x4E00 + number) for number in range(3000)], [1, 2, 2, 3], "")
    user, other = User.objects.create(username="reader"), User.objects.create(username="other")
    written: dict[Language, list[tuple[str, list[str]]]] = {latin: [], chinese: []}
    for number in range(NOTES + OTHER_USERS_NOTES):
        language = chinese if number % 10 == 0 else latin
        paragraphs = language.paragraphs()
        text = "\n\n".join(language.space.join(words) for words in paragraphs)
        title = f"{language.space.join(language.words(3))} {number}"
        create_note(user if number < NOTES else other, title, text)
        if number < NOTES:
            written[language].append((title, chance.choice(paragraphs)))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As autovacuum does within a minute of an import.
    print(f"{connection.vendor}: {NOTES:,} notes in {Section.objects.filter(owner=user).count():,} sections")

    def titles(question: str) -> list[str]:
        return [passage.title for passage in find_passages(user, question)]

    def completions(typed: str) -> list[str]:
        return [note.title for note in titles_matching(user, typed)[:8]]

    def questions(language: Language, form: str) -> list[tuple[str, str]]:
        sample = chance.sample(written[language], QUESTIONS)
        return [(form.format(language.space.join(chance.sample(words, 6))), title) for title, words in sample]

    commonest = [(" ".join(chance.sample(latin.vocabulary[:50], 8)), "") for _ in range(QUESTIONS)]
    return max(
        report("Six words from a note", titles, questions(latin, "What did I write about {}?")),
        report("The same in Chinese", titles, questions(chinese, "我写过什么关于{}的？")),
        report("Eight of the commonest words", titles, commonest),
        report("A pasted 100 KB", titles, [(" ".join(latin.words(15_000)), "") for _ in range(QUESTIONS)]),
        report(
            "Completing a title", completions, [(title[:3], "") for title, _ in written[latin][:QUESTIONS]]
        ),
    )


def report(name: str, search: Callable[[str], list[str]], cases: list[tuple[str, str]]) -> float:
    times, found, cpu_before = [], 0, cpu_seconds()
    for question, title in cases:
        started = time.perf_counter()
        found += title in search(question)
        times.append((time.perf_counter() - started) * 1000)
    p95 = statistics.quantiles(times, n=20)[-1]
    cpu = (cpu_seconds() - cpu_before) * 1000 / len(cases)
    recall = f", found {found} of {len(cases)}" if cases[0][1] else ""
    median = statistics.median(times)
    print(f"{name:30} median {median:5.1f} ms, p95 {p95:5.1f} ms, CPU {cpu:5.1f} ms{recall}", flush=True)
    return p95


def cpu_seconds() -> float:
    """The database's too. Unlike the clock, it hardly depends on what else the machine is doing."""
    if connection.vendor == "sqlite":
        return time.process_time()
    return time.process_time() + sum(psutil.Process(connection.connection.info.backend_pid).cpu_times()[:2])


if __name__ == "__main__":
    main()
