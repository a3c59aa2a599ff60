"""Writes the labels of numbered lists, since a text may refer to "item (c)" or "clause IV"."""

import re

from bs4 import BeautifulSoup, Tag

from ..numerals import numeral
from .css import style_of

# This maps the numbering styles of HTML and CSS to Word's names.
STYLES = {
    **dict.fromkeys(["a", "lower-alpha", "lower-latin"], "lowerLetter"),
    **dict.fromkeys(["A", "upper-alpha", "upper-latin"], "upperLetter"),
    **dict.fromkeys(["i", "lower-roman"], "lowerRoman"),
    **dict.fromkeys(["I", "upper-roman"], "upperRoman"),
    **dict.fromkeys(["cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"], "chineseCounting"),
    "decimal-leading-zero": "decimalZero",
}


def spell_out_labels(soup: BeautifulSoup) -> None:
    for numbered in soup.find_all("ol"):
        items, style = numbered.find_all("li", recursive=False), style_of_numbers(numbered)
        is_reversed = numbered.has_attr("reversed")
        if not (style or is_reversed or any(item.has_attr("value") for item in items)):
            continue
        number = whole_number(numbered, "start", len(items) if is_reversed else 1)
        for item in items:
            number = whole_number(item, "value", number)
            if opening := item.find(string=re.compile(r"\S")):
                opening.insert_before(f"{numeral(number, style or 'decimal')}. ")
            number += -1 if is_reversed else 1
        numbered.name = "ul"


def style_of_numbers(numbered: Tag) -> str | None:
    css = style_of(numbered)
    names = [*css.get("list-style-type", css.get("list-style", "")).split(), str(numbered.get("type"))]
    return next((STYLES[name] for name in names if name in STYLES), None)


def whole_number(tag: Tag, attribute: str, default: int) -> int:
    value = str(tag.get(attribute, "")).strip()
    return int(value) if re.fullmatch(r"-?\d{1,4}", value) else default
