"""Cuts a page out of a long Markdown text, so that a code block or a table that spans pages still renders."""

import re
from typing import Any

from documents.models import StoredFile
from documents.text import reading
from documents.text.slices import read_slice, stretches_of

# How far a page reaches back for the start of its first line, and forward for the end of its last block.
SLACK_CHARS = 4000
FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)$", re.M)
UNDER_A_TABLE_HEADER = re.compile(r"^(?=[-: ]*\|)[|: ]*-[-|: ]*$", re.M)
BLANK_LINE = re.compile(r"\n[ \t]*\n")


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


def page_from(file: StoredFile, offset: int) -> dict[str, Any]:
    """Return the fields of reading.slice_of, plus `markdown`."""
    reach = min(offset, SLACK_CHARS)
    before = read_slice(file, offset - reach, reach)
    if "\n" in before or reach == offset:
        offset -= len(before.rpartition("\n")[2])
    beyond = read_slice(file, offset + reading.MAX_LIMIT, SLACK_CHARS)
    boundary = BLANK_LINE.search(beyond) or re.search("\n", beyond)
    read = reading.slice_of(file, offset=offset, limit=reading.MAX_LIMIT + (boundary.end() if boundary else 0))
    return read | {"markdown": opening_of_block_at(file, offset) + read["content"]}
