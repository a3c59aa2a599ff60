"""The widths of a table's columns on a page, in twentieths of a point."""

from collections.abc import Sequence

from conversations.writing.pieces import Cell, width_of

CELL_PADDING, LETTER_WIDTH = 260, 110
LONGEST_WORD = 18


def letters_needed(cell: Cell) -> int:
    """A picture is given the room of a long word, and a footnote's mark that of two letters."""
    if any(span.picture for span in cell.spans):
        return LONGEST_WORD
    marks = 2 * any(span.footnote for span in cell.spans)
    return min(width_of(cell.text.replace(" ", "\n")) + marks, LONGEST_WORD)


def least_widths(rows: Sequence[Sequence[Cell]]) -> list[int]:
    return [CELL_PADDING + LETTER_WIDTH * max(map(letters_needed, column)) for column in zip(*rows, strict=True)]


def column_widths(rows: Sequence[Sequence[Cell]], total: int) -> list[int]:
    """Each column gets room for its longest word. What is left goes to those with the most text."""
    least = least_widths(rows)
    if sum(least) > total:
        return [total * width // sum(least) for width in least]
    spare = total - sum(least)
    shares = [1 + max(width_of(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    return [width + spare * share // sum(shares) for width, share in zip(least, shares, strict=True)]
