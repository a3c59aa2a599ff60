"""Merges two compared texts into paragraphs and table rows, whose words are kept, removed or added."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from core import alignment
from documents.comparing.blocks import Kind, Piece, cells_of, is_row, plain, split, stripped
from documents.comparing.changes import Comparison
from documents.comparing.layout import CELL

BLANK = f" \t\n{CELL}"
MAX_WORD_COLUMNS = 63


class Paragraph(NamedTuple):
    pieces: list[Piece]
    # This is what became of its end.
    kind: Kind


class Row(NamedTuple):
    cells: list[list[Piece]]
    kind: Kind


def pieces_of(comparison: Comparison) -> Iterator[Piece]:
    """Unchanged stretches have the new text's layout. The spaces around a difference belong to it if they differ."""
    old_done = done = 0
    for difference in comparison.differences:
        was, now = comparison.old.reach(difference.old), comparison.new.reach(difference.new)
        # Two differences that touch reach into the same gap.
        old = comparison.old.shown(max(was.start, old_done), was.stop)
        new = comparison.new.shown(max(now.start, done), now.stop)
        before = shared_start(old, new)
        old, new = old.removeprefix(before), new.removeprefix(before)
        after = shared_start(old[::-1], new[::-1])[::-1]
        yield "same", comparison.new.shown(done, now.start) + before
        yield from (("del", old.removesuffix(after)), ("ins", new.removesuffix(after)), ("same", after))
        old_done, done = was.stop, now.stop
    yield "same", comparison.new.shown(done, len(comparison.new.text))


def shared_start(old: str, new: str) -> str:
    """Return the spaces and cell edges that both begin with. The two line breaks that end a paragraph stay together."""
    leads = (re.findall(r"\n\n|.|\n", text.removesuffix(text.lstrip(BLANK))) for text in (old, new))
    return "".join(one for one, _other in takewhile(lambda pair: pair[0] == pair[1], zip(*leads, strict=False)))


def paragraphs_of(prose: list[Piece]) -> Iterator[Paragraph]:
    *ended, last = split(stripped([piece for piece in prose if piece[1]], "\n"), "\n\n")
    yield from (Paragraph(pieces, pieces[-1][0]) for pieces in ended)
    yield Paragraph(last, "same")


def lines_without(pieces: list[Piece], dropped: Kind) -> list[list[Piece]]:
    return filled_lines([piece for piece in pieces if piece[0] != dropped])


def filled_lines(pieces: list[Piece]) -> list[list[Piece]]:
    return [line for line in split(pieces, "\n") if plain(line).replace(CELL, "").strip()]


def block_of(line: list[Piece]) -> Paragraph | Row:
    kinds = {kind for kind, text in line if text.replace(CELL, "").strip()}
    kind = kinds.pop() if len(kinds) == 1 else "same"
    line = line if kind == "same" else [(kind, plain(line))]
    if is_row(line) and len(cells := cells_of(line)) <= MAX_WORD_COLUMNS:
        return Row(cells if kind == "same" else [[(kind, plain(cell).strip())] for cell in cells], kind)
    return Paragraph([(each, text.replace(CELL, " | ")) for each, text in line], kind)


def wording(block: Paragraph | Row, dropped: Kind) -> list[list[str]]:
    cells = block.cells if isinstance(block, Row) else [block.pieces]
    return [plain(piece for piece in cell if piece[0] != dropped).split() for cell in cells]


def rows_of(pieces: list[Piece]) -> list[Paragraph | Row]:
    """Word tracks words within a cell, and whole rows. A difference may run from the middle of one row to another."""
    blocks = list(map(block_of, filled_lines(pieces)))
    old: list[Paragraph | Row] = [block_of([("del", plain(line))]) for line in lines_without(pieces, "ins")]
    new: list[Paragraph | Row] = [block_of([("ins", plain(line))]) for line in lines_without(pieces, "del")]

    def gives(version: list[Paragraph | Row], dropped: Kind) -> bool:
        left = [wording(block, dropped) for block in blocks if block.kind != dropped]
        return left == [wording(block, dropped) for block in version]

    return blocks if gives(old, "ins") and gives(new, "del") else list(row_by_row(old, new))


def row_by_row(old: list[Paragraph | Row], new: list[Paragraph | Row]) -> Iterator[Paragraph | Row]:
    """Rows that have the same first cell and width are one row, in which whole cells are replaced."""
    before, after = (
        [(plain(each.cells[0]), len(each.cells)) if isinstance(each, Row) else object() for each in version]
        for version in (old, new)
    )
    old_done = new_done = 0
    for was, now in [*alignment.differences(before, after), (range(len(old), len(old)), range(len(new), len(new)))]:
        kept = zip(old[old_done : was.start], new[new_done : now.start], strict=True)
        yield from (merged(one, other) for one, other in kept if isinstance(one, Row) and isinstance(other, Row))
        yield from old[was.start : was.stop] + new[now.start : now.stop]
        old_done, new_done = was.stop, now.stop


def merged(old: Row, new: Row) -> Row:
    pairs = zip(old.cells, new.cells, strict=True)
    return Row([[("same", plain(now))] if plain(was) == plain(now) else was + now for was, now in pairs], "same")


def blocks_of(comparison: Comparison) -> Iterator[Paragraph | Row]:
    for in_table, lines in groupby(split(pieces_of(comparison), "\n", ["same"]), is_row):
        if in_table:
            yield from (block for line in lines for block in rows_of(line))
        else:
            yield from paragraphs_of(joined(lines))


def joined(lines: Iterator[list[Piece]]) -> list[Piece]:
    pieces: list[Piece] = [piece for line in lines for piece in [*line, ("same", "\n")] if piece[1]]
    return [(kind, plain(alike)) for kind, alike in groupby(pieces, lambda piece: piece[0])]
