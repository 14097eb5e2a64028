"""What a large prompt set costs: the memory of its run, and the time of its pages.

    python -m bench.sets [--run-rows 200 10000] [--page-rows 200 10000]

A run makes every call, to a stand-in in another process. For the pages the answers are stored directly, and
then marked and counted by the product.
"""

import argparse
import random
import statistics
import threading
import time

import psutil

from bench.measuring import stand_in
from bench.scratch import scratch_site

MODELS = [f"local/{letter}-3-1000" for letter in "QWXZ"]
VIEWS = 9


def drafted(url, rows):
    """Half of its rows have a key, and half are open."""
    from django.test import Client

    from accounts.models import User

    owner, client = User.objects.create_user(f"bench-{User.objects.count()}"), Client(SERVER_NAME="localhost")
    client.force_login(owner)
    client.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": url})
    text = "".join(f"What is {n} and nothing?,{n if n % 2 else ''},topic {n % 7}\n" for n in range(rows))
    client.post("/prompt-sets/new/", {"prompts": f"prompt,expected,category\n{text}", "model": MODELS})
    return client, owner.prompt_sets.get()


def run(url, rows):
    from arena.promptsets import actions, exports
    from tests.support.runs import drive_all

    _, prompt_set = drafted(url, rows)
    process, has_ended = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not has_ended.wait(0.2):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    began, cpu = time.monotonic(), time.process_time()
    try:
        actions.start(prompt_set)
        drive_all()
    finally:
        has_ended.set()
    answers = sum(entry["answers"] for entry in exports.summary(prompt_set)["entries"])
    assert answers == rows * len(MODELS)
    spent = f"{time.monotonic() - began:.0f} s | {1000 * (time.process_time() - cpu) / answers:.1f} ms"
    print(
        f"| {rows:,} | {answers:,} | {spent} | {sizes[0] / 2**20:.0f} MB | {max(sizes) / 2**20:.0f} MB |",
        flush=True,
    )


def answered(url, rows):
    from django.utils import timezone

    from arena.models import Answer, PromptSet
    from arena.promptsets import marks
    from arena.promptsets.counting import counting
    from arena.promptsets.lines import Terms
    from streams.models import Reply, Run

    client, prompt_set = drafted(url, rows)
    PromptSet.objects.filter(pk=prompt_set.pk).update(started_at=timezone.now())
    ended = Run.objects.create(
        room=prompt_set.room, owner=prompt_set.owner, kind="prompt_set", status="finished", reason="done"
    )
    terms, prompts, chance = Terms.of(prompt_set), list(prompt_set.prompts.all()), random.Random(1)
    for start in range(0, rows, 200):
        answers = []
        for prompt in prompts[start : start + 200]:
            for entrant in terms.entrants:
                said = f"It is {prompt.number - (chance.random() < 0.8)}."
                reply = Reply(
                    run=ended,
                    purpose="set_answer",
                    status="done",
                    text=said,
                    concealed=prompt.is_open,
                    cost_nanos=1000,
                )
                reply.use_model(entrant)
                answers.append(Answer(prompt=prompt, entrant=entrant, reply=reply, state="whole"))
        checked = [each for each in answers if each.prompt.keys]
        for answer, mark in zip(checked, marks.marks_of(list(map(marks.attempt_of, checked))), strict=True):
            answer.mark, answer.taken = mark.verdict, mark.taken
        Reply.objects.bulk_create(each.reply for each in answers)
        Answer.objects.bulk_create(answers)
    with counting(terms) as counter:
        counter.recount_where()
    return client, prompt_set.get_absolute_url()


def page_times(url, rows):
    """The median of a few views, in milliseconds of processor time."""
    client, address = answered(url, rows)
    times = {}

    def timed(name, method, page, data=None):
        began = time.process_time()
        response = method(page, data)
        times.setdefault(name, []).append(1000 * (time.process_time() - began))
        assert response.status_code in (200, 302), (name, response.status_code)
        return response

    for _ in range(VIEWS):
        timed("The report", client.get, address)
        timed("The report, one category", client.get, address, {"category": "topic 3"})
        timed("The report, searched", client.get, address, {"q": "is 17"})
        timed("A prompt", client.get, f"{address}2/")
        page = timed("Finding the next to judge", client.get, f"{address}judge/").url
        text = timed("The judging page", client.get, page).text
        shown = [part.partition('"')[0] for part in text.split('name="shown" value="')[1:]]
        timed("A verdict", client.post, page, {"shown": shown, "best": shown[0]})
        timed("The export, without its lines", client.get, f"{address}export.json", {"lines": "off"})
    return {name: statistics.median(each) for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--run-rows", type=int, nargs="*", default=[200, 10_000])
    parser.add_argument("--page-rows", type=int, nargs="*", default=[200, 10_000])
    options = parser.parse_args()
    with scratch_site(), stand_in() as provider:
        url = provider.url
        print(
            "| Rows | Answers | Time | Processor, an answer | Memory before | At most |\n" + "|--:" * 6 + "|"
        )
        for rows in options.run_rows:
            run(url, rows)
        if times := [page_times(url, rows) for rows in options.page_rows]:
            print(
                f"\n| Page | {' | '.join(f'{rows:,} rows' for rows in options.page_rows)} | Times as long |"
            )
            print("|---|" + "--:|" * (len(times) + 1))
            for name, first in times[0].items():
                print(
                    f"| {name} |",
                    *(f"{each[name]:.0f} ms |" for each in times),
                    f"{times[-1][name] / first:.1f} |",
                )


if __name__ == "__main__":
    main()
