"""Questions that make a good first fight, with sides that even the smallest models can hold.

The first two sides are opposed, and so are the first and the last, who meet in a bracket of four.
"""

SUGGESTED = {
    "Cities should ban cars from their centres.": [
        "City centres are better without cars.",
        "People need cars in city centres.",
        "Drivers should pay a fee to enter city centres.",
        "Shops in city centres need customers who drive.",
    ],
    "A small team should start with a monolith, not microservices.": [
        "A monolith is the best start for a small team.",
        "Microservices are the best start for a small team.",
        "A small team should use one codebase with strict modules.",
        "Serverless functions are the best start for a small team.",
    ],
    "Homework does more harm than good.": [
        "Homework is bad for children.",
        "Homework is good for children.",
        "Homework should be optional.",
        "Schools should set more homework.",
    ],
}


def with_sides(topic: str, positions: list[str]) -> list[str]:
    """A starter's own sides, unless any position was given."""
    sides = [] if any(positions) else SUGGESTED.get(topic.strip(), [])
    return [*sides, *positions[len(sides) :]][: len(positions)]
