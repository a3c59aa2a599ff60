"""The CSS that applies to an element."""

import re

import css_inline
from bs4 import Tag

from .generated import as_properties

GAPS = [f"{gap}{side}" for gap in ("margin", "padding") for side in ("", "-left", "-right", "-inline")]
LENGTH = re.compile(r"(?<![-\d.])(\d+(?:\.\d+)?|\.\d+)([a-z%]+)")
PIXELS = {"px": 1, "pt": 1.33, "mm": 3.8, "cm": 38, "in": 96}
PIXELS_OF_OTHER_UNITS = 16
SPACE_PIXELS = 3

SMALL = re.compile(r"smaller|x+-small|[1-8]\d(?:\.\d+)?%|0?\.[1-8]\d*r?em")
STYLE_SHEET = re.compile(r"(?i)<style\b[^<]*+")
# These media queries match any wide screen.
FOR_SCREENS = re.compile(
    r"(?i)@media(?:\s|only|screen|all|and|\(\s*min-width[^(){}]*+\))++\{((?:[^{}@]*+\{[^{}]*+\})*+)\s*\}"
)


def as_on_a_screen(sheet: re.Match[str]) -> str:
    opening, end, rules = sheet[0].partition(">")
    return opening + end + as_properties(FOR_SCREENS.sub(r"\1", rules))


def inlined(html: str) -> str:
    """Copy the rules of the page's own style sheets into the elements' style attributes."""
    if not re.search(r"(?i)<style\b", html):
        return html
    try:
        return css_inline.inline(
            STYLE_SHEET.sub(as_on_a_screen, html), load_remote_stylesheets=False, keep_link_tags=True
        )
    except css_inline.InlineError:  # Browsers skip CSS that they cannot parse, and show the text all the same.
        return html


def style_of(tag: Tag) -> dict[str, str]:
    declarations = (each.partition(":") for each in str(tag.get("style", "")).lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _colon, value in declarations if value}


def shift_of(style: dict[str, str]) -> str:
    """Return a value of vertical-align. Small type that is moved up or down in another way counts too."""
    alignment = style.get("vertical-align", "")
    if alignment in {"super", "sub"} or not SMALL.fullmatch(style.get("font-size", "")):
        return alignment
    rise = sign_of(alignment) + (alignment in {"top", "text-top"})
    if style.get("position") == "relative":
        rise += sign_of(style.get("bottom", "")) - sign_of(style.get("top", ""))
    return "super" if rise > 0 else "sub" if rise < 0 else ""


def sign_of(length: str) -> int:
    return 0 if not re.match(r"-?[0.]*[1-9]", length) else -1 if length.startswith("-") else 1


def has_gap(style: dict[str, str]) -> bool:
    """Whether a margin or padding to the side is as wide as a space."""
    lengths = " ".join(horizontal_lengths(gap, style[gap]) for gap in GAPS if gap in style)
    pixels = (float(size) * PIXELS.get(unit, PIXELS_OF_OTHER_UNITS) for size, unit in LENGTH.findall(lengths))
    return any(width >= SPACE_PIXELS for width in pixels)


def horizontal_lengths(gap: str, value: str) -> str:
    """In a shorthand such as `margin: 0 4px`, every second length is horizontal."""
    return value if "-" in gap else " ".join(value.split()[1::2]) or value
