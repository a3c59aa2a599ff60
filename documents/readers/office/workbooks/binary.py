"""What xls and xlsb have in common."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..number_formats import shown_numbers
from ..package import xml_text
from ..placeholders import table_cell
from ..text_style import TextStyle, joined
from .sheets import CellAddress, Sheet

ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
HEIGHTS = {1: 1, 2: -1}  # raised, lowered


class Style(NamedTuple):
    code: str = "General"
    text_style: TextStyle = TextStyle()


class Text(NamedTuple):
    characters: str
    changes: Sequence[tuple[int, TextStyle]] = ()  # where each further style begins

    def shown(self, first: TextStyle) -> str:
        if not self.changes:
            return first.shown(self.characters)
        runs = [(0, first), *self.changes, (len(self.characters), first)]
        return joined((self.characters[start:end], text_style) for (start, text_style), (end, _) in pairwise(runs))


def fill(sheet: Sheet, cells: list[tuple[CellAddress, float | Text, Style]], from_1904: bool) -> None:
    numbers = [(content, style.code) for _, content, style in cells if not isinstance(content, Text)]
    shown = iter(shown_numbers(numbers, from_1904))
    for place, content, style in cells:
        if isinstance(content, Text):
            sheet[place] = table_cell(xml_text(content.shown(style.text_style)))
        else:
            sheet[place] = style.text_style.shown(next(shown))


def boolean(stored: int) -> Text:
    return Text("TRUE" if stored else "FALSE")


def error(code: int) -> Text:
    return Text(ERRORS.get(code, "#N/A"))
