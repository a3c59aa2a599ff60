"""A ref means nothing outside its chat, so a file names the source in words."""

from collections.abc import Mapping

from conversations import citations
from conversations.citations import Place
from conversations.pages.sources import label_of
from core.markdown import escaped


def with_sources_named(text: str, given: Mapping[str, Place], *, is_markdown: bool = True) -> str:
    def in_words(place: Place) -> str:
        words = ", ".join(filter(None, [place.name, label_of(place)]))
        return f"({escaped(words) if is_markdown else words})"

    return citations.replace_refs(text, given, in_words)
