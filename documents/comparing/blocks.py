"""Lays marked text out as prose and table rows, for the page and the Word file."""

from collections.abc import Iterable
from typing import Literal

from documents.comparing.layout import CELL

Kind = Literal["same", "del", "ins"]
Piece = tuple[Kind, str]


def split(pieces: Iterable[Piece], separator: str, kinds: Iterable[Kind] = ("same", "del", "ins")) -> list[list[Piece]]:
    """Split at each separator that lies in a piece of these kinds."""
    parts: list[list[Piece]] = [[]]
    for kind, text in pieces:
        *ended, rest = text.split(separator) if kind in kinds else [text]
        for each in ended:
            parts[-1].append((kind, each))
            parts.append([])
        parts[-1] += [(kind, rest)] if rest else []
    return parts


def plain(pieces: Iterable[Piece]) -> str:
    return "".join(text for _kind, text in pieces)


def is_row(line: list[Piece]) -> bool:
    return any(CELL in text for _kind, text in line)


def stripped(pieces: list[Piece], chars: str | None = None) -> list[Piece]:
    """Strip the unchanged white space at both ends."""
    kept = [(kind, text) for kind, text in pieces if text or kind != "same"]
    filled = [index for index, (kind, text) in enumerate(kept) if kind != "same" or text.strip(chars)]
    kept = kept[filled[0] : filled[-1] + 1] if filled else []
    if kept and kept[0][0] == "same":
        kept[0] = "same", kept[0][1].lstrip(chars)
    if kept and kept[-1][0] == "same":
        kept[-1] = "same", kept[-1][1].rstrip(chars)
    return kept


def cells_of(row: list[Piece]) -> list[list[Piece]]:
    """Nothing stands outside the outer edges of a whole row, but an excerpt may lack them."""
    first, *cells = map(stripped, split(row, CELL))
    last = cells.pop() if cells else []
    return [*([first] if plain(first).strip() else []), *cells, *([last] if plain(last).strip() else [])]
