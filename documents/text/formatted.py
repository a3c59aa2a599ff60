"""Cuts a page out of a long Markdown text, so that a code block or a table that spans pages still renders."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from core.markdown import to_html
from documents.filetypes import Kind, named_kind
from documents.models import StoredFile
from documents.text import reading
from documents.text.slices import read_slice, stretches_of

# How far a page reaches back for the start of its first line, and forward for the end of its last block.
SLACK_CHARS = 4000
FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)$", re.M)
UNDER_A_TABLE_HEADER = re.compile(r"^(?=[-: ]*\|)[|: ]*-[-|: ]*$", re.M)
BLANK_LINE = re.compile(r"\n[ \t]*\n")
LIST_MARKER = re.compile(r"(?:[-*]|\d{1,9}[.)]) ")
# This noncharacter flags an item whose label, such as (a) or 1.2, is part of its text.
OWN_LABEL = "\ufdd0"
FLAGGED_ITEM = re.compile(f"<li>(\n<p>)?{OWN_LABEL}")
MAX_LIST_DEPTH = 8


def opening_of_block_at(file: StoredFile, offset: int) -> str:
    """Return the code fence or table header of the block that is open at `offset`, or "" for any other block."""
    fence, header = None, ""
    for start, stretch in stretches_of(file):
        if start >= offset:
            break
        text = stretch[: offset - start]
        for found in FENCE.finditer(text):
            closes = fence and found[1].startswith(fence[1]) and not found[2].strip()
            fence = None if closes else fence or found
        *earlier_blocks, block = BLANK_LINE.split(text)
        if rule := UNDER_A_TABLE_HEADER.search(block):
            header = block[block.rfind("\n", 0, max(rule.start() - 1, 0)) + 1 : rule.end() + 1]
        elif earlier_blocks:
            header = ""
    return f"{fence[0].lstrip()}\n" if fence else header


def as_nested_lists(text: str) -> Iterator[str]:
    """Yield the lines of an office file's text, with each indented paragraph as an item beneath the one before.

    Markdown knows only bullets and plain numbers. It would take a deeper (a) for code, and a shallow one for prose.
    """
    # Each open item has its indent in the text, and the column at which its content starts in the result.
    open_items: list[tuple[int, int]] = []
    is_in_code, previous = False, ""
    for line in text.replace(OWN_LABEL, "").split("\n"):
        content = line.lstrip(" ")
        indent, marker = len(line) - len(content), LIST_MARKER.match(content)
        is_in_code ^= (is_fence := bool(FENCE.match(line)))
        if content and (marker or not previous) and not (is_in_code or is_fence or content.startswith("|")):
            while open_items and (indent < open_items[-1][0] + 2 or len(open_items) >= MAX_LIST_DEPTH):
                open_items.pop()
            if marker or indent:
                column = open_items[-1][1] if open_items else 0
                line = " " * column + (content if marker else f"+ {OWN_LABEL}{content}")
                open_items.append((indent, column + (marker.end() if marker else 2)))
        previous = content
        yield line


def html_of(file: StoredFile, text: str) -> SafeString:
    if named_kind(file.name) is not Kind.OFFICE:
        return to_html(text)
    html = to_html("\n".join(as_nested_lists(text)))
    return mark_safe(FLAGGED_ITEM.sub(r'<li class="labelled">\1', html).replace(OWN_LABEL, ""))


def page_from(file: StoredFile, offset: int) -> dict[str, Any]:
    """Return the fields of reading.slice_of, plus `html`."""
    reach = min(offset, SLACK_CHARS)
    before = read_slice(file, offset - reach, reach)
    if "\n" in before or reach == offset:
        offset -= len(before.rpartition("\n")[2])
    beyond = read_slice(file, offset + reading.MAX_LIMIT, SLACK_CHARS)
    boundary = BLANK_LINE.search(beyond) or re.search("\n", beyond)
    read = reading.slice_of(file, offset=offset, limit=reading.MAX_LIMIT + (boundary.end() if boundary else 0))
    return read | {"html": html_of(file, opening_of_block_at(file, offset) + read["content"])}
