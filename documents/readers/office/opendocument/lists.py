"""Computes the labels of lists and headings, which the file does not store."""

import re

from ...numerals import MEANINGFUL_BULLETS, numeral
from ...symbols import as_drawn
from ..package import Element, attribute, number, sibling_tag, tag
from ..placeholders import INDENT, verbatim

# OpenDocument names a style by its first numerals.
STYLES = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "一": "chineseCounting",
    "壹": "chineseLegalSimplified",
    "甲": "ideographTraditional",
    "子": "ideographZodiac",
    "①": "decimalEnclosedCircle",
    "１": "decimalFullWidth",
    "01": "decimalZero",
    "ア": "aiueoFullWidth",
    "イ": "irohaFullWidth",
    "가": "ganada",
    "일": "koreanCounting",
    "А": "russianUpper",
    "а": "russianLower",
    "א": "hebrew2",
    "أ": "arabicAlpha",
    "ก": "thaiLetters",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
}
PLAIN_BULLET = "-"
ITEMS = ("list-item", "list-header")

Counts = dict[int, int]  # by level, from 1
Levels = dict[int, Element]


def write_labels(body: Element, trees: list[Element]) -> None:
    for outline in [each for tree in trees for each in tree.iter("{*}outline-style")]:
        label_headings(body, levels_of(outline))
        outline.getparent().remove(outline)
    styles = {attribute(each, "name"): levels_of(each) for tree in trees for each in tree.iter("{*}list-style")}
    counts_by_key: dict[str, Counts] = {}  # by a list's id, and by a style's name for the latest list in that style
    for listing in [each for each in body.iter("{*}list") if tag(each.getparent()) not in ITEMS]:
        style = attribute(listing, "style-name")
        former = attribute(listing, "continue-list") or (
            style if attribute(listing, "continue-numbering") == "true" else ""
        )
        counts = counts_by_key.get(former, {}) if former else {}
        counts_by_key[attribute(listing, "id")] = counts_by_key[style] = counts
        labelled = count_items(listing, styles.get(style, {}), counts, 1)
        if any(label != PLAIN_BULLET for _, label, _ in labelled):  # anydoc gets plain bullets right.
            for paragraph, label, level in labelled:
                prefix(paragraph, label, level)
            for part in list(listing.iter("{*}list", "{*}list-item", "{*}list-header")):
                part.tag = sibling_tag(part, "section")


def levels_of(style: Element) -> Levels:
    return {number(attribute(level, "level")): level for level in style}


def count_items(listing: Element, levels: Levels, counts: Counts, level: int) -> list[tuple[Element, str, int]]:
    labelled = []
    for item in listing:
        if tag(item) == "list-item" and len(item) and tag(item[0]) != "list":
            first = next(item.iterchildren("{*}p", "{*}h"), item[0])
            labelled.append((first, next_label(levels, counts, level, attribute(item, "start-value")), level))
        for inner in item.iterchildren("{*}list"):
            labelled += count_items(inner, levels, counts, level + 1)
    return labelled


def label_headings(body: Element, levels: Levels) -> None:
    counts: Counts = {}
    for heading in body.iter("{*}h"):
        level = number(attribute(heading, "outline-level"), 1)
        is_listed = tag(heading.getparent()) in ITEMS
        if level in levels and not is_listed and attribute(heading, "is-list-header") != "true":
            prefix(heading, next_label(levels, counts, level, attribute(heading, "start-value")), 1)


def next_label(levels: Levels, counts: Counts, level: int, restart: str) -> str:
    def start(at: int) -> int:
        return number(attribute(levels[at], "start-value"), 1) if at in levels else 1

    def shown(at: int) -> str:
        first_numeral = attribute(levels[at], "num-format").partition(",")[0] if at in levels else ""
        return numeral(counts.setdefault(at, start(at)), STYLES.get(first_numeral, "decimal"))

    counts[level] = number(restart, counts[level] + 1 if level in counts else start(level))
    for deeper in [at for at in counts if at > level]:
        del counts[deeper]
    style = levels.get(level)
    if style is None or tag(style).endswith(("bullet", "image")):
        return PLAIN_BULLET if style is None else bullet(style)
    if pattern := attribute(style, "num-list-format"):
        return re.sub(r"%(\d\d?)%", lambda match: shown(int(match[1])), pattern)
    first = max(level + 1 - number(attribute(style, "display-levels"), 1), 1)
    numbers = ".".join(filter(None, (shown(at) for at in sorted(levels) if first <= at <= level)))
    return attribute(style, "num-prefix") + numbers + attribute(style, "num-suffix")


def bullet(level: Element) -> str:
    fonts = (attribute(each, key) for each in level.iter("{*}text-properties") for key in ("font-family", "font-name"))
    drawn = as_drawn(attribute(level, "bullet-char"), next(filter(None, fonts), ""))
    return drawn if drawn in MEANINGFUL_BULLETS else PLAIN_BULLET


def prefix(paragraph: Element, label: str, level: int) -> None:
    if label.strip() and (len(paragraph) or paragraph.text):
        paragraph.text = f"{INDENT * (level - 1)}{verbatim(label.strip())} {paragraph.text or ''}"
