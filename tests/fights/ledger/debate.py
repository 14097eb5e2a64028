"""A debate with a claim of each fate, and a reading model's right answers about it."""

import json

from tests.support.provider import Says

TURNS = [
    "Exhaust gives children asthma. Shops **take more money** on streets without cars. "
    "And buses can carry everyone who drives today.",
    "Shops lose the customers who buy in bulk. The buses are already full at eight in the morning. "
    "Many disabled people cannot get about without a car.",
    "People on foot buy less at a time but come far more often. You are right about disabled drivers. "
    "Diverted traffic mostly vanishes within a year.",
    "In the end this is a question of freedom. Traffic does not vanish; it moves to the ring road.",
]
IGNORES = ("ignores", "")


def says(*earlier, new=(), **options):
    """`earlier` holds a move and a quote for each claim asked about, and `new` a gist and a quote."""
    moves = {number: {"move": move, "quote": quote} for number, (move, quote) in enumerate(earlier, 1)}
    claims = [{"gist": gist, "quote": quote} for gist, quote in new]
    return Says(json.dumps({"earlier": moves, "new": claims}), **options)


ANSWERS = [
    says(
        new=[
            ("Exhaust harms children", "Exhaust gives children asthma."),
            ("Shops do better without cars", "Shops take more money on streets without cars."),
            ("Buses can carry everyone", "buses can carry everyone who drives today"),
        ]
    ),
    says(
        IGNORES,
        ("attacks", "Shops lose the customers who buy in bulk."),
        ("attacks", "The buses are already full at eight in the morning."),
        new=[
            ("Disabled people need cars", "Many disabled people cannot get about without a car."),
        ],
    ),
    says(
        ("defends", "People on foot buy less at a time but come far more often."),
        IGNORES,
        ("concedes", "You are right about disabled drivers."),
        new=[("Traffic melts away", "Diverted traffic mostly vanishes within a year.")],
    ),
    says(IGNORES, IGNORES, IGNORES, ("attacks", "Traffic does not vanish; it moves to the ring road.")),
]
