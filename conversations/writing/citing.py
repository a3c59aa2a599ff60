"""A ref means nothing outside its chat, so a file names the source in words."""

from collections.abc import Mapping

from conversations import citations
from conversations.citations import Place
from conversations.pages.sources import in_words
from conversations.writing.pieces import SOURCE_SEPARATOR
from core.markdown import escaped


def with_sources_named(text: str, given: Mapping[str, Place], kind: str = "md") -> str:
    """`kind` is the extension of the file that the text is for."""

    def as_source(place: Place) -> str:
        words = in_words(place)
        return f"{SOURCE_SEPARATOR if kind == 'xlsx' else ''}({words if kind == 'txt' else escaped(words)})"

    return citations.replace_refs(text, given, as_source)
