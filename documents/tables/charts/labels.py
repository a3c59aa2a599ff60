"""A chart's words, broken into lines. SVG does not wrap text, and the reader's font is unknown."""

from collections.abc import Iterator
from unicodedata import category, east_asian_width

import regex
from django.utils.translation import gettext as _

FONT_SIZE = 12
MAX_LABEL_CHARS = 200
# These are the widths in ems of DejaVu Sans, rounded up. It is the widest of the usual sans-serif fonts.
WIDTHS = dict.fromkeys("ijlI.,:;'|!/ ", 0.34) | dict.fromkeys("ftr()-", 0.42) | dict.fromkeys("mwMW@%…—ЖШЩЮжшщю", 1.0)
# Chinese and Japanese break between any two characters, but punctuation stays with its neighbour.
IDEOGRAPH = r"\p{lb=ID}\p{lb=CJ}"
WORD = regex.compile(
    rf"\p{{lb=OP}}*(?:[{IDEOGRAPH}]|[^\s{IDEOGRAPH}\p{{lb=OP}}/_-]+[/_-]?|\S)"
    r"[\p{lb=CL}\p{lb=CP}\p{lb=EX}\p{lb=NS}\p{M}]*\s*"
)


def as_label(value: object, limit: int = MAX_LABEL_CHARS) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e9 <= abs(value) < 1e15 else f"{value:,.10g}"
    text = "".join(filter(str.isprintable, " ".join(str("" if value is None else value).split()))) or _("(empty)")
    # Long names that are alike mostly differ at their ends, so the middle goes.
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]}…{text[1 - half :]}"


def ems_of(letter: str) -> float:
    if category(letter) == "Mn":
        return 0
    return 1 if east_asian_width(letter) in "WF" else WIDTHS.get(letter, 0.76 if letter.isupper() else 0.64)


def width_of(text: str) -> float:
    return FONT_SIZE * sum(map(ems_of, text))


def words_in(text: str) -> list[str]:
    """Each word keeps the space after it."""
    return WORD.findall(text)


def pieces_of(text: str, width: float) -> Iterator[str]:
    for word in words_in(text):
        yield from [word] if width_of(word.rstrip()) <= width else regex.findall(r"\X\s*", word)


def wrapped(text: str, width: float) -> list[str]:
    lines = [""]
    for piece in pieces_of(text, width):
        if lines[-1] and width_of(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def widest_line(text: str, width: float) -> float:
    return max(map(width_of, wrapped(text, width)))
