"""One text of PowerPoint 97-2003, with its marks and labels. The codes are those of the [MS-PPT] specification."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from struct import unpack_from
from typing import NamedTuple

from ...numerals import MEANINGFUL_BULLETS
from ...symbols import PRIVATE_CODES, as_drawn
from ..records import Record
from ..text_style import TextStyle, joined
from .numbering import ListCounter

HEADER, STYLES, LINK, LINK_ATOM, LINKED_RANGE = 3999, 4001, 4082, 4083, 4063
WIDE_CHARACTERS, BYTE_CHARACTERS = 4000, 4008
FIELDS = (4056, 4087, 4088, 4089, 4090, 4117)  # the slide's number, dates, the header and the footer
TITLES = (0, 6)
STRUCK = 0x100
# A style is a mask, and then a value for each of these that the mask has: (name, bits of the mask, bytes).
Layout = list[tuple[str, int, int]]
PARAGRAPH: Layout = [
    *[("flags", 0xF, 2), ("bullet", 0x80, 2), ("font", 0x10, 2), ("", 0x40, 2), ("", 0x20, 4)],
    *[("", bits, 2) for bits in (0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000)],
    *[("tabs", 0x100000, 2), ("", 0x10000, 2), ("", 0xE0000, 2), ("", 0x200000, 2)],
]
CHARACTER: Layout = [
    *[("flags", 0xFFFF, 2), ("font", 0x10000, 2), ("", 0x200000, 2), ("", 0x400000, 2), ("symbol_font", 0x800000, 2)],
    *[("", 0x20000, 2), ("", 0x40000, 4), ("height", 0x80000, 2)],
]
# PowerPoint 2000 added numbered lists, in three more styles that are stored apart.
NUMBERING: Layout = [("", 0x800000, 2), ("is_on", 0x2000000, 2), ("scheme", 0x1000000, 2), ("start", 0x1000000, 2)]
LATER_CHARACTER: Layout = [("", 0x100000, 4)]
LANGUAGE: Layout = [("", 1, 2), ("", 2, 2), ("", 4, 2), ("", 0x40, 2), ("", 0x20, 4)]
SCHEME_NAMES = """
    alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod romanUcPeriod
    alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain romanUcParenBoth
    romanUcParenR ea1Plain ea1Period circleNumPlain circleNumPlain circleNumPlain ea1Plain ea1Period arabic1Minus
    arabic2Minus hebrew2Minus ea1Plain ea1Period arabicDbPlain arabicDbPeriod
