"""Writes a stretch of one side as HTML, with its changed words marked and its tables as tables."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString

from documents.comparing.blocks import Kind, Piece, cells_of, is_row, split, stripped
from documents.comparing.layout import CELL
from documents.comparing.words import Words

MAX_HEADER_CHARS = 1000


def pieces_in(words: Words, extent: range, changed: Sequence[range], kind: Kind) -> Iterator[Piece]:
    span, reach = words.span(extent), words.reach(extent)
    # The cells of a row that lie outside the excerpt keep their places, so that the rest stand in their columns.
    if row := words.row_at(span.start):
        *cells, opening = words.shown(row.start, span.start).split(CELL)
        yield "same", "".join(f"{'…' if cell.strip() else ''}{CELL}" for cell in cells) + "… " * bool(opening.strip())
    done = span.start
    for each in filter(None, map(words.span, changed)):
        yield from (("same", words.shown(done, each.start)), (kind, words.shown(each.start, each.stop)))
        done = each.stop
    yield "same", words.shown(done, span.stop)
    if row := words.row_at(span.stop - 1):
        yield "same", words.shown(span.stop, row.stop) if row.stop <= reach.stop else " …"


def inline(pieces: list[Piece]) -> SafeString:
    tagged = (escape(text) if kind == "same" else format_html("<{0}>{1}</{0}>", kind, text) for kind, text in pieces)
    return format_html_join("", "{}", zip(tagged))


def table(rows: list[list[Piece]]) -> SafeString:
    cells = (format_html_join("", "<td>{}</td>", zip(map(inline, cells_of(row)))) for row in rows)
    body = format_html_join("", "<tr>{}</tr>", zip(cells))
    return format_html('<div class="cells" tabindex="0"><table dir="auto">{}</table></div>', body)


def prose(lines: list[list[Piece]]) -> SafeString:
    shown = (inline([piece for piece in line if piece[1]]) for line in lines)
    text = format_html_join("\n", "{}", zip(shown)).strip()
    return format_html('<p class="wording" dir="auto">{}</p>', SafeString(text)) if text else SafeString()


def as_html(words: Words, extent: range, changed: Sequence[range] = (), kind: Kind = "same") -> SafeString:
    if not extent:
        return SafeString()
    lines = split(stripped(list(pieces_in(words, extent, changed, kind)), " \n"), "\n")
    start = words.span(extent).start
    if (header := words.header_row_at(start)) and start not in header and len(header) <= MAX_HEADER_CHARS:
        lines.insert(0, [("same", words.shown(header.start, header.stop))])
    blocks = ((table if rows else prose)(list(alike)) for rows, alike in groupby(lines, is_row))
    return format_html_join("", "{}", zip(blocks))
