"""No setting, page or command lifts these. The caps on money and time are in streams.limits."""

MAX_ROUNDS = 100
MAX_FIGHTERS = 12
MAX_TYPED_SPEECH = 10_000  # Characters.
