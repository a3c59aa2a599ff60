"""Applies formatting that changes what a text says, for the formats whose text we assemble ourselves."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from .. import marks
from ..symbols import as_drawn

# Soft hyphens and the like would hide a word from search.
UNSEEN = re.compile("[\xad\u200b\ufeff]")


class TextStyle(NamedTuple):
    font: str = ""
    height: int = 0  # above zero for raised text, and below it for lowered
    struck: bool = False
    link: str = ""

    def shown(self, text: str) -> str:
        """Mark each line apart, because Markdown's marks cannot span lines."""
        text = as_drawn(UNSEEN.sub("", text), self.font).replace("\xa0", " ")
        return "\n".join(map(self.shown_line, text.split("\n"))) if self.height or self.struck or self.link else text

    def shown_line(self, text: str) -> str:
        if self.height:
            text = marks.raised(text) if self.height > 0 else marks.lowered(text)
        if self.struck:
            text = marks.struck(text)
        return marks.link(text, self.link) if self.link and text.strip() else text


def joined(runs: Iterable[tuple[str, TextStyle]]) -> str:
    """Adjacent runs in the same style share one mark."""
    drawn = ((as_drawn(text, text_style.font), text_style._replace(font="")) for text, text_style in runs if text)
    return "".join(
        text_style.shown("".join(text for text, _ in same)) for text_style, same in groupby(drawn, lambda run: run[1])
    )
