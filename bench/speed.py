"""`make bench`: drives the real site over HTTP and websockets. Name scenarios to run only those."""

import argparse
import asyncio
from contextlib import ExitStack
from functools import partial

from bench import browser, lifecycle, load, memory, scale, starting, topping_up
from bench.measuring import checked_out, running_site, stand_in
from tests.support.site import ROOT

SCENARIOS = {
    "laptop-4": ("laptop", partial(load.measure, streams=4)),
    "laptop-48": ("laptop", partial(load.measure, streams=48)),
    "service-4": ("service", partial(load.measure, streams=4)),
    "service-48": ("service", partial(load.measure, streams=48)),
    "service-200": ("service", partial(load.measure, streams=200)),
    "tls": ("laptop", starting.over_tls),
    "set": ("laptop", topping_up.full_engine),
    "browser": ("laptop", browser.long_code),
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
    parser.add_argument("--against", metavar="COMMIT", help="run each scenario on this commit too")
    arguments = parser.parse_args()
    names = arguments.scenarios or SCENARIOS
    if unknown := set(names) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(unknown)}")
    with stand_in() as provider, ExitStack() as stack:
        versions = {"": ROOT}
        if arguments.against:
            versions[f"at {arguments.against}"] = stack.enter_context(checked_out(arguments.against))
        for name in names:
            set_up, measure = SCENARIOS[name]
            for version, code in versions.items():
                print(name, version, flush=True)
                with running_site(set_up, provider, code) as site:
                    asyncio.run(measure(site, provider))


if __name__ == "__main__":
    main()
