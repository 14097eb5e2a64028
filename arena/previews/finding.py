"""What an answer built."""

import re
from dataclasses import dataclass, field
from typing import Literal

from arena.comparisons.display import ShownColumn
from streams.markdown import code, rendering
from streams.markdown.code import CodeBlock
from streams.viewers import SeenReply

Kind = Literal["html", "svg", "mermaid"]

MAX_PREVIEWS = 8  # Of one answer.
FENCED = re.compile(r"(?:```|~~~)[ \t]*+(?:x?html?|svg|mermaid)\b", re.IGNORECASE)
PLAIN_FENCE = re.compile(r"(?:```|~~~)[ \t]*+(?:xml|text)?[ \t]*+\n[\s>]*+(?=<)", re.IGNORECASE)
BARE = re.compile(r"^ ?(?:<\?xml[^<>]{0,200}>)?<(?:!doctype html|html|svg)\b", re.IGNORECASE | re.MULTILINE)
OPENING = re.compile(
    r"\s*+(?:<(?:\?xml|!--|!doctype svg)[^>]{0,2000}+>\s*+){0,8}+<(svg|html|!doctype html)\b", re.I
)
ENDING = re.compile(r"</(?:html|svg)>", re.IGNORECASE)
OUTSIDE = re.compile(
    r"""(?:\bsrc\s?=|<link\b[^<>]{0,200}?href\s?=|url\(|import\(?|\bfrom|fetch\()\s?["'`]?(?:https?:)?//([\w.-]+)""",
    re.IGNORECASE,
)
SCRIPTED = re.compile(r"<script\b|\son[a-z]{3,20}\s?=", re.IGNORECASE)
MODULE = re.compile(r"^(?:import|export)\s", re.MULTILINE)


@dataclass
class Preview:
    kind: Kind
    source: str
    styles: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return {"html": "Page", "svg": "Picture", "mermaid": "Diagram"}[self.kind]

    @property
    def markup(self) -> str:
        """One page, with the CSS and JavaScript that came in blocks of their own."""
        styles = "".join(f"<style>{_inside('style', each)}</style>" for each in self.styles)
        scripts = "".join(
            f"<script{' type=module' if MODULE.search(each) else ''}>{_inside('script', each)}</script>"
            for each in self.scripts
        )
        return styles + self.source + scripts

    @property
    def has_scripts(self) -> bool:
        return self.kind != "mermaid" and bool(SCRIPTED.search(self.markup))

    @property
    def hosts(self) -> list[str]:
        """Those that it would load something from."""
        return list(dict.fromkeys(OUTSIDE.findall(self.markup)))


@dataclass(frozen=True)
class PreviewedAnswer:
    """A place in `arena/previews/sheet.html`."""

    name: str
    reply: SeenReply
    sandbox: str  # The address that serves its previews, by their number.
    shown: ShownColumn | None = None  # If it is a column's latest answer, which may be promoted.

    @property
    def previews(self) -> list[Preview]:
        return previews_in(self.reply.text)


def may_have_preview(answer: str) -> bool:
    """Quick enough to ask for every answer on a page."""
    answer = answer.replace("\r", "\n")
    openings = (OPENING.match(answer, fence.end()) for fence in PLAIN_FENCE.finditer(answer))
    return bool(FENCED.search(answer) or BARE.search(answer) or any(openings))


def previews_in(answer: str) -> list[Preview]:
    """A block of CSS or JavaScript belongs to the page before it, or else to the first."""
    answer = re.sub(r"\r\n?", "\n", answer)
    fences = [token for token in rendering.parse(answer) if token.type == "fence"]
    blocks = code.blocks_in(fences)
    if not any(map(_kind, blocks)):
        blocks = _unfenced(code.text_around(fences, answer)) + blocks
    found = [Preview(kind, block.text) if (kind := _kind(block)) else block for block in blocks]
    previews = [each for each in found if isinstance(each, Preview)]
    pages = [each for each in previews if each.kind == "html"] or previews
    page = pages[0] if pages else None
    for each in found:
        if isinstance(each, Preview):
            page = each if each.kind == "html" else page
        elif page and each.language == "css":
            page.styles.append(each.text)
        elif page and each.language == "javascript":
            page.scripts.append(each.text)
    return previews[:MAX_PREVIEWS]


def _kind(block: CodeBlock) -> Kind | None:
    if block.language == "mermaid":
        return "mermaid"
    opening = OPENING.match(block.text) if block.language in ("", "html", "xml", "text", "xhtml") else None
    is_picture = opening and opening[1].lower() == "svg" and block.text.rstrip().lower().endswith("</svg>")
    if block.language == "svg" or is_picture:
        return "svg"
    return "html" if opening or block.language in ("html", "htm", "xhtml") else None


def _unfenced(answer: str) -> list[CodeBlock]:
    if not (start := BARE.search(answer)):
        return []
    ends = [each.end() for each in ENDING.finditer(answer, start.start())]
    return [CodeBlock("", answer[start.start() : ends[-1] if ends else None])]


def _inside(tag: str, text: str) -> str:
    return re.sub(rf"</(?={tag})", r"<\\/", text, flags=re.IGNORECASE)
