"""Tells a text's layout from its words: page marks, Markdown, bullets and the readers' remarks."""

from collections.abc import Container, Iterator
from enum import Enum, auto
from typing import NamedTuple

import regex

from core.alignment import UNSPACED
from documents.readers.remarks import REMARK


class Syntax(Enum):
    LITERAL = auto()  # In code and data, every sign counts.
    PLAIN = auto()
    MARKDOWN = auto()
    CONVERTED = auto()  # This is the Markdown that our readers write.


class Mark(NamedTuple):
    """A stretch that is not compared, though it may stand for the same characters in the other text."""

    span: range
    is_shown: bool = False
    is_bullet: bool = False
    may_be_text: bool = True


LETTER = rf"[^\W_{UNSPACED}]"
# Before a figure, a dash or a > may be its sign.
NO_FIGURE = r"(?![ \t]*+[\p{Sc}(.]?\d)"
BULLET = regex.compile(rf"(?<=^[ \t]{{0,40}})(?:[-–\ufffd]{NO_FIGURE}|[*·])(?=[ \t])|[•◦▪▫‣⁃\uf0b7\uf0a7]", regex.M)
RULE = regex.compile(r"^[ \t]*+(?:-{3,}+|={3,}+)[ \t]*+$", regex.M)
LEADER = regex.compile(r"-{4,}|={4,}|\.{5,}")
TABLE_RULE = regex.compile(r"^\|(?: ?:?-{3,}+:? ?\|)++\n|^\|(?: *+\|)++\n(?=\| ?-{3})", regex.M)
TABLE_ROW = regex.compile(r"^\|.*", regex.M)
CELL_EDGE = regex.compile(r"(?<!\\)\|")
# This stands for a cell's edge in text that is to be shown, where a | may be part of a cell.
CELL = "\x1f"
EMPTY_CELL = regex.compile(r"(?<=(?<!\\)\| {0,40})\|")
LINE_BREAK = regex.compile(r"<br ?/?>")
LINK = regex.compile(r"(?P<mark>!?\[)(?P<label>[^\[\]\n]{1,500}+)(?P<mark>\]\()[^\s()]{1,2000}+(?P<mark>\))")
FORMATTING = [
    regex.compile(pattern, regex.M)
    for pattern in (
        r"^(?P<mark>#{1,6} )",
        rf"^(?P<mark>(?:> ?)++){NO_FIGURE}",
        r"(?P<mark></?u>)",
        r"(?P<mark>\\)[|*_#\[\]<>$.()`-]",
        r"(?<!`)(?P<mark>`{1,3}+)[^`\n]{1,500}+(?P<mark>`{1,3}+)",
        r"^(?P<mark>```\w*+)$",
        # Stars after a word point to a footnote or multiply, and [***] stands for a redaction.
        rf"(?<!{LETTER}|[*\\])(?P<mark>\*{{1,3}}+)(?![\s\])])"
        r"(?:\[\*++\]|[^*\n])++(?<!\s)(?P<mark>\*{1,3}+)(?!\d)",
        r"(?<![\w\\])(?P<mark>_{1,2}+)(?![\s_])[^_\n]++(?<!\s)(?P<mark>_{1,2}+)(?!\w)",
    )
]
# A time or a count belongs to the document, and red can be an amount's sign.
TELLING_REMARK = regex.compile(r"(?<!Page \d*|Slide \d*)\d|in red|[^\]]$")


def marks_in(text: str, syntax: Syntax, *, shared_links: Container[str], with_empty_cells: bool) -> Iterator[Mark]:
    """An address is compared only if its link's words are among `shared_links`, since a format may drop links."""
    if syntax is Syntax.LITERAL:
        return
    yield from (Mark(range(*found.span()), is_shown=True, is_bullet=True) for found in BULLET.finditer(text))
    yield from (Mark(range(*found.span())) for found in RULE.finditer(text))
    yield from (Mark(range(*found.span()), is_shown=True) for found in LEADER.finditer(text))
    if syntax is Syntax.PLAIN:
        return
    if syntax is Syntax.CONVERTED:
        yield from (Mark(range(*each.span())) for each in REMARK.finditer(text) if not TELLING_REMARK.search(each[0]))
    for pattern in FORMATTING:
        yield from (Mark(range(*span)) for found in pattern.finditer(text) for span in found.spans("mark"))
    for link in LINK.finditer(text):
        if link["label"] in shared_links:
            yield from (Mark(range(*span), is_shown=True) for span in link.spans("mark"))
        else:
            yield from (Mark(range(link.start(), link.start("label"))), Mark(range(link.end("label"), link.end())))
    yield from (Mark(range(*found.span()), is_shown=True) for found in LINE_BREAK.finditer(text))
    yield from (Mark(range(*found.span())) for found in TABLE_RULE.finditer(text))
    for row in TABLE_ROW.finditer(text):
        # Only the empty cells tell that an amount or a tick has moved from one column to the next.
        is_filled = with_empty_cells and row[0].strip("| \r")
        counted = {found.start() for found in EMPTY_CELL.finditer(text, *row.span())} if is_filled else set()
        edges = (found for found in CELL_EDGE.finditer(text, *row.span()) if found.start() not in counted)
        yield from (Mark(range(*found.span()), is_shown=True, may_be_text=not is_filled) for found in edges)
