"""Writes superscripts, strikes, tick boxes and links alike for all readers, so that 10⁴ does not read as 104."""

import re
from collections.abc import Callable

from core.notations import SUBSCRIPTS, SUPERSCRIPTS

TICKED, UNTICKED = "☒", "☐"
UNKNOWN_GLYPH = "\ufffd"
# Raising these does not change their meaning: the ending of 1st, and signs such as ® and †.
NEEDS_NO_MARK = re.compile(r"st|nd|rd|th|[^\w+\-−–]+|[⁰¹²³⁴-⁹₀-₉ªº]+")


def raised(text: str) -> str:
    return inside_spaces(text, lambda core: shifted(core, SUPERSCRIPTS, "^"))


def lowered(text: str) -> str:
    return inside_spaces(text, lambda core: shifted(core, SUBSCRIPTS, "_"))


def struck(text: str) -> str:
    return inside_spaces(text, lambda core: f"~~{core}~~")


def box(ticked: bool) -> str:
    return TICKED if ticked else UNTICKED


def link(text: str, target: str) -> str:
    """A text that already spells out its target stays as it is."""
    if not text.strip():
        return text + target
    if target.removeprefix("mailto:").rstrip("/") in text:
        return text
    address = target.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return inside_spaces(text, lambda core: f"[{core}]({address})")


def shifted(text: str, characters: dict[str, str], sign: str) -> str:
    if NEEDS_NO_MARK.fullmatch(text):
        return text
    if set(text) <= characters.keys():
        return "".join(characters[character] for character in text)
    return f"{sign}({text})"


def inside_spaces(text: str, mark: Callable[[str], str]) -> str:
    """The spaces at either end stay outside the mark, where they still separate the words."""
    core = text.strip()
    return text.replace(core, mark(core), 1) if core else text
