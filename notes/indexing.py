"""The passages of a note that are searched, and that may go to a model."""

from collections.abc import Iterator

from common.text import typed_text
from files import comments, sections
from files.terms import terms_of
from notes import frontmatter


def passages(title: str, front_matter: str, text: str) -> Iterator[tuple[str, str]]:
    """Each one's text and terms."""
    properties = frontmatter.properties(front_matter)
    facts = [
        f"{name}: {', '.join(values)}" for name, values in properties.items() if values and name != "title"
    ]
    whole = typed_text("\n".join(facts))[: sections.LONGEST] + f"\n\n{comments.without(text)}"
    for passage in list(sections.split(whole)) or [""]:
        yield passage, " ".join(terms_of(f"{title} {passage}"))
