"""A ref means nothing outside its chat, so a file names the source in words."""

from collections.abc import Mapping

from conversations import citations
from conversations.citations import Place
from conversations.pages.sources import label_of
from conversations.writing.pieces import BEFORE_A_SOURCE
from core.markdown import escaped


def with_sources_named(text: str, given: Mapping[str, Place], kind: str = "md") -> str:
    """`kind` is the extension of the file that the text is for."""

    def in_words(place: Place) -> str:
        words = ", ".join(filter(None, [place.name, label_of(place)]))
        return f"{BEFORE_A_SOURCE if kind == 'xlsx' else ''}({words if kind == 'txt' else escaped(words)})"

    return citations.replace_refs(text, given, in_words)
