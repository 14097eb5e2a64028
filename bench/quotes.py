"""Times the quote check on sources of 3 million characters."""

import random
import time
import tracemalloc
from statistics import median

from judging.quotes import Source

SIZE = 3_000_000
WORDS = "the of jobs a day queue failed in March latency was well-known it's “slow” — 1,500 -5% 3.5 >40 ms."
ENDING = " Only the last line says that the night shift cleared 212 jobs."
QUOTES = {
    "at the end": "the night shift cleared 212 jobs",
    "with words left out": "the last line … cleared 212 jobs",
    "absent": "the night shift cleared 213 jobs",
    "near miss": "5% in March",
}


def sources():
    chance = random.Random(1)
    yield "English", " ".join(chance.choices(WORDS.split(), k=SIZE // 4))
    yield "Chinese", "".join(chr(chance.randrange(0x4E00, 0x5E00)) for _ in range(SIZE))
    yield "Near misses only", "".join(f"Row {row}: -5% in March.\n" for row in range(SIZE // 20))


def milliseconds(source, quoted):
    started = time.process_time()
    source.find(quoted)
    return (time.process_time() - started) * 1000


def main():
    for name, text in sources():
        text = text[: SIZE - len(ENDING)] + ENDING
        source = Source(text)
        print(f"{name}\n  first quote: {milliseconds(source, QUOTES['at the end']):.0f} ms")
        for kind, quoted in QUOTES.items():
            print(f"  {kind}: {median(milliseconds(source, quoted) for _ in range(3)):.0f} ms")
        tracemalloc.start()
        Source(text).find(QUOTES["at the end"])
        print(f"  peak memory: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
