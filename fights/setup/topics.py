"""Questions that make a good first fight."""

SUGGESTED = [
    "Cities should ban cars from their centres.",
    "A small team should start with a monolith, not microservices.",
    "Homework does more harm than good.",
    "Remote work is better than office work.",
]
