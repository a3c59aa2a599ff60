"""Computes the labels of a docx's numbered paragraphs. Word counts as it draws, and stores none."""

import re
from collections import defaultdict
from typing import NamedTuple

from ...numerals import MEANINGFUL_BULLETS, numeral
from ...symbols import as_drawn
from ..package import Element, attribute, is_on, number, value
from .styles import Styles, font, settings

PADDED = re.compile(r"0+1,")  # A custom format that counts 001, 002 begins like this.
BODY_TEXT = "9"  # Any other outline level makes a heading.
DEEPEST = 8


class Level(NamedTuple):
    style: str = "decimal"
    pattern: str = ""  # such as "Article %1.%2"
    start: int = 1
    restarts_below: int = 9  # a paragraph of a lesser depth than this starts the count again
    in_digits: bool = False  # overrides the styles of the levels above
    paragraph_style: str = ""
    width: int = 0
    indent: int = 0


class Numbering(NamedTuple):
    counter: str  # lists with one definition continue each other's count
    levels: dict[int, Level]
    restarts: set[int]  # the depths at which this list's first paragraph restarts the count


class Label(NamedTuple):
    text: str
    depth: int


class Item(NamedTuple):
    """A paragraph of a list, which later ones may lie beneath."""

    counter: str
    indent: int
    level: int
    depth: int = 0

    def holds(self, later: "Item") -> bool:
        """Styles such as List Bullet 2 are lists of their own, which only their indent puts beneath another."""
        if self.counter == later.counter:
            return self.level < later.level
        return (self.indent, self.level) < (later.indent, later.level)


class Lists:
    def __init__(self, trees: list[Element], styles: Styles) -> None:
        self._styles = styles
        definitions = {attribute(each, "abstractNumId"): each for tree in trees for each in tree.iter("{*}abstractNum")}
        by_style = {value(each, "{*}styleLink"): each for each in definitions.values() if value(each, "{*}styleLink")}
        self._lists: dict[str, Numbering] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._open_items: list[Item] = []
        self._is_left_to_anydoc = True
        for each in (each for tree in trees for each in tree.iterfind("{*}num")):
            if (definition := definitions.get(value(each, "{*}abstractNumId"))) is not None:
                definition = by_style.get(value(definition, "{*}numStyleLink"), definition)
                self._lists[attribute(each, "numId")] = numbering(definition, each)

    def label(self, paragraph: Element) -> Label | None:
        """Count the paragraph and return its label, or None if it has none or a bullet that anydoc puts in place."""
        owners = [paragraph, *self._styles.of_paragraph(paragraph)]
        key = next(filter(None, (value(owner, "{*}pPr/{*}numPr/{*}numId") for owner in owners)), "0")
        if key == "0" or key not in self._lists:
            self._end_list()
            return None
        listing = self._lists[key]
        depth = depth_in(listing, owners)
        if not (level := listing.levels.get(depth)):
            return None
        counts = self._count(listing, depth)
        item = self._nested(Item(listing.counter, indent_of(paragraph, level, owners), depth))
        is_plain_bullet = level.style == "bullet" and level.pattern not in MEANINGFUL_BULLETS
        # anydoc nests by level alone, and starts anew after each paragraph that we have labelled.
        is_in_step = not item.depth or (self._is_left_to_anydoc and item.depth == item.level)
        self._is_left_to_anydoc = is_plain_bullet and is_in_step
        if any(value(owner, "{*}pPr/{*}outlineLvl") not in {"", BODY_TEXT} for owner in owners):
            self._end_list()
        if is_plain_bullet:
            return None if is_in_step else Label("-", item.depth)
        if level.style == "bullet":
            return Label(level.pattern, item.depth)

        def shown(match: re.Match[str]) -> str:
            other = listing.levels.get(at := int(match[1]) - 1, Level())
            style = "decimal" if level.in_digits and other.style != "decimalZero" else other.style
            return numeral(counts.get(at, other.start), style).zfill(other.width)

        return Label(re.sub("%([1-9])", shown, level.pattern), item.depth)

    def _nested(self, item: Item) -> Item:
        while self._open_items and not self._open_items[-1].holds(item):
            self._open_items.pop()
        depth = self._open_items[-1].depth + 1 if self._open_items else item.level
        self._open_items.append(item._replace(depth=max(min(depth, DEEPEST), 0)))
        return self._open_items[-1]

    def _end_list(self) -> None:
        self._open_items, self._is_left_to_anydoc = [], True

    def _count(self, listing: Numbering, depth: int) -> dict[int, int]:
        counts = self._counts[listing.counter]
        if depth in listing.restarts:
            listing.restarts.remove(depth)
            counts.pop(depth, None)
        counts[depth] = counts[depth] + 1 if depth in counts else listing.levels[depth].start
        for other, level in listing.levels.items():
            if other < depth:  # a list that opens with 1.1 goes on with 2
                counts.setdefault(other, level.start)
            elif other > depth and depth < level.restarts_below:
                counts.pop(other, None)
        return counts


def numbering(definition: Element, instance: Element) -> Numbering:
    elements = [*definition.iterfind("{*}lvl"), *instance.iterfind("{*}lvlOverride/{*}lvl")]
    levels = {number(attribute(each, "ilvl")): read_level(each) for each in elements}
    restarts = set()
    for override in instance.iterfind("{*}lvlOverride"):
        depth = number(attribute(override, "ilvl"))
        if (start := value(override, "{*}startOverride")) and depth in levels:
            levels[depth] = levels[depth]._replace(start=number(start))
            restarts.add(depth)
    return Numbering(attribute(definition, "abstractNumId"), levels, restarts)


def read_level(level: Element) -> Level:
    formats = level.findall(".//{*}numFmt")
    padding = PADDED.match(attribute(formats[0], "format")) if formats else None
    style = attribute(formats[-1], "val") if formats else "decimal"
    pattern = value(level, "{*}lvlText")
    return Level(
        style=style,
        pattern=as_drawn(pattern, font(settings(level))) if style == "bullet" else pattern,
        start=number(value(level, "{*}start")),
        restarts_below=number(value(level, "{*}lvlRestart"), 9),
        in_digits=is_on(level.find("{*}isLgl")),
        paragraph_style=value(level, "{*}pStyle"),
        width=len(padding[0]) - 1 if padding else 0,
        indent=stated_indent(level) or 0,
    )


def stated_indent(owner: Element) -> int | None:
    found = owner.find("{*}pPr/{*}ind")
    stated = "" if found is None else attribute(found, "left") or attribute(found, "start")
    return number(stated) if stated else None


def indent_of(paragraph: Element, level: Level, owners: list[Element]) -> int:
    """A paragraph's own indent overrides its level's, and that its style's."""
    stated = [stated_indent(paragraph), level.indent or None, *map(stated_indent, owners)]
    return next((indent for indent in stated if indent is not None), 0)


def depth_in(listing: Numbering, owners: list[Element]) -> int:
    """A paragraph or its style states the depth, or a level of the list names the style."""
    named = {level.paragraph_style: depth for depth, level in listing.levels.items() if level.paragraph_style}
    for owner in owners:
        if (style := attribute(owner, "styleId")) in named:
            return named[style]
        if stated := value(owner, "{*}pPr/{*}numPr/{*}ilvl"):
            return number(stated)
    return 0
