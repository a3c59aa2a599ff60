"""Writes out the formatting that carries meaning: strikes, superscripts, hidden text, symbol fonts and gaps."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

from .. import marks, symbols
from .css import has_gap, shift_of, style_of
from .generated import text_at

# markdownify runs the text of these into that of their neighbours.
BLOCKS = {
    *("address", "aside", "center", "details", "dialog", "fieldset", "figure", "footer", "form", "header", "hgroup"),
    *("legend", "main", "menu", "nav", "summary"),
}
BOXES = {"button", "label", "output"}
TEXT_LEVEL = {"a", "b", "cite", "em", "font", "i", "label", "small", "span", "strong", "time", "u"}
TRIMMED = {"a", "b", "em", "i", "strong", "u"}
FRAMES = {"html", "body", "table", "thead", "tbody", "tfoot", "tr", "ul", "ol"}
STRUCK = {"s", "strike", "del"}
SHIFTS = {"sup": marks.raised, "super": marks.raised, "sub": marks.lowered}
SPACES = re.compile(r"[ \t\r\n]+")
# These noncharacters mark the two ends of a strike until neighbouring strikes are joined.
STRIKE_START, STRIKE_END = "\ufdd0", "\ufdd1"


@dataclass(frozen=True)
class InheritedStyle:
    struck: bool = False
    font: str = ""
    is_code: bool = False
    keeps_lines: bool = False
    is_hidden: bool = False

    def inside(self, tag: Tag, style: dict[str, str]) -> "InheritedStyle":
        decoration = style.get("text-decoration-line") or style.get("text-decoration")
        font = style.get("font-family") or str(tag.get("face", ""))
        return InheritedStyle(
            struck=self.struck
            or tag.name == "del"
            or ("line-through" in decoration if decoration else tag.name in STRUCK),
            font=font.partition(",")[0].strip() or self.font,
            is_code=self.is_code or tag.name in {"pre", "code"},
            keeps_lines=self.keeps_lines or tag.name == "pre" or style.get("white-space", "").startswith("pre"),
            is_hidden=self.is_hidden
            or (tag.name not in FRAMES and (style.get("display") == "none" or tag.has_attr("hidden"))),
        )

    def drawn(self, child: PageElement) -> PageElement | str:
        if type(child) is not NavigableString:
            return child
        text = symbols.as_drawn(child if self.keeps_lines else SPACES.sub(" ", child), self.font)
        if self.struck:
            text = marks.inside_spaces(text, lambda core: f"{STRIKE_START}{core}{STRIKE_END}")
        return child if text == child else text


def spell_out(soup: BeautifulSoup, *, has_external_css: bool) -> None:
    shifted = []
    waiting: list[tuple[Tag, InheritedStyle, bool]] = [(soup, InheritedStyle(), False)]
    while waiting:
        tag, around, is_in_row = waiting.pop()
        style = style_of(tag)
        within, is_row = around.inside(tag, style), style.get("display", "").endswith(("flex", "grid"))
        waiting += [(child, within, is_row) for child in tag.contents if isinstance(child, Tag)]
        add_generated_text(tag, style)
        children = [within.drawn(each) for child in list(tag.contents) for each in with_breaks_outside(child)]
        if tag.name in FRAMES:
            pass  # Text of ours between their rows or items would break them up.
        elif mark := SHIFTS.get(tag.name) or (tag.name in TEXT_LEVEL and SHIFTS.get(shift_of(style))):
            shifted.append((tag, mark))
        elif within.is_hidden and not around.is_hidden and next(tag.stripped_strings, None):
            children = [" [Hidden on the page: ", *children, "] "]
        elif not around.is_code and (is_in_row or stands_apart(tag, style, has_external_css)):
            children = [" ", *children, " "]
        refill(tag, children)
        if tag.name in BLOCKS or (tag.name == "span" and style.get("display") == "block" and not around.is_code):
            tag.name = "div"
        elif tag.name in STRUCK:
            tag.name = "span"
    for tag, mark in reversed(shifted):
        spell_out_shift(tag, mark)


def add_generated_text(tag: Tag, style: dict[str, str]) -> None:
    if style and tag.name not in FRAMES and not tag.can_be_empty_element:
        if before := text_at("before", tag, style):
            tag.insert(0, before)
        if after := text_at("after", tag, style):
            tag.append(after)


def with_breaks_outside(child: PageElement) -> list[PageElement]:
    """markdownify drops a line break at either end of bold text or a link."""
    if not (isinstance(child, Tag) and child.name in TRIMMED):
        return [child]
    shown = [each for each in child.contents if not isinstance(each, str) or each.strip()]
    before, after = (
        [each.extract() for each in end if isinstance(each, Tag) and each.name == "br"]
        for end in (shown[:1], shown[1:][-1:])
    )
    return [*before, child, *after]


def refill(tag: Tag, children: list[PageElement | str]) -> None:
    """Replacing children one by one would search the list for each."""
    if len(children) != len(tag.contents) or any(
        new is not old for new, old in zip(children, tag.contents, strict=True)
    ):
        tag.clear()
        tag.extend(children)


def with_strikes(markdown: str) -> str:
    joined = re.sub(f"{STRIKE_END}( *){STRIKE_START}", r"\1", markdown)
    run = f"{STRIKE_START}([^{STRIKE_START}{STRIKE_END}]*){STRIKE_END}"
    return re.sub(run, lambda found: marks.struck(found[1]), joined)


def spell_out_shift(tag: Tag, mark: Callable[[str], str]) -> None:
    """A raised link, such as the number of a note on another page, stays a link."""
    link = tag.find("a", href=True)
    holder = link if link and link.get_text(strip=True) == tag.get_text(strip=True) else tag
    text = holder.get_text()
    bare = text.replace(STRIKE_START, "").replace(STRIKE_END, "")
    holder.string = mark(bare) if bare == text else f"{STRIKE_START}{mark(bare)}{STRIKE_END}"


def stands_apart(tag: Tag, style: dict[str, str], has_external_css: bool) -> bool:
    if tag.name in BOXES or style.get("position") == "absolute" or has_gap(style):
        return True
    if style.get("display", "inline") not in {"inline", "contents", "inherit", "initial"}:
        return True
    if style.get("float", "none") != "none":
        return len(tag.get_text().strip()) > 1  # A single letter is the large initial of a word.
    before = tag.previous_sibling
    if not (isinstance(before, Tag) and tag.name in TEXT_LEVEL and before.name in TEXT_LEVEL):
        return False
    if tag.has_attr("href") and before.has_attr("href"):
        return tag["href"] != before["href"]
    # A style sheet in another file is not fetched. Neighbours with classes are nearly always set apart by it.
    return has_external_css and any(each.get("class") for each in (tag, before, tag.parent) if each)
