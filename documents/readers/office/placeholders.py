"""Carries what anydoc would drop through it, between noncharacters, and resolves those in its Markdown."""

import re
from collections.abc import Callable
from enum import Enum

from .. import marks


class Span(Enum):
    """Each value is an opening and a closing character. The innermost kind comes first."""

    RAISED = "\ufdd0", "\ufdd1"
    LOWERED = "\ufdd2", "\ufdd3"
    STRUCK = "\ufdd4", "\ufdd5"
    HIDDEN = "\ufdd6", "\ufdd7"

    def around(self, text: str) -> str:
        opening, closing = self.value
        return marks.inside_spaces(text, lambda core: opening + core + closing)


WRITERS: dict[Span, Callable[[str], str]] = {
    Span.RAISED: marks.raised,
    Span.LOWERED: marks.lowered,
    Span.STRUCK: marks.struck,
    Span.HIDDEN: lambda text: f"[Hidden on the page: {text}]",
}
INDENT = "\ufdd8"  # anydoc strips the spaces that begin a line
VERBATIM = re.compile("\ufdd9((?:[0-9a-f]{2})*)\ufdd9")
NONCHARACTER = re.compile("[\ufdd0-\ufdd9]")
LINE_WITH_NONCHARACTER = re.compile("^[^\n\ufdd0-\ufdd9]*+[\ufdd0-\ufdd9].*", re.MULTILINE)


def verbatim(markdown: str) -> str:
    """Protect finished Markdown, which anydoc would otherwise escape and put on one line."""
    return f"\ufdd9{markdown.encode(errors='replace').hex()}\ufdd9" if markdown else ""


def set_apart(markdown: str) -> str:
    """Protect Markdown inside a paragraph. One line gets spaces around it, and several become a block."""
    if "\n" in markdown:
        return verbatim(f"\n\n{markdown}\n\n")
    return f" {verbatim(markdown)} " if markdown else ""


def resolve(markdown: str) -> str:
    if not NONCHARACTER.search(markdown):
        return markdown
    return LINE_WITH_NONCHARACTER.sub(lambda line: resolve_line(line[0]), markdown)


def resolve_line(line: str) -> str:
    def unpacked(match: re.Match[str]) -> str:
        text = bytes.fromhex(match[1]).decode(errors="replace")
        return table_cell(text) if line.startswith("|") else text

    text = line
    for span in Span:
        text = resolve_span(text, span)
    text = re.sub(f"^{INDENT}+", lambda levels: "   " * len(levels[0]), text)
    return NONCHARACTER.sub("", VERBATIM.sub(unpacked, text))


def resolve_span(line: str, span: Span) -> str:
    """Merge adjacent spans, because a file may store the 1 and the 2 of a raised 12 apart."""
    opening, closing = span.value
    line = re.sub(f"{closing}( *){opening}", r"\1", line)
    return re.sub(f"{opening}([^{opening}{closing}]*){closing}", lambda match: WRITERS[span](match[1]), line)


def table_cell(text: str) -> str:
    return "<br>".join(filter(None, map(str.strip, text.splitlines()))).replace("|", "\\|")
