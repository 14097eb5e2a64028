"""[[Links]] between notes, written as in Obsidian."""

import re
from collections.abc import Iterable, Iterator
from uuid import UUID

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.safestring import SafeString
from markdown_it.token import Token

from files.terms import fold
from notes.limits import MAX_TITLE
from notes.models import Note
from streams.markdown import rendering

MAX_NAMES = 50
LINK = re.compile(
    r"!?\[\[(?P<target>[^\[\]|#\n]{0,300})(?P<place>#[^\[\]|\n]{0,300})?(?:\|(?P<label>[^\[\]\n]{0,300}))?\]\]"
)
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
    return packed(link["target"] for link in LINK.finditer(text))


def linking_to(note: Note) -> QuerySet[Note]:
    naming_it = Q(pk=None)
    for name in filter(None, note.names.split("\n")):
        naming_it |= Q(links__contains=f"\n{name}\n")
    return Note.objects.filter(naming_it, owner=note.owner_id).exclude(pk=note.pk).only("title")


def render(note: Note, text: str) -> SafeString:
    """Links are found after parsing, so that those inside code stay as they were typed."""
    tokens = rendering.parse(text)
    known = _known_names(note) if LINK.search(text) else {}
    for block in tokens:
        if block.children:
            block.children = [linked for token in block.children for linked in _with_links(token, known)]
    return rendering.render_tokens(tokens)


def _known_names(note: Note) -> dict[str, UUID]:
    """Of two notes with one name, the one in this note's folder wins, and then the newer."""
    folder = note.path.rpartition("/")[0]
    rows = Note.objects.filter(owner=note.owner_id).order_by("updated_at").values_list("pk", "names", "path")
    nearest_last = sorted(rows, key=lambda row: row[2].rpartition("/")[0] == folder)
    return {name: pk for pk, names, _ in nearest_last for name in names.split("\n")} | {"": note.pk}


def _with_links(token: Token, known: dict[str, UUID]) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    done = 0
    for link in LINK.finditer(token.content):
        target = link["target"].strip()
        if note_id := known.get(key(target)):
            attributes = {"href": reverse("notes:detail", args=[note_id])}
        elif _ATTACHMENT.search(target):
            continue
        else:
            attributes = {
                "href": reverse("notes:new", query={"title": target[:MAX_TITLE]}),
                "class": "unwritten",
                "title": "There is no such note yet. Write it.",
            }
        place = (link["place"] or "").lstrip("#^")
        yield Token("text", "", 0, content=token.content[done : link.start()])
        yield Token("link_open", "a", 1, attrs={**attributes})
        yield Token("text", "", 0, content=link["label"] or " › ".join(filter(None, [target, place])))
        yield Token("link_close", "a", -1)
        done = link.end()
    yield Token("text", "", 0, content=token.content[done:])
