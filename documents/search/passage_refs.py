"""Gives each passage of a read its own ref.

The content stays exactly the file's text. Beside it, each ref stands with the words that its passage starts with.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from documents.models import StoredFile
from documents.search.passages import split
from documents.text.refs import ref_to
from documents.text.slices import page_at

# Shorter passages share a ref with the next, which keeps the refs to a few percent of a read's tokens.
MIN_CHARS = 600
MIN_OPENING_BYTES, MAX_OPENING_CHARS = 14, 80
END_OF_A_WORD = re.compile(r"\S(?=\s|\Z)|[\u2e80-\U0010ffff]")


class Span(NamedTuple):
    ref: str
    page: int | None
    start: int
    stop: int


def opening_at(content: str, start: int, previous: int) -> str | None:
    """Return the fewest words that occur only here, or at least not between the previous passage's start and here."""
    openings = (content[start : end.end()] for end in END_OF_A_WORD.finditer(content, start, start + MAX_OPENING_CHARS))
    usable = [
        opening
        for opening in openings
        if len(opening.encode()) >= MIN_OPENING_BYTES and content.find(opening, previous + 1) == start
    ]
    return next((opening for opening in usable if content.count(opening) == 1), usable[0] if usable else None)


def openings_in(content: str, page_starts: list[int]) -> dict[int, str]:
    openings, previous = dict[int, str](), -1
    for start, stop in split(content, page_starts):
        is_due = (
            not openings or start in page_starts or (start - previous >= MIN_CHARS and stop - start > MAX_OPENING_CHARS)
        )
        if is_due and (opening := opening_at(content, start, previous)):
            openings[previous := start] = opening
    return openings


def with_passages(file: StoredFile, read: dict[str, Any]) -> dict[str, Any]:
    content, offset = read["content"], read["offset"]
    openings = openings_in(content, [at - offset for at in file.text_pages if 0 < at - offset < len(content)])
    if len(openings) < 2:
        return read
    stops = dict(zip(openings, [*list(openings)[1:], len(content)], strict=True))
    passages = [
        ({"page": page} if page else {})
        | {
            "first_words_by_ref": {
                ref_to(file, offset + start, stops[start] - start): openings[start] for start in starts
            }
        }
        for page, starts in groupby(openings, lambda start: page_at(file, offset + start))
    ]
    # The refs come before the content, so that a model knows them as it reads.
    return {key: value for key, value in read.items() if key != "content"} | {"passages": passages, "content": content}


def spans_in(read: Mapping[str, Any]) -> Iterator[Span]:
    """Yield the passages of a stored read. Their positions count from the start of its content."""
    content, start, starts = read.get("content", ""), -1, []
    for group in read.get("passages", []):
        for ref, opening in group["first_words_by_ref"].items():
            if (found := content.find(opening, start + 1)) >= 0:
                starts.append((ref, group.get("page"), start := found))
    stops = [*(start for _ref, _page, start in starts[1:]), len(content)]
    yield from (Span(*each, stop) for each, stop in zip(starts, stops, strict=False))
