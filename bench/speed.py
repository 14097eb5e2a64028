"""`make bench`: drives the real site over HTTP and websockets. Name scenarios to run only those."""

import argparse
import asyncio
from functools import partial

from bench import lifecycle, load, memory, scale
from bench.measuring import running_site, stand_in

SCENARIOS = {
    "laptop-4": ("laptop", partial(load.measure, streams=4)),
    "laptop-48": ("laptop", partial(load.measure, streams=48)),
    "service-4": ("service", partial(load.measure, streams=4)),
    "service-48": ("service", partial(load.measure, streams=48)),
    "service-200": ("service", partial(load.measure, streams=200)),
    "spectators": ("service", scale.spectators),
    "long-answer": ("service", scale.long_answer),
    "long-fight": ("service", scale.long_fight),
    "start": ("laptop", lifecycle.start_and_idle),
    "recovery": ("service", lifecycle.recovery),
    "stalled-browser": ("service", lifecycle.stalled_browser),
    "bodies": ("laptop", memory.bodies),
    "images": ("laptop", memory.images),
    "stored": ("laptop", memory.stored),
    "outlines": ("laptop", memory.outlines),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=", ".join(SCENARIOS))
    names = parser.parse_args().scenarios or SCENARIOS
    if unknown := set(names) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(unknown)}")
    with stand_in() as provider:
        for name in names:
            set_up, measure = SCENARIOS[name]
            print(name, flush=True)
            with running_site(set_up) as site:
                asyncio.run(measure(site, provider))


if __name__ == "__main__":
    main()
