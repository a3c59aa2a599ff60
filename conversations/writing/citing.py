"""A ref means nothing outside its chat, so a file names the source: in words, or in a footnote."""

import re
from collections.abc import Iterator, Mapping, Sequence

from markdown_it.token import Token

from conversations import citations
from conversations.citations import Place
from conversations.pages.sources import Files, in_words, linked, source_in_words
from conversations.writing.pieces import WEB_ADDRESS, Span, storable
from core import site_address
from core.markdown import escaped

ONE = citations.CITATION.pattern
# Citations that follow each other share one footnote, whose mark goes after a full stop or a comma.
CITATIONS = re.compile(rf" ?(?P<cited>{ONE}(?:,? ?{ONE})*)(?P<stop>[.,](?!\S))?")


def with_sources_named(text: str, given: Mapping[str, Place], kind: str = "md") -> str:
    """`kind` is the extension of the file that the text is for."""

    def as_source(place: Place) -> str:
        words = in_words(place)
        return f"({words if kind == 'txt' else escaped(words)})"

    return citations.replace_refs(text, given, as_source)


def link_to(place: Place, files: Files) -> str:
    path = linked([place], files)[0].url(place, is_kept=True)
    address = f"{site_address.current()}{path or ''}"
    # Word cannot open a very long address. Without its query, it still leads to the file.
    return next((each for each in (address, address.partition("?")[0]) if path and WEB_ADDRESS.fullmatch(each)), "")


def footnote_for(refs: Sequence[str], given: Mapping[str, Place], files: Files) -> Token:
    links: dict[tuple[str, str], Span] = {}
    for source in (source for ref in refs for source in citations.sources_of(given[ref].all_cited)):
        words = storable(source_in_words(source))
        links.setdefault((source.address, words), Span(words, url=link_to(source.places[0], files)))
    spans = [span for link in links.values() for span in (Span("; "), link)]
    return Token("footnote", "", 0, meta={"spans": tuple(spans[1:])})


def with_footnotes(text: str, given: Mapping[str, Place], files: Files) -> Iterator[Token]:
    """A ref that no tool gave stays in the text."""
    done = 0
    for found in CITATIONS.finditer(text):
        refs = citations.refs_in(found["cited"])
        if known := [ref for ref in refs if ref in given]:
            unknown = "".join(f" [{ref}]" for ref in refs if ref not in given)
            yield Token("text", "", 0, content=text[done : found.start()] + unknown + (found["stop"] or ""))
            yield footnote_for(known, given, files)
            done = found.end()
    yield Token("text", "", 0, content=text[done:])


def add_footnotes(tokens: Sequence[Token], given: Mapping[str, Place], files: Files) -> None:
    """Turn the citations in text into footnotes. Code and a picture's description name their sources in words."""

    def cited(token: Token) -> list[Token]:
        if token.type == "text":
            return list(with_footnotes(token.content, given, files))
        token.content = with_sources_named(token.content, given, "txt")
        return [token]

    for block in tokens:
        if block.children is None:
            cited(block)
        else:
            block.children = [each for token in block.children for each in cited(token)]
