"""OpenDocument's XML as HTML, which it is close to."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape

from files.readers import markup
from files.readers.formatting import lowered, raised, struck
from files.readers.packages import PAGE_BREAK, Element, attribute, name_of

TAGS = {
    "p": "p",
    "list-item": "li",
    "list-header": "li",
    "table": "table",
    "table-row": "tr",
    "text-box": "div",
}
SIGNS = {"s": " ", "tab": " ", "line-break": "<br>", "soft-page-break": PAGE_BREAK}
UNSEEN = {
    *("tracked-changes", "deletion", "forms", "binary-data", "covered-table-cell", "object"),
    *("creator", "creator-initials", "date-string", "hidden-text", "page-number"),
    *("table-of-content-source", "alphabetical-index-source", "bibliography-source"),
}


def markdown(html: str) -> str:
    return markup.markdown(markup.parse(html))


class Looks:
    """The styles that raise text, lower it or strike it out."""

    def __init__(self, *roots: Element) -> None:
        styles = {
            attribute(settings.getparent(), "name"): settings
            for root in roots
            for settings in root.iter("{*}text-properties")
        }
        self.raised = {
            name for name, each in styles.items() if re.match("super|[1-9]", attribute(each, "text-position"))
        }
        self.lowered = {
            name for name, each in styles.items() if re.match("sub|-[1-9]", attribute(each, "text-position"))
        }
        self.struck = {
            name
            for name, each in styles.items()
            if attribute(each, "text-line-through-style", "none") != "none"
        }

    def applied(self, element: Element, text: str) -> str:
        if (self.raised or self.lowered or self.struck) and (style := attribute(element, "style-name")):
            text = raised(text) if style in self.raised else text
            text = lowered(text) if style in self.lowered else text
            return struck(text) if style in self.struck else text
        return text


class Writer:
    def __init__(self, *roots: Element) -> None:
        self.roots = roots
        self.looks = Looks(*roots)
        # These three lead to the first of the lists that share a count.
        self.series: dict[Element, Element] = {}
        self.by_style: dict[str, Element] = {}
        self.by_id: dict[str, Element] = {}
        self.counts: Counter[Element] = Counter()
        self.numbered = {
            attribute(style, "name")
            for root in roots
            for style in root.iter("{*}list-style")
            if len(style) and name_of(style[0]) == "list-level-style-number"
        }
        self.on_a_new_page = {
            attribute(settings.getparent(), "name")
            for root in roots
            for settings in root.iter("{*}paragraph-properties")
            if attribute(settings, "break-before") == "page"
        }
        self.notes: list[str] = []
        self.deletions = {
            attribute(region, "id")
            for region in roots[-1].iter("{*}changed-region")
            if region.find("{*}deletion") is not None
        }
        self.is_deleting = False

    def margins(self) -> str:
        found = (each for root in self.roots for each in root.iter("{*}header", "{*}footer"))
        texts = dict.fromkeys((name_of(each), markdown(self.whole(each))) for each in found)
        return "".join(f"<p>Page {margin}: {escape(text)}</p>" for margin, text in texts if text)

    def whole(self, element: Element) -> str:
        return self.html(element) + self._waiting_notes()

    def _waiting_notes(self) -> str:
        notes, self.notes = self.notes, []
        return "".join(notes)

    def html(self, element: Element) -> str:
        name = name_of(element)
        if name in ("change-start", "change-end") and attribute(element, "change-id") in self.deletions:
            self.is_deleting = name == "change-start"  # Word leaves deleted text in its place.
        if name in UNSEEN or attribute(element, "display") == "none" or element.prefix == "dc":
            return ""
        inner = SIGNS.get(name) or "".join(self._inside(element))
        if name in ("span", "p"):
            inner = self.looks.applied(element, inner)
        match name:
            case "note" | "annotation":
                body = element.find("{*}note-body")
                label = "[comment]" if body is None else f"[note {element.findtext('{*}note-citation', '')}]"
                self.notes.append(f"<p>{escape(label)} {escape(markdown(inner))}</p>")
                return "" if body is None else escape(label)
            case "note-citation":
                return ""
            case "notes":
                return f"<p>Speaker notes:</p>{inner}" if markdown(inner) else ""
            case "a":
                return f'<a href="{escape(attribute(element, "href"))}">{inner}</a>'
            case "table-cell":
                rows, columns = (attribute(element, f"number-{way}-spanned") for way in ("rows", "columns"))
                repeats = min(int(attribute(element, "number-columns-repeated", "1")), markup.MAX_SPAN)
                return f'<td rowspan="{escape(rows)}" colspan="{escape(columns)}">{inner}</td>' * repeats
            case "title" | "desc" if element.prefix == "svg":
                return f" [Picture: {inner}] "
        return self._block(element, inner)

    def _inside(self, element: Element) -> Iterator[str]:
        yield "" if self.is_deleting else escape(element.text or "")
        for child in element:
            yield self.html(child)
            yield "" if self.is_deleting else escape(child.tail or "")

    def _block(self, element: Element, inner: str) -> str:
        name, style = name_of(element), attribute(element, "style-name")
        tag = TAGS.get(name)
        if name == "h" or style == "Title" or (name == "frame" and attribute(element, "class") == "title"):
            tag = f"h{min(max(int(attribute(element, 'outline-level', '1')), 1), 6)}"
        elif name == "list":
            tag = "ol" if style in self.numbered else "ul"
        if tag is None:
            return inner
        number = f' value="{self._number(element)}"' if name == "list-item" else ""
        html = f"<{tag}{number}>{PAGE_BREAK * (style in self.on_a_new_page)}{inner}</{tag}>"
        if name_of(element.getparent()) in ("text", "section", "page"):  # Notes follow their paragraph.
            html += self._waiting_notes()
        return html

    def _number(self, item: Element) -> int:
        """A list may go on counting from an earlier one."""
        whole = item.getparent()
        if whole not in self.series:
            style = attribute(whole, "style-name")
            earlier = self.by_style.get(style) if attribute(whole, "continue-numbering") == "true" else None
            first = self.by_id.get(attribute(whole, "continue-list"), whole if earlier is None else earlier)
            self.series[whole] = self.by_style[style] = first
            if own_id := attribute(whole, "id"):
                self.by_id[own_id] = first
        first, stated = self.series[whole], attribute(item, "start-value")
        self.counts[first] = int(stated) if stated.isdecimal() else self.counts[first] + 1
        return self.counts[first]
