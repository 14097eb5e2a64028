from django.utils.text import Truncator

from arena.limits import MAX_TITLE

TITLE_CHARACTERS = 60


def title_from(prompt: str) -> str:
    """Its first words. No model is asked."""
    start = " ".join(prompt[:300].split())
    return Truncator(start).chars(TITLE_CHARACTERS)[:MAX_TITLE]  # Truncator does not count combining marks.
