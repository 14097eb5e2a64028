"""A streaming reply as out-of-band swaps. static/js/live.js defines the `type` and `blocks` swap styles.

These reach every viewer of a room, so they hold nothing that only its owner may see. A blind fight's
reader gets less still, through `only_text_of`.
"""

import re
import time
from collections.abc import Container
from dataclasses import replace
from html import escape
from typing import Protocol

from providers.events import Waiting
from streams.figures import reply_figures
from streams.markdown.streaming import RENDER_SECONDS, Blocks, LiveMarkdown, Typed
from streams.models import Reply
from streams.money.meter import Meter
from streams.viewers import SPECTATOR

FIGURES_SECONDS = 1
SILENCE_SECONDS = 3  # Longer than this, a cursor alone looks like a fault.

# Models' words are escaped, so they cannot pass for the start of a swap.
SWAP = re.compile(
    r'<(?:p|div) hx-swap-oob="\w+:#(?P<part>\w)(?P<reply>\w+)".*?(?=<(?:p|div) hx-swap-oob="|\Z)', re.DOTALL
)


def only_text_of(replies: Container[str], swaps: str) -> str:
    """Without other replies, and without these ones' reasoning, figures and reasons for waiting."""
    return "".join(
        swap[0] for swap in SWAP.finditer(swaps) if swap["part"] == "t" and swap["reply"] in replies
    )


class Stream(Protocol):
    """What a page can show of a call that is under way."""

    reply: Reply
    meter: Meter
    waiting: Waiting | None


class LiveReply:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.id = stream.reply.dom_id
        self.viewer = SPECTATOR.facing([stream.reply])
        self.is_blind = self.viewer.is_blind
        self.markdown = LiveMarkdown()
        self.text_pieces = 0
        self.reasoning_pieces = 0
        self.waiting: Waiting | None = None
        self.heard = 0  # Characters, of those that a viewer may know of.
        self.heard_at = self.figures_at = time.monotonic()
        self.figures_are_behind = False

    def news(self, render_seconds: float = RENDER_SECONDS) -> str:
        """The swaps since the last time."""
        self.markdown.render_seconds = render_seconds
        meter, now, swaps = self.stream.meter, time.monotonic(), []
        if (pieces := meter.text.pieces[self.text_pieces :]) or self.markdown.is_behind(now):
            self.text_pieces += len(pieces)
            swaps.append(self._text(self.markdown.feed("".join(pieces), now)))
        pause = self._news_of_waiting(now)
        if self.is_blind:
            return "".join(swaps) + pause
        if pieces := meter.reasoning.pieces[self.reasoning_pieces :]:
            swaps.append(
                _swap("beforeend" if self.reasoning_pieces else "innerHTML", f"r{self.id}", "".join(pieces))
            )
            self.reasoning_pieces += len(pieces)
        # Counting tokens reads the whole text, so a long reply is counted less often.
        interval = FIGURES_SECONDS * max(1, (meter.text.length + meter.reasoning.length) / 20_000)
        self.figures_are_behind |= bool(swaps)
        if self.figures_are_behind and meter.first_token_at and now - self.figures_at >= interval:
            self.figures_at, self.figures_are_behind = now, False
            swaps.append(self._figures(now))
        return "".join(swaps) + pause

    def so_far(self) -> str:
        """Swaps that replace whatever a page has with everything sent until now."""
        self.figures_are_behind = True  # The page has none, and the stream may have fallen silent.
        swaps = [self._text(change) for change in self.markdown.so_far()]
        if not self.is_blind:
            reasoning = "".join(self.stream.meter.reasoning.pieces[: self.reasoning_pieces])
            swaps.append(_swap("innerHTML", f"r{self.id}", reasoning))
        return "".join(swaps) + self._waiting()

    def _news_of_waiting(self, now: float) -> str:
        meter, waiting = self.stream.meter, self.stream.waiting
        heard = meter.text.length + (
            0 if self.is_blind else meter.reasoning.length + meter.tool_arguments.length
        )
        if heard != self.heard:
            self.heard, self.heard_at = heard, now
        if not (waiting and self.viewer.may_know_of(waiting)):
            waiting = None
        if (seconds := int(now - self.heard_at)) >= SILENCE_SECONDS:
            silence = f"Waiting for {'more' if heard else 'the first words'}: {seconds} s"
            waiting = (
                replace(waiting, message=f"{waiting.message}. {silence}") if waiting else Waiting(silence)
            )
        if waiting == self.waiting:
            return ""
        self.waiting = waiting
        return self._waiting()

    def _text(self, change: Typed | Blocks) -> str:
        if isinstance(change, Typed):
            return _swap("type", f"t{self.id}", change.text)
        space = f' data-space="{change.space}"' if change.space else ""
        return f'<div hx-swap-oob="blocks:#t{self.id}" data-keep="{change.keep}"{space}>{change.html}</div>'

    def _waiting(self) -> str:
        content = escape(self.waiting.message) if self.waiting else ""
        if self.waiting and self.waiting.fraction_done is not None:
            content += f'<progress aria-label="Download" value="{self.waiting.fraction_done:.3f}"></progress>'
        return f'<p hx-swap-oob="innerHTML:#w{self.id}">{content}</p>'

    def _figures(self, now: float) -> str:
        meter = self.stream.meter
        usage, price, timing = meter.estimate(), meter.model.price, meter.timing(now)
        figures = reply_figures(
            usage.output_tokens,
            price.cost(usage) if price else None,
            timing.first_token_ms,
            None,
            timing.tokens_per_second,
            estimated=True,
        )
        return _swap("innerHTML", f"f{self.id}", figures)


def _swap(style: str, target: str, text: str) -> str:
    return f'<p hx-swap-oob="{style}:#{target}">{escape(text, quote=False)}</p>'
