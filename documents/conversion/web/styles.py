"""What CSS and the tags for looks mean: struck out, raised, lowered, drawn in a symbol font, or set apart."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import css_inline
from bs4 import BeautifulSoup, NavigableString, Tag

from .. import marks, symbols

# markdownify runs the text of these into that of their neighbours.
BLOCKS = {
    *("address", "aside", "center", "details", "dialog", "fieldset", "figure", "footer", "form", "header", "hgroup"),
    *("legend", "main", "menu", "nav", "summary"),
}
CELLS = {"table", "tr", "td", "th"}
BOXES = {"button", "label", "output"}
TEXT_LEVEL = {"a", "b", "cite", "em", "font", "i", "label", "small", "span", "strong", "time", "u"}
STRUCK = {"s", "strike", "del"}
SHIFTS = {"sup": marks.raised, "super": marks.raised, "sub": marks.lowered}
GAPS = [f"{gap}{side}" for gap in ("margin", "padding") for side in ("", "-left", "-right", "-inline")]
LENGTH = re.compile(r"(?<![-\d.])(\d*\.?\d+)([a-z%]+)")
PIXELS = {"px": 1, "pt": 1.33, "mm": 3.8, "cm": 38, "in": 96}
PIXELS_OF_OTHER_UNITS = 16
SPACE_PIXELS = 3
# Characters that no text holds. They stand for the two ends of a strike until neighbouring ones are joined.
STRIKE_START, STRIKE_END = "\ufdd0", "\ufdd1"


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


@dataclass(frozen=True)
class Inherited:
    struck: bool = False
    font: str = ""
    is_code: bool = False
    parts_children: bool = False

    def inside(self, tag: Tag, style: dict[str, str]) -> "Inherited":
        decoration = style.get("text-decoration-line") or style.get("text-decoration")
        is_struck = "line-through" in decoration if decoration else tag.name in STRUCK
        font = style.get("font-family") or str(tag.get("face", ""))
        return Inherited(
            struck=self.struck or is_struck,
            font=font.partition(",")[0].strip() or self.font,
            is_code=self.is_code or tag.name in {"pre", "code"},
            parts_children=style.get("display", "").endswith(("flex", "grid")),
        )


def spell_out(soup: BeautifulSoup, *, has_unseen_styles: bool) -> None:
    shifted = []
    waiting: list[tuple[Tag, Inherited]] = [(soup, Inherited())]
    while waiting:
        tag, around = waiting.pop()
        style = style_of(tag)
        within = around.inside(tag, style)
        for child in list(tag.children):
            if isinstance(child, Tag):
                waiting.append((child, within))
            elif type(child) is NavigableString:
                spell_out_text(child, within)
        if (mark := SHIFTS.get(tag.name) or SHIFTS.get(style.get("vertical-align", ""))) and tag.name not in CELLS:
            shifted.append((tag, mark))
        elif not around.is_code and (around.parts_children or stands_apart(tag, style, has_unseen_styles)):
            tag.insert(0, " ")
            tag.append(" ")
        if tag.name in BLOCKS or (tag.name == "span" and style.get("display") == "block" and not around.is_code):
            tag.name = "div"
        elif tag.name in STRUCK:
            tag.name = "span"
    for tag, mark in reversed(shifted):
        spell_out_shift(tag, mark)


def spell_out_text(string: NavigableString, looks: Inherited) -> None:
    text = symbols.as_drawn(string, looks.font) if string.strip() else string
    if looks.struck:
        text = marks.inside_spaces(text, lambda core: f"{STRIKE_START}{core}{STRIKE_END}")
    if text != string:
        string.replace_with(text)


def with_strikes(markdown: str) -> str:
    joined = re.sub(f"{STRIKE_END}( *){STRIKE_START}", r"\1", markdown)
    return re.sub(
        f"{STRIKE_START}([^{STRIKE_START}{STRIKE_END}]*){STRIKE_END}", lambda run: marks.struck(run[1]), joined
    )


def spell_out_shift(tag: Tag, mark: Callable[[str], str]) -> None:
    """A raised link, such as the number of a note on another page, stays a link."""
    link = tag.find("a", href=True)
    holder = link if link and link.get_text(strip=True) == tag.get_text(strip=True) else tag
    holder.string = mark(holder.get_text())


def stands_apart(tag: Tag, style: dict[str, str], has_unseen_styles: bool) -> bool:
    if tag.name in BOXES:
        return True
    if style.get("display", "inline") not in {"inline", "contents", "inherit", "initial"}:
        return True
    if style.get("position") == "absolute" or any(is_wide(sideways(gap, style.get(gap, ""))) for gap in GAPS):
        return True
    if style.get("float", "none") != "none":
        return len(tag.get_text().strip()) > 1  # A single letter is the large initial of a word.
    before = tag.previous_sibling
    if not (isinstance(before, Tag) and tag.name in TEXT_LEVEL and before.name in TEXT_LEVEL):
        return False
    # A style sheet in another file is not fetched. Neighbours with classes are nearly always set apart by it.
    has_class = any(each.get("class") for each in (tag, before, tag.parent) if each)
    return (has_unseen_styles and has_class) or (
        tag.has_attr("href") and tag["href"] != before.get("href", tag["href"])
    )


def sideways(gap: str, value: str) -> str:
    """Of the two to four lengths in `margin: 0 4px`, every second is to the side."""
    return value if "-" in gap else " ".join(value.split()[1::2]) or value


def is_wide(lengths: str) -> bool:
    pixels = (float(size) * PIXELS.get(unit, PIXELS_OF_OTHER_UNITS) for size, unit in LENGTH.findall(lengths))
    return any(width >= SPACE_PIXELS for width in pixels)
