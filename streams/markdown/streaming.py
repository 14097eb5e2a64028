"""Markdown for text that is still arriving, at a cost that does not grow with its length.

Finished blocks are rendered once. The open block is rendered a few times a second, and in between new text is
only typed onto its end. The saved reply is rendered whole, which corrects anything guessed wrongly here.
"""

import re
import time
from dataclasses import dataclass

from markdown_it.token import Token

from streams.markdown import formulas, rendering

RENDER_SECONDS = 0.25
SMALL_BLOCK = 2048  # Characters. A larger open block is parsed less often, in proportion.
HUGE_BLOCK = 65_536  # Past this, text is only typed.
# Rendering holds up every stream of the worker. One step may take this long to parse, and to decorate.
STEP_SECONDS = 0.25
# All of a reply's steps may take this long, and this share of its time. Meanwhile text is only typed.
FREE_SECONDS, TIME_SHARE = 1, 0.05
PLAIN_WORDS = re.compile(r"[^\n\\`*_~\[\]()$&<>|#/]*")
PLAIN_CODE = re.compile(r"[^`~]*")  # Inside a fence, only what may close it needs the parser.
CONTEXT = 12  # Even plain words can turn what came just before them into markup.
# The parser completes their last line, so that even plain words would be typed in the wrong place.
PADDED_BLOCKS = ("table_open", "code_block")
ENDS_IN_ADDRESS = re.compile(r"://\S{0,2000}\Z")
TELLING_LINE = 16  # An unfinished line shorter than this may yet turn out to continue a list.


@dataclass(frozen=True)
class Typed:
    text: str


@dataclass(frozen=True)
class Blocks:
    """Keep the first `keep` blocks, and make the rest this."""

    keep: int
    html: str
    space: str = ""  # Trailing, which the parser drops. It is typed after the blocks.


class LiveMarkdown:
    def __init__(self) -> None:
        self.render_seconds = RENDER_SECONDS  # A busy worker makes it longer.
        self.coloured: rendering.Coloured = {}
        self._closed_html: list[str] = []
        self._closed_blocks = 0
        self._open_text = ""
        self._open_html = ""
        self._typed = ""
        self._has_markup = False  # In the typed text. Plain words look the same typed as rendered.
        self._plain = PLAIN_WORDS
        self._parsed_at: float | None = None
        self._after_return = False
        self._debt = 0.0  # Processor seconds that its share of the time has yet to cover.

    def feed(self, text: str, now: float) -> Typed | Blocks:
        text = self._with_plain_line_ends(text)
        self._open_text += text
        reach = len(text) + CONTEXT
        if text and (len(self._open_text) < reach or not self._plain.fullmatch(self._open_text[-reach:])):
            self._has_markup = True
        if self._is_due(now) and (blocks := self._timed_render(now)):
            return blocks
        self._typed += text
        return Typed(text)

    def is_behind(self, now: float) -> bool:
        """Whether typed text is waiting to be rendered, even though no more has come."""
        return bool(self._typed.strip()) and self._is_due(now)

    def so_far(self) -> tuple[Blocks, Typed]:
        """A snapshot for a viewer who joins late."""
        return Blocks(0, "".join(self._closed_html) + self._open_html), Typed(self._typed)

    def _with_plain_line_ends(self, text: str) -> str:
        if not text:
            return text
        if self._after_return:
            text = text.removeprefix("\n")
        self._after_return = text.endswith("\r")
        return re.sub(r"\r\n?", "\n", text)

    def _is_due(self, now: float) -> bool:
        size = len(self._open_text)
        if self._parsed_at is None:
            return True
        pause = max(
            self.render_seconds * max(1, size / SMALL_BLOCK), (self._debt - FREE_SECONDS) / TIME_SHARE
        )
        return self._has_markup and size < HUGE_BLOCK and now - self._parsed_at >= pause

    def _timed_render(self, now: float) -> Blocks | None:
        if self._parsed_at is not None:
            self._debt = max(0, self._debt - (now - self._parsed_at) * TIME_SHARE)
        began = time.thread_time()
        blocks = self._render(now)
        self._debt += time.thread_time() - began
        return blocks

    def _render(self, now: float) -> Blocks | None:
        is_first, self._parsed_at = self._parsed_at is None, now
        lines = self._open_text.split("\n")
        if len(self._open_text) < HUGE_BLOCK:
            tokens = rendering.parse(self._open_text, STEP_SECONDS)
        else:  # It all came in the first piece.
            tokens = rendering.unformatted(self._open_text.rstrip())
        starts = [
            (index, token.map[0]) for index, token in enumerate(tokens) if token.level == 0 and token.map
        ]
        if starts and starts[-1][1] == len(lines) - 1 and len(lines[-1]) < TELLING_LINE:
            starts.pop()
        if (unsettled := self._open_formula(tokens, lines)) is not None:
            starts = [start for start in starts if start[0] <= unsettled]
        keep, closed_html = self._closed_blocks, ""
        if len(starts) > 1:
            index, line = starts[-1]
            closed_html = rendering.render_tokens(
                tokens[:index], seconds=STEP_SECONDS, coloured=self.coloured
            )
            tokens = tokens[index:]
            self._closed_html.append(closed_html)
            self._closed_blocks += len(starts) - 1
            self._open_text = "\n".join(lines[line:])
        elif (
            not is_first
            and len(self._open_text) > SMALL_BLOCK
            and len(self._typed) * 3 < len(self._open_text)
        ):
            return None  # Sending a large block again is worth it only once it has grown by half.
        self._open_html = rendering.render_tokens(tokens, highlighted=False, seconds=STEP_SECONDS)
        self._plain = PLAIN_CODE if self._is_in_code(tokens, lines) else PLAIN_WORDS
        self._has_markup = (
            unsettled is not None
            or any(token.type in PADDED_BLOCKS for token in tokens)
            or bool(ENDS_IN_ADDRESS.search(self._open_text[-SMALL_BLOCK:]))
        )
        self._typed = self._open_text[len(self._open_text.rstrip()) :]
        return Blocks(keep, closed_html + self._open_html, self._typed)

    @staticmethod
    def _is_in_code(tokens: list[Token], lines: list[str]) -> bool:
        """Whether the text ends in a line of code, in a fence that is not indented."""
        if not tokens or tokens[-1].type != "fence" or not tokens[-1].map:
            return False
        opening, *code = lines[tokens[-1].map[0] :]
        is_open = bool(code) and "\n".join(code).rstrip("\n") == tokens[-1].content.rstrip("\n")
        return is_open and not opening.startswith(" ")

    @staticmethod
    def _open_formula(tokens: list[Token], lines: list[str]) -> int | None:
        """The first token with a formula that may yet close, and take in the blocks after it."""
        first_line, reach = len(lines), 0
        while first_line and reach < formulas.MAX_LENGTH:
            first_line -= 1
            reach += len(lines[first_line]) + 1
        for index, token in enumerate(tokens):
            is_near = token.type == "inline" and token.map and token.map[1] > first_line
            if is_near and tokens[index - 1].tag == "p" and formulas.may_yet_close(token.content):
                return index
        return None
