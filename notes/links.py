"""Links between notes, written as in Obsidian: [[Robin]] or [see](Robin.md)."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote
from uuid import UUID

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.safestring import SafeString
from markdown_it.token import Token

from common.text import typed_text
from files.terms import fold
from notes.limits import MAX_TITLE
from notes.models import Note
from streams.markdown import rendering

MAX_NAMES = 50
LINK = re.compile(
    r"!?\[\[(?P<target>[^\[\]|#\n]{0,300})(?P<place>#[^\[\]|\n]{0,300})?(?:\|(?P<label>[^\[\]\n]{0,300}))?\]\]"
)
_MARKDOWN_LINK = re.compile(r"\]\((?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,50}\)){1,500}))")
_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z\d+.-]*:|//|#")
_ABOVE = re.compile(r"^(?:\.{0,2}/)+")
_SUFFIX = re.compile(r"\.(md|markdown|txt|pdf)$")
_ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|webp|svg|mp3|mp4|m4a|canvas)$", re.IGNORECASE)


def key(name: str) -> str:
    return _SUFFIX.sub("", " ".join(fold(name).split()).rstrip("\\"))  # In a table, the bar is escaped.


def packed(names: Iterable[str]) -> str:
    return "".join(f"\n{name}" for name in dict.fromkeys(map(key, names)) if name) + "\n"


def names_of(note: Note, aliases: list[str]) -> str:
    """`Vault/Work/Plan.md` answers to `Plan`, `Work/Plan` and `Vault/Work/Plan`."""
    folders = note.path.split("/")
    paths = ["/".join(folders[start:]) for start in range(len(folders))]
    return packed([note.title, *paths[-MAX_NAMES:], *aliases[:MAX_NAMES]])


def targets_in(text: str) -> str:
    addresses = (link[1] or link[2] for link in _MARKDOWN_LINK.finditer(text))
    paths = (_ABOVE.sub("", _path_in(address)) for address in addresses)
    return packed([*(link["target"] for link in LINK.finditer(text)), *paths])


def _path_in(address: str) -> str:
    return "" if _ELSEWHERE.match(address) else typed_text(unquote(address.partition("#")[0]))


def linking_to(note: Note) -> QuerySet[Note]:
    naming_it = Q(pk=None)
    for name in filter(None, note.names.split("\n")):
        naming_it |= Q(links__contains=f"\n{name}\n")
    return Note.objects.filter(naming_it, owner=note.owner_id).exclude(pk=note.pk).only("title")


def render(note: Note, text: str) -> SafeString:
    """Links are found after parsing, so that those inside code stay as they were typed."""
    known = _known_names(note) if LINK.search(text) or _MARKDOWN_LINK.search(text) else {}

    def leads_to(address: str) -> dict[str, str] | None:
        if not (path := _path_in(address)):
            return None
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(note.path), path))
        if note_id := known.get(key(beside)) or known.get(key(_ABOVE.sub("", path))):
            return _to_note(note_id)
        return _to_unwritten(posixpath.basename(path)[:-3]) if path.lower().endswith(".md") else None

    tokens = rendering.parse(text, is_link=lambda address: bool(leads_to(address)))
    for block in tokens:
        for token in block.children or ():
            name = "src" if token.type == "image" else "href"
            if link := leads_to(str(token.attrs.get(name, ""))):
                token.attrs |= {**link, name: link["href"]}
        if block.children:
            block.children = [linked for token in block.children for linked in _with_links(token, known)]
    return rendering.render_tokens(tokens)


def _known_names(note: Note) -> dict[str, UUID]:
    """Of two notes with one name, the one in this note's folder wins, and then the newer."""
    folder = note.path.rpartition("/")[0]
    rows = Note.objects.filter(owner=note.owner_id).order_by("updated_at").values_list("pk", "names", "path")
    nearest_last = sorted(rows, key=lambda row: row[2].rpartition("/")[0] == folder)
    return {name: pk for pk, names, _ in nearest_last for name in names.split("\n")} | {"": note.pk}


def _to_note(note_id: UUID) -> dict[str, str]:
    return {"href": reverse("notes:detail", args=[note_id])}


def _to_unwritten(title: str) -> dict[str, str]:
    return {
        "href": reverse("notes:new", query={"title": title[:MAX_TITLE]}),
        "class": "unwritten",
        "title": "There is no such note yet. Write it.",
    }


def _with_links(token: Token, known: dict[str, UUID]) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    done = 0
    for link in LINK.finditer(token.content):
        target = link["target"].strip()
        if note_id := known.get(key(target)):
            attributes = _to_note(note_id)
        elif _ATTACHMENT.search(target):
            continue
        else:
            attributes = _to_unwritten(target)
        place = (link["place"] or "").lstrip("#^")
        yield Token("text", "", 0, content=token.content[done : link.start()])
        yield Token("link_open", "a", 1, attrs={**attributes})
        yield Token("text", "", 0, content=link["label"] or " › ".join(filter(None, [target, place])))
        yield Token("link_close", "a", -1)
        done = link.end()
    yield Token("text", "", 0, content=token.content[done:])
