"""Cutting a text into passages."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from documents.filetypes import extension
from documents.models import Passage, StoredFile
from documents.text.headings import Heading, HeadingScanner

MAX_CHARS = 1200
MIN_CHARS = 200
BREAKS = [
    re.compile(pattern) for pattern in (r"\n[ \t]*\n\s*", r"(?<=\|)\n", r"[.!?]\s+|[。！？]\s*|\n", r"\s+|[，、；]")
]
# Where it can be helped, no passage has less text than this besides its headings.
MIN_BODY_CHARS = 40
MAX_LABEL_CHARS, MAX_CAPTION_CHARS = 120, 700
TABLE_NAME = r"[\n#* ]{0,9}(?i:table|tabelle|tableau|tabla|tabella|tab\.|表) ?(?:[A-Z]?[\d.-]*\d|[IVX]+\b)"
# A caption is told from a sentence such as “Table 2 shows” by what follows its number.
TABLE_CAPTION = re.compile(rf"{TABLE_NAME}(?! [a-z])")
TITLE_LINE = re.compile(rf"#{{1,6}} .{{1,200}}|\*\*[^*]{{0,120}}[^*.。]\*\*|{TABLE_NAME}\W*")
SENTENCE_OR_ROW = re.compile(r"\b[a-z]+[.;]\s|[。|]")
HEADER_ROW = re.compile(r"^(\|.*)\n\| ?:?---", re.M)
MAX_HEADER_CHARS = 400
HEADINGS_KEPT = 2
BETWEEN_HEADINGS = " › "


def may_end_at(text: str, end: int) -> bool:
    """A title belongs with what it introduces, and a caption with the table above it too."""
    above = text[max(end - MAX_CAPTION_CHARS, 0) : end].rstrip().rpartition("\n\n")[2]
    last_line = above.rpartition("\n")[2]
    if last_line.endswith("|"):
        return not TABLE_CAPTION.match(text, end)
    if text.startswith(("|", "\n|"), end):
        is_label = len(last_line) < MAX_LABEL_CHARS and not last_line.endswith((".", "。"))
        return not (is_label or last_line.endswith((":", "：")) or TABLE_CAPTION.match(above))
    return not TITLE_LINE.fullmatch(last_line)


def end_of_passage(text: str, start: int, body: int, stop: int) -> int:
    """End at the first paragraph break after MIN_CHARS, or else at the last row, sentence or word that fits.

    `body` is where the headings that open the passage end.
    """
    limit = min(start + MAX_CHARS, stop)
    first = max(start + MIN_CHARS, min(body + MIN_BODY_CHARS, start + MAX_CHARS - MIN_CHARS))
    # What is left after a break may be only the page's number.
    last = stop - MIN_BODY_CHARS if limit == stop else limit
    for paragraph in BREAKS[0].finditer(text, first, limit):
        if paragraph.end() > last:
            break
        if may_end_at(text, paragraph.end()):
            return paragraph.end()
    if limit == stop:
        return stop
    for pattern in BREAKS[1:]:
        for found in reversed(list(pattern.finditer(text, first, limit))):
            if may_end_at(text, found.end()):
                return found.end()
    return limit


def is_page_header(text: str, start: int, stop: int) -> bool:
    """A page's marker and its header are not worth a passage of their own."""
    return stop - start < MIN_CHARS and not SENTENCE_OR_ROW.search(text, start, stop)


def split(text: str, page_starts: Sequence[int], headings: Sequence[Heading] = ()) -> Iterator[tuple[int, int]]:
    """Yield spans that cover the whole text. None crosses a page boundary, or holds the text of two sections."""
    upcoming = deque(headings)
    for top, stop in pairwise([0, *(at for at in page_starts if 0 < at < len(text)), len(text)]):
        start = top
        while start < stop:
            body = start
            if start == top and upcoming and is_page_header(text, top, upcoming[0].offset):
                body = upcoming[0].offset
            while upcoming and upcoming[0].offset < min(stop, start + MAX_CHARS // 2):
                if text[body : upcoming[0].offset].strip():
                    break
                body = max(body, upcoming.popleft().end)
            end = end_of_passage(text, start, body, min(upcoming[0].offset, stop) if upcoming else stop)
            yield start, end
            start = end


class PassageContext:
    """Follows a text from passage to passage, and knows the headings and the table that each stands under."""

    def __init__(self, file: StoredFile, text: str, previous: Passage | None) -> None:
        self.text = text
        start = previous.end if previous else 0
        scanner = HeadingScanner(file)
        self.is_markdown = scanner.is_markdown
        self.headings = [
            replace(heading, offset=heading.offset - start, end=heading.end - start)
            for heading in scanner.scan(text, start)
        ]
        self.upcoming = deque(self.headings)
        self.header_rows = deque(HEADER_ROW.finditer(text))
        self.is_one_table = extension(file.name) in {"csv", "tsv"}
        # A long text comes in batches, and each goes on in the section and the table where the last one ended.
        self.section = previous.section if previous else ""
        self.header = previous.table_header if previous else ""
        if self.is_one_table and not previous:
            self.header = text[:MAX_HEADER_CHARS].partition("\n")[0]

    def advance_to(self, start: int, end: int) -> list[str]:
        """Move `section` on to this passage, and return the titles in it, those that open no section too."""
        lines = self.text[start:end].split("\n") if self.is_markdown else []
        titles = list(filter(TITLE_LINE.fullmatch, lines))
        while self.upcoming and self.upcoming[0].offset < end:
            heading = self.upcoming.popleft()
            self.section = BETWEEN_HEADINGS.join(heading.trail[-HEADINGS_KEPT:])
            titles += heading.trail[-1:] if heading.is_start else []
        return titles

    def table_header_at(self, start: int) -> str:
        while self.header_rows and self.header_rows[0].start() < start:
            self.header = self.header_rows.popleft()[1][:MAX_HEADER_CHARS]
        is_below_a_row = start == 0 or self.text.endswith("|\n", 0, start)
        is_in_table = self.is_one_table or (self.text.startswith("|", start) and is_below_a_row)
        return self.header if is_in_table and not self.text.startswith(self.header, start) else ""
