"""Finds the tables in a document's text, each with its page and the lines above it."""

import re
from dataclasses import dataclass, field

from documents.tables.engine.sheet import Row, as_typed

PAGE_MARK = re.compile(r"\[(?:Page|Slide) (\d+)\]")
ROW = re.compile(r"[ >]*\|(.*)\|")
RULE = re.compile(r"[ >]*(?:\| ?--- ?)+\|")
BAR = re.compile(r"(?<!\\)\|")
DECORATION = re.compile(
    r"!\[[^\[\]]*\]\([^()\s]*\)|\[(?:Picture|Chart|Drawing|Chart or drawing), not read[^\[\]]*\]|\[\^\w+\]|</?u>"
)
LINK = re.compile(r'\[([^\[\]]*)\]\([^()\s]*(?: "[^"]*")?\)')
# Only around words, so that the stars of a footnote or of a masked card number stay.
EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]+)(?<=\S)\1(?![\w*])")
STRUCK = re.compile(r"~~([^~]+)~~")
MARKUP = re.compile(r"[\[*<\\~]")


@dataclass
class Piece:
    """A table, or the part of one that is on one page."""

    page: int  # 0 in a document without pages
    above: list[str]  # the lines since the top of the page or the table before
    rows: list[Row] = field(default_factory=list)
    below: list[str] = field(default_factory=list)  # the rest of the page, if no table follows on it

    @property
    def width(self) -> int:
        return max(map(len, self.rows), default=0)


@dataclass
class Document:
    pieces: list[Piece]
    prose: dict[int, list[str]]  # the lines of each page that are in no table


def plain(cell: str) -> str:
    """A cell that is struck out as a whole keeps its marks. Otherwise the struck words are the old value, and go."""
    if MARKUP.search(cell):
        cell = EMPHASIS.sub(r"\2", LINK.sub(r"\1", DECORATION.sub("", cell)))
        cell = cell.replace("\\|", "|").replace("<br>", "\n")
        if "~~" in cell:
            cell = STRUCK.sub("", cell).strip() or f"~~{cell.replace('~~', '').strip()}~~"
    return cell.strip()


def parse(text: str) -> Document:
    lines = as_typed(text).split("\n")
    has_pages = PAGE_MARK.fullmatch(lines[0]) is not None
    document = Document([], {0: []})
    page, loose = 0, list[str]()
    piece: Piece | None = None
    is_code = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        row = None if is_code else ROW.fullmatch(line)
        if row and not piece and RULE.fullmatch(following):
            if document.pieces and document.pieces[-1].page == page:
                document.pieces[-1].below = []
            piece = Piece(page, loose)
            document.pieces.append(piece)
            loose = piece.below
            if not row[1].strip("| "):
                continue  # Markdown demands a header, so a table without one gets a blank row.
        if row and piece:
            if not RULE.fullmatch(line):
                piece.rows.append(list(map(plain, BAR.split(row[1]))))
            continue
        piece = None
        if has_pages and (mark := PAGE_MARK.fullmatch(line)) and int(mark[1]) == page + 1:
            page, loose = page + 1, []
            document.prose[page] = []
        elif line.startswith("```") and not has_pages:
            is_code = not is_code
        elif line.strip():
            loose.append(line)
            document.prose[page].append(line)
    return document
