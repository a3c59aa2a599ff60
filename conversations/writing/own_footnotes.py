"""Turns a text's own [^1] and its line "[^1]: …" into a footnote, like those that citations become."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from markdown_it.token import Token

from conversations.writing.materials import MAX_FOOTNOTES, children_of
from conversations.writing.pieces import BREAKS, Span, spans_of

# A note is printed again for each of its marks, so a short text could otherwise fill any number of pages.
MAX_PRINTED_CHARS = 500_000
OVER_NOTES = re.compile(r"(?:foot|end)?notes?|references|sources|脚注|注释|参考资料|参考文献|来源", re.I)


@dataclass
class Part:
    """A note with its label, or else the text of a paragraph before its first note."""

    label: str | None
    tokens: list[Token]


def parts_of(paragraph: Sequence[Token]) -> list[Part]:
    parts = [Part(None, [])]
    for at, token in enumerate(paragraph):
        starts_a_line = at == 0 or paragraph[at - 1].type in BREAKS
        is_before_colon = any(each.content.startswith(":") for each in paragraph[at + 1 : at + 2])
        if token.type == "note_mark" and starts_a_line and is_before_colon:
            parts.append(Part(token.meta["label"], []))
        parts[-1].tokens.append(token)
    return parts


def without_last_break(tokens: list[Token]) -> list[Token]:
    return tokens[:-1] if tokens and tokens[-1].type in BREAKS else tokens


def spans_of_note(note: Part) -> Iterator[Span]:
    """A footnote can hold neither another footnote nor a picture, so those become words."""
    _mark, first, *others = without_last_break(note.tokens)
    words = [first.copy(content=first.content.removeprefix(":").lstrip()), *others]
    for span in spans_of(Token("inline", "", 0, children=words)):
        yield from (Span(" ("), *span.footnote, Span(")")) if span.footnote else [replace(span, picture=None)]


def with_footnotes(tokens: Sequence[Token], notes: Mapping[str, tuple[Span, ...]]) -> Iterator[Token]:
    """Footnotes that touch become one, since the marks 1 and 2 would read as 12."""
    touching: list[Span] = []
    for token in tokens:
        if spans := notes.get(token.meta["label"]) if token.type == "note_mark" else token.meta.get("spans"):
            touching += [Span("; "), *spans]
        elif token.type != "text" or token.content:
            if touching:
                yield Token("footnote", "", 0, meta={"spans": tuple(touching[1:])})
            touching = []
            yield token
    if touching:
        yield Token("footnote", "", 0, meta={"spans": tuple(touching[1:])})


def without_emptied_blocks(tokens: Sequence[Token], emptied: set[int]) -> list[Token]:
    """Drop the paragraphs that held only notes, and the rule or the heading that stood over nothing else."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        if not emptied & {at - 1, at, at + 1}:
            kept.append(token)
        elif at - 1 in emptied and all(each.type == "heading_open" for each in tokens[at + 1 : at + 2]):
            if len(kept) > 3 and kept[-1].type == "heading_close" and OVER_NOTES.fullmatch(kept[-2].content):
                del kept[-3:]
            if kept and kept[-1].type == "hr":
                kept.pop()
    return kept


def with_own_footnotes(tokens: Sequence[Token]) -> Sequence[Token]:
    """A note that nothing refers to stays where it is. So do all, if there are more than a report can hold."""
    blocks = {
        at: parts_of(token.children) if tokens[at - 1].type == "paragraph_open" else [Part(None, token.children)]
        for at, token in enumerate(tokens)
        if token.children
    }
    marks = [each.meta["label"] for text, *_ in blocks.values() for each in text.tokens if each.type == "note_mark"]
    labels = set(marks)
    # Of two notes with one label, the first counts.
    used = {part.label: part for parts in reversed(blocks.values()) for part in parts[::-1] if part.label in labels}
    notes = {str(label): tuple(spans_of_note(part)) for label, part in used.items()}
    sizes = {label: sum(len(span.text) + len(span.url) for span in spans) for label, spans in notes.items()}
    is_too_many = len(marks) + len(children_of(tokens, "footnote")) > MAX_FOOTNOTES
    if not notes or is_too_many or sum(sizes.get(label, 0) for label in marks) > MAX_PRINTED_CHARS:
        return tokens
    for at, (text, *others) in blocks.items():
        unused = [token for part in others if used.get(part.label) is not part for token in part.tokens]
        tokens[at].children = without_last_break([*with_footnotes(text.tokens, notes), *unused])
    return without_emptied_blocks(tokens, {at for at, parts in blocks.items() if parts[1:] and not tokens[at].children})
