"""The CSS that applies to an element."""

import re

import css_inline
from bs4 import Tag

GAPS = [f"{gap}{side}" for gap in ("margin", "padding") for side in ("", "-left", "-right", "-inline")]
LENGTH = re.compile(r"(?<![-\d.])(\d+(?:\.\d+)?|\.\d+)([a-z%]+)")
PIXELS = {"px": 1, "pt": 1.33, "mm": 3.8, "cm": 38, "in": 96}
PIXELS_OF_OTHER_UNITS = 16
SPACE_PIXELS = 3


def inlined(html: str) -> str:
    """With the rules of the page's own style sheets written on the elements that they apply to."""
    if not re.search(r"(?i)<style\b", html):
        return html
    try:
        return css_inline.inline(html, load_remote_stylesheets=False, keep_link_tags=True)
    except css_inline.InlineError:  # Browsers skip CSS that they cannot parse, and show the text all the same.
        return html


def style_of(tag: Tag) -> dict[str, str]:
    declarations = (each.partition(":") for each in str(tag.get("style", "")).lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _colon, value in declarations if value}


def has_gap(style: dict[str, str]) -> bool:
    """Whether a margin or padding to the side is as wide as a space."""
    lengths = " ".join(sideways(gap, style[gap]) for gap in GAPS if gap in style)
    pixels = (float(size) * PIXELS.get(unit, PIXELS_OF_OTHER_UNITS) for size, unit in LENGTH.findall(lengths))
    return any(width >= SPACE_PIXELS for width in pixels)


def sideways(gap: str, value: str) -> str:
    """Of the two to four lengths in `margin: 0 4px`, every second is to the side."""
    return value if "-" in gap else " ".join(value.split()[1::2]) or value
