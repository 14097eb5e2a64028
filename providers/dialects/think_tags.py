import re
from collections.abc import Iterator

from providers.events import Reasoning, Text

# A chat template may put one of these in the prompt, so that only its closing tag is in the answer.
TEMPLATE_TAGS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<seed:think>": "</seed:think>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>thought": "<channel|>",
}
TAGS = TEMPLATE_TAGS | {f"<{name}>": f"</{name}>" for name in ("thinking", "thought", "reasoning")}
AS_A_SUBJECT = (" tag ", " tags ", " is ", " and ", " block ", " blocks ")  # "<think> tags hold…"
MAX_LEADING_SPACE = 100
MENTION = re.compile(r"""[ `"'“‘(]""")  # What stands before a tag that an answer only speaks of.


def part_unopened(said: str, *, reasons: bool | None) -> tuple[str, str]:
    """The reasoning and the answer, where a chat template put <think> in the prompt and only </think> came.

    Nothing tells that reasoning from an answer while it streams, so this takes the whole text.
    """
    opening = next((tag for tag, closing in TEMPLATE_TAGS.items() if closing in said), None)
    if reasons is False or opening is None:
        return "", said
    thought, _, answer = said.partition(TAGS[opening])
    is_quoted = MENTION.match(thought[-1:]) or thought.count("```") % 2 or thought.lstrip().startswith("{")
    is_introduced = not reasons and thought.rstrip().endswith((":", "："))
    if not answer.strip() or opening in thought or is_quoted or is_introduced:
        return "", said
    return thought.strip(), answer.lstrip()


def part_opened(said: str) -> tuple[str, str]:
    """The reasoning and the answer of a whole text."""
    tags = ThinkTags()
    events = [*tags.feed(said), *tags.flush()]
    thought = "".join(event.text for event in events if isinstance(event, Reasoning))
    return thought, "".join(event.text for event in events if isinstance(event, Text))


class ThinkTags:
    """Parts reasoning from an answer that opens with one of the tags. Further on, a tag is only text."""

    def __init__(self) -> None:
        self._held = ""  # What may yet turn out to be a tag.
        self._closing = ""
        self._feed = self._before

    def feed(self, piece: str) -> Iterator[Text | Reasoning]:
        piece, self._held = self._held + piece, ""
        return self._feed(piece)

    def flush(self) -> Iterator[Text | Reasoning]:
        held, self._held = self._held, ""
        if held and held.strip() not in TAGS:  # With nothing after it, a tag is no answer.
            yield Reasoning(held) if self._feed == self._inside else Text(held)

    def _before(self, piece: str) -> Iterator[Text | Reasoning]:
        start = piece.lstrip()
        opening = next((tag for tag in TAGS if start.startswith(tag)), "")
        rest = start.removeprefix(opening)
        awaited = AS_A_SUBJECT if opening else TAGS
        is_early = len(piece) - len(start) < MAX_LEADING_SPACE
        if is_early and any(word.startswith(rest) for word in awaited):
            self._held = piece
        elif is_early and opening and not rest.startswith(AS_A_SUBJECT):
            self._feed, self._closing = self._inside, TAGS[opening]
            yield from self._inside(rest)
        else:
            self._feed = self._answer
            yield Text(piece)

    def _inside(self, piece: str) -> Iterator[Text | Reasoning]:
        thought, closed, rest = piece.partition(self._closing)
        if not closed:
            last = range(max(0, len(thought) - len(self._closing)), len(thought))
            at = next((at for at in last if self._closing.startswith(thought[at:])), len(thought))
            thought, self._held = thought[:at], thought[at:]
        if thought:
            yield Reasoning(thought)
        if closed:
            self._feed = self._after
            yield from self._after(rest)

    def _after(self, piece: str) -> Iterator[Text | Reasoning]:
        if piece := piece.lstrip():
            self._feed = self._before  # Some models think twice.
            yield from self._before(piece)

    def _answer(self, piece: str) -> Iterator[Text]:
        yield Text(piece)
