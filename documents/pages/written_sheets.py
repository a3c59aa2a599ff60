"""A workbook's text as its sheets. Markdown would take a cell's stars, dollars and brackets for formatting."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from documents.tables.engine.sources.markdown import BAR, LINK, ROW, RULE

FIGURE = re.compile(
    r"[-−+(]?[$€£¥￥₹₩]? ?[-−]?(?!0\d)\d[\d.,]*\)?(?: ?(?:[%$€£¥￥₹₩円]|[美欧港日]?元))?"
    r"|\d{4}-\d\d-\d\d[\d: ]*"
)


@dataclass(frozen=True)
class Cell:
    text: str
    is_figure: bool


@dataclass(frozen=True)
class Block:
    """A sheet's name, its cells, or a remark on it."""

    name: str = ""
    remark: str = ""
    rows: list[list[Cell]] = field(default_factory=list)


def table_of(lines: list[str]) -> list[list[Cell]]:
    """A column is aligned as a whole, by what most of its cells hold."""
    rows = [list(map(as_typed, BAR.split(line[1:-1]))) for line in lines if not RULE.fullmatch(line)]
    balance: Counter[int] = Counter()
    for row in rows[1:]:
        for at, text in enumerate(row):
            balance[at] += 1 if FIGURE.fullmatch(text) else -bool(text)
    return [[Cell(text, balance[at] > 0) for at, text in enumerate(row)] for row in rows]


def as_typed(cell: str) -> str:
    return LINK.sub(r"\1", cell).replace("\\|", "|").replace("<br>", "\n").strip()


def blocks_in(text: str) -> list[Block]:
    blocks = []
    for is_table, lines in groupby(text.split("\n"), lambda line: bool(ROW.fullmatch(line))):
        if is_table:
            blocks.append(Block(rows=table_of(list(lines))))
        else:
            blocks += [Block(name=line[3:]) if line.startswith("## ") else Block(remark=line) for line in lines if line]
    return blocks