"""
SCHEMES = dict(enumerate(SCHEME_NAMES.split()))

Style = dict[str, int]


class Shared(NamedTuple):
    """The texts of a file refer to these by number."""

    fonts: dict[int, str]
    addresses: dict[int, str]


@dataclass
class Styles:
    """Each style applies up to its end, which is counted in characters."""

    ends: list[int] = field(default_factory=list)
    styles: list[Style] = field(default_factory=list)

    def at(self, place: int) -> Style:
        index = bisect_right(self.ends, place)
        return self.styles[index] if index < len(self.styles) else {}


class Text:
    def __init__(self, records: list[Record], shared: Shared) -> None:
        self.shared = shared
        self.is_title = int.from_bytes(records[0].body, "little") in TITLES
        self.units: list[str] = []  # UTF-16 code units, which the file's positions count
        self.paragraphs, self.characters = Styles(), Styles()
        self.numberings: list[Style] = []
        self.links: dict[int, str] = {}
        address = ""
        for each in records:
            if each.kind in (WIDE_CHARACTERS, BYTE_CHARACTERS):
                codes = each.body if each.kind == BYTE_CHARACTERS else each.body[: len(each.body) & ~1].cast("H")
                self.units = list(map(chr, codes))
            elif each.kind == STYLES:
                self._read_styles(each.body)
            elif each.kind == LINK:
                address = address_of(each, shared)
            elif each.kind == LINKED_RANGE:
                start, end = unpack_from("<II", each.body)
                self.links |= dict.fromkeys(range(start, min(end, len(self.units))), address)
            elif each.kind in FIELDS and (place := unpack_from("<I", each.body)[0]) < len(self.units):
                self.units[place] = ""  # The file has a star in the field's place.

    def _read_styles(self, body: memoryview) -> None:
        at = 0
        for styles, layout, skipped in ((self.paragraphs, PARAGRAPH, 6), (self.characters, CHARACTER, 4)):
            end = 0
            while end <= len(self.units) and at + skipped < len(body):
                end += integer(body, at, 4, signed=False)
                depth = integer(body, at + 4, skipped - 4)
                style, at = read_style(body, at + skipped, layout)
                styles.ends.append(end)
                styles.styles.append(style | {"depth": depth})

    def read_numberings(self, body: memoryview) -> None:
        at = 0
        while at < len(body):
            numbering, at = read_style(body, at, NUMBERING)
            self.numberings.append(numbering)
            for layout in (LATER_CHARACTER, LANGUAGE):
                at = read_style(body, at, layout)[1]

    def markdown(self) -> str:
        counter, lines = ListCounter(), []
        for is_break, same in groupby(range(len(self.units)), lambda place: self.units[place] == "\r"):
            places = list(same)
            if not is_break and (line := self._line(places)):
                lines.append(f"{self._label(places[0], counter)} {line}".strip())
        return "\n".join(lines)

    def _line(self, places: list[int]) -> str:
        runs = groupby(places, self._text_style)
        return joined(
            (from_code_units(self.units[place] for place in same), text_style) for text_style, same in runs
        ).strip()

    def _text_style(self, place: int) -> TextStyle:
        style, unit = self.characters.at(place), self.units[place]
        is_private = bool(unit) and ord(unit) in PRIVATE_CODES
        font = style.get("symbol_font" if is_private and "symbol_font" in style else "font", -1)
        struck = bool(style.get("flags", 0) & style.get("mask", 0) & STRUCK)
        return TextStyle(self.shared.fonts.get(font, ""), style.get("height", 0), struck, self.links.get(place, ""))

    def _label(self, place: int, counter: ListCounter) -> str:
        paragraph = self.paragraphs.at(place)
        has_none = paragraph.get("mask", 0) & 1 and not paragraph["flags"] & 1
        index = self.characters.at(place).get("flags", 0) >> 10 & 15
        numbering = self.numberings[index] if index < len(self.numberings) and not has_none else {}
        scheme = SCHEMES.get(numbering.get("scheme", 3), "arabicPeriod") if numbering.get("is_on") else ""
        if label := counter.label(paragraph.get("depth", 0), scheme, numbering.get("start", 1)):
            return label
        bullet = as_drawn(
            chr(paragraph.get("bullet", 0) & 0xFFFF), self.shared.fonts.get(paragraph.get("font", -1), "")
        )
        return bullet if bullet in MEANINGFUL_BULLETS and not has_none else ""


def from_code_units(units: Iterable[str]) -> str:
    return "".join(units).replace("\x0b", "\n").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def integer(body: memoryview, at: int, size: int, signed: bool = True) -> int:
    return int.from_bytes(body[at : at + size], "little", signed=signed)


def read_style(body: memoryview, at: int, layout: Layout) -> tuple[Style, int]:
    """Return the style, and the offset after it."""
    style = {"mask": integer(body, at, 4)}
    at += 4
    for name, bits, size in layout:
        if style["mask"] & bits:
            style[name] = integer(body, at, size)
            at += size + (4 * abs(style[name]) if name == "tabs" else 0)
    return style, at


def address_of(link: Record, shared: Shared) -> str:
    atom = link.child(LINK_ATOM)
    return shared.addresses.get(integer(atom.body, 4, 4), "") if atom else ""


def texts(records: Iterable[Record], shared: Shared) -> Iterator[Text]:
    """Each text begins with a header record."""
    groups: list[list[Record]] = []
    for each in records:
        if each.kind == HEADER:
            groups.append([])
        if groups:
            groups[-1].append(each)
    return (Text(group, shared) for group in groups)
