"""The numbers that Word works out as it shows a document, such as a contract's "4.2" and "(b)"."""

import re
from collections import defaultdict

from files.readers.formatting import spelt
from files.readers.packages import Element, attribute


def value(element: Element, path: str, default: str = "") -> str:
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return attribute(None if element is None else element.find(steps), "val", default)


class Numbering:
    def __init__(self, numbering: Element, styles: Element) -> None:
        self.styles = {attribute(style, "styleId"): style for style in styles.iter("{*}style")}
        self.lists = {attribute(each, "numId"): each for each in numbering.iter("{*}num")}
        self.levels = {
            (attribute(scheme, "abstractNumId"), int(attribute(level, "ilvl", "0"))): level
            for scheme in numbering.iter("{*}abstractNum")
            for level in scheme.iter("{*}lvl")
        }
        self.counts: dict[str, dict[int, int]] = defaultdict(dict)
        self.begun: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        """Empty for a bullet, or no list. Call it for each paragraph in turn."""
        list_id, depth = self._setting(paragraph, "numId"), int(self._setting(paragraph, "ilvl") or 0)
        scheme = value(self.lists.get(list_id), "abstractNumId")
        level = self.levels.get((scheme, depth))
        if level is None or value(level, "numFmt") in ("bullet", "none"):
            return ""
        counts = {above: count for above, count in self.counts[scheme].items() if above <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else int(value(level, "start", "1"))
        if (list_id, depth) not in self.begun:
            self.begun.add((list_id, depth))
            for override in self.lists[list_id].iter("{*}lvlOverride"):
                if attribute(override, "ilvl") == str(depth):
                    counts[depth] = int(value(override, "startOverride", str(counts[depth])))
        self.counts[scheme] = counts

        def number(slot: re.Match[str]) -> str:
            shown = self.levels.get((scheme, int(slot[1]) - 1))
            count = counts.get(int(slot[1]) - 1, int(value(shown, "start", "1")))
            return spelt(count, "" if level.find("{*}isLgl") is not None else value(shown, "numFmt"))

        return re.sub(r"%(\d)", number, value(level, "lvlText"))

    def _setting(self, paragraph: Element, name: str) -> str:
        """The paragraph's own, or else that of its style or of one that this is based on."""
        found, style = value(paragraph, f"pPr/numPr/{name}"), self.styles.get(value(paragraph, "pPr/pStyle"))
        for _ in range(10):
            if found or style is None:
                break
            found, style = value(style, f"pPr/numPr/{name}"), self.styles.get(value(style, "basedOn"))
        return found
