"""Calls anydoc, and writes the Markdown that we add to its output."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

import anydoc

from ..results import Cause, Refusal
from . import placeholders

ESCAPE = r"\\(?P<mark>[\\`*_\[\]<>$#~!+.)=-])|&amp;"
LINE_BREAK = r"\\(?P<line_end>\n)"
CODE_OR_MATH = r"(?P<fence>`+)[^`].*?(?P=fence)|\$\$\n.+?\n[> ]*\$\$|\$(?=\S)[^$\n]*[^\s$\\]\$"
# This matches plain words only: anydoc does not escape stars in cells or URLs, and those are not a pair.
EMPHASIS = r"(?P<stars>\*{1,3})(?P<stressed>(?!\s)[^*\n\\|<\[\]/]++)(?<!\s)(?P=stars)"
ADDRESS = r"\]\([^\s()\\]*+\)"
IN_CELLS = re.compile(ESCAPE)
IN_PROSE = re.compile(f"{ESCAPE}|{LINE_BREAK}|{CODE_OR_MATH}|{ADDRESS}|{EMPHASIS}", re.DOTALL)
# Scripts from U+2E80 on are written without spaces, so emphasis there may begin anywhere.
INSIDE_A_WORD = re.compile(r"[^\W_\u2e80-\uffff]{2}")


class Unread(StrEnum):
    PICTURE = "Picture"
    CHART = "Chart"
    DRAWING = "Drawing"
    RECORDING = "Recording"
    OBJECT = "Embedded object"

    def remark(self, description: str = "") -> str:
        words = " ".join(description.replace("[", "(").replace("]", ")").split())
        return f"[{self}, not read: {words}]" if words else f"[{self}, not read]"


def markdown(data: bytes, kind: anydoc.Format) -> str:
    """Convert with anydoc and undo its escapes, so that `$5` and `C:\\Users` read as they were typed."""
    try:
        text = anydoc.to_markdown_bytes(data, kind)
    except anydoc.EncryptedError as error:
        raise Refusal(Cause.PASSWORD) from error
    except anydoc.ResourceLimitError as error:
        raise Refusal(Cause.TOO_LARGE) from error
    return placeholders.resolve(
        IN_CELLS.sub(unescaped, text) if kind in ("xlsx", "ods") else IN_PROSE.sub(tidied, text)
    )


def unescaped(match: re.Match[str]) -> str:
    return match["mark"] or ("&" if match[0] == "&amp;" else match[0])


def tidied(match: re.Match[str]) -> str:
    if not match["stars"]:
        return match["line_end"] or unescaped(match)
    # Stars inside a word or a number, as in **W**inter, would hide it from search.
    text = match["stressed"].replace("&amp;", "&")
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    splits_a_word = INSIDE_A_WORD.fullmatch(before + text[0]) or INSIDE_A_WORD.fullmatch(text[-1] + after)
    return text if splits_a_word else f"{match['stars']}{text}{match['stars']}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The rows must be equally long, and the cells already escaped."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def aside(label: str, lines: Iterable[str]) -> str:
    """Label text from outside the main flow, such as a header or a comment."""
    text = "\n".join(filter(None, map(str.strip, lines)))
    return f"[{label}]\n{text}" if text else ""


def comment_label(author: str | None) -> str:
    return f"Comment by {author}" if author else "Comment"


def table_rows(text: str) -> list[list[str]]:
    """Parse one of anydoc's tables. Drop the blank header that it adds to a table that has none."""
    header, _rule, *rows = text.strip().split("\n")
    return [row[2:-2].split(" | ") for row in ([header, *rows] if header.strip("| ") else rows)]
