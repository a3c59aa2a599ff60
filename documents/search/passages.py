"""Cutting a text into passages."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from documents.filetypes import extension
from documents.models import Passage, StoredFile
from documents.text.headings import HeadingScanner

MAX_CHARS = 1200
MIN_CHARS = 200
BREAKS = [
    re.compile(pattern) for pattern in (r"\n[ \t]*\n\s*", r"(?<=\|)\n", r"[.!?]\s+|[。！？]\s*|\n", r"\s+|[，、；]")
]
HEADER_ROW = re.compile(r"^(\|.*)\n\| ?:?---", re.M)
MAX_HEADER_CHARS = 400
HEADINGS_KEPT = 2
BETWEEN_HEADINGS = " › "


def end_of_passage(text: str, start: int, stop: int) -> int:
    """End at the first paragraph break after MIN_CHARS, or else at the last row, sentence or word that fits."""
    limit = min(start + MAX_CHARS, stop)
    if paragraph := BREAKS[0].search(text, start + MIN_CHARS, limit):
        return paragraph.end()
    if limit == stop:
        return stop
    for pattern in BREAKS[1:]:
        if ends := [found.end() for found in pattern.finditer(text, start + MIN_CHARS, limit)]:
            return ends[-1]
    return limit


def split(text: str, page_starts: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield spans that cover the whole text and never cross a page boundary."""
    for start, stop in pairwise([0, *(at for at in page_starts if 0 < at < len(text)), len(text)]):
        while start < stop:
            end = end_of_passage(text, start, stop)
            yield start, end
            start = end


class PassageContext:
    """Follows a text from passage to passage, and knows the headings and the table that each stands under."""

    def __init__(self, file: StoredFile, text: str, previous: Passage | None) -> None:
        self.text = text
        self.start = previous.end if previous else 0
        self.upcoming = deque(HeadingScanner(file).scan(text, self.start))
        self.header_rows = deque(HEADER_ROW.finditer(text))
        self.is_one_table = extension(file.name) in {"csv", "tsv"}
        # A long text comes in batches, and each goes on in the section and the table where the last one ended.
        self.section = previous.section if previous else ""
        self.header = previous.table_header if previous else ""
        if self.is_one_table and not previous:
            self.header = text[:MAX_HEADER_CHARS].partition("\n")[0]

    def section_at(self, start: int) -> str:
        while self.upcoming and self.upcoming[0].offset <= self.start + start:
            self.section = BETWEEN_HEADINGS.join(self.upcoming.popleft().trail[-HEADINGS_KEPT:])
        return self.section

    def headings_before(self, end: int) -> list[str]:
        """Return the headings inside the passage that was last passed to `section_at`."""
        inside = takewhile(lambda heading: heading.offset < self.start + end, self.upcoming)
        return [heading.trail[-1] for heading in inside]

    def table_header_at(self, start: int) -> str:
        while self.header_rows and self.header_rows[0].start() < start:
            self.header = self.header_rows.popleft()[1][:MAX_HEADER_CHARS]
        is_below_a_row = start == 0 or self.text.endswith("|\n", 0, start)
        is_in_table = self.is_one_table or (self.text.startswith("|", start) and is_below_a_row)
        return self.header if is_in_table and not self.text.startswith(self.header, start) else ""
