"""Finds running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from documents.readers import limits
from documents.readers.remarks import without_remarks

Line = re.Match[str]
Signature = tuple[str, int | None]

LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
PAGE_MARK = re.compile(r"\[(?:Page|Slide) \d+\]")
NUMBER = re.compile(r"(?<![\d,.])\d{1,4}(?![,.]?\d)")
PAGE_LABEL = (
    r"(?:Page|PAGE) \d{1,4}(?: ?(?:of|OF|/) ?\d{1,4})?|[-–—] ?\d{1,4} ?[-–—]"
    r"|第 ?\d{1,4} ?页(?:[ ,，/]{0,3}共 ?\d{1,4} ?页)?"
)
LABEL_BETWEEN_BLANK_LINES = re.compile(rf"(?<=\n\n)[ \t]*+(?:{PAGE_LABEL})[ \t]*+(?=\n\n|\n?\Z)")
# The readers of Word files put each header and footer under such a remark, once.
LABELLED = re.compile(r"^\[(?:Header|Footer)\]\n((?:.+\n?)+)", re.M)
EDGE_LINES = 4
MAX_CHARS = 200
# Odd and even pages may each have a header of their own, and the title page none.
MIN_SHARE_OF_PAGES = 0.4
MAX_PAGES_BEFORE_THE_FIRST = 20


def signatures(line: str, page: int) -> Iterator[Signature]:
    """Yield what a running line has in common on all pages. Only a number that counts the pages may differ."""
    if len(line) <= MAX_CHARS:
        line = " ".join(line.strip("#* ").split())
        yield line, None
        numbers = list(NUMBER.finditer(line))
        for number in numbers[:2] + numbers[2:][-2:]:
            if (lead := int(number[0]) - page) <= MAX_PAGES_BEFORE_THE_FIRST:
                yield f"{line[: number.start()]}#{line[number.end() :]}", lead


def running_lines(text: str, page_starts: Sequence[int]) -> Iterator[tuple[range, str]]:
    pages = [
        [line for line in LINE.finditer(text, start, stop) if not PAGE_MARK.fullmatch(line[0])]
        for start, stop in pairwise([*page_starts, len(text)])
    ]
    edges = [(lines[:EDGE_LINES], lines[: -EDGE_LINES - 1 : -1]) for lines in pages]
    times_anywhere = Counter(line[0] for lines in pages for line in lines)
    pages_with: dict[Signature, set[int]] = defaultdict(set)
    for page, (top, bottom) in enumerate(edges, 1):
        for signature in (each for line in top + bottom for each in signatures(line[0], page)):
            pages_with[signature].add(page)

    def wording_of(line: Line, page: int) -> str | None:
        """Return a running line without its page number, or None for a line of the text."""
        if re.fullmatch(PAGE_LABEL, line[0]) or line[0] == str(page):
            return ""
        for wording, lead in signatures(line[0], page):
            count = len(pages_with[wording, lead])
            if lead is not None and wording == "#" and count > 1:
                return ""
            # The rows of a table can repeat at the edges too, but then they also fill the pages.
            if count >= max(2, MIN_SHARE_OF_PAGES * len(pages)) and times_anywhere[line[0]] < 2 * count:
                return re.sub(PAGE_LABEL, "", line[0]) if re.search(PAGE_LABEL, line[0]) else wording
        return None

    for page, both in enumerate(edges, 1):
        for edge in both:
            judged = ((line, wording_of(line, page)) for line in edge)
            for line, wording in takewhile(lambda pair: pair[1] is not None, judged):
                yield range(*line.span()), without_remarks(wording or "")


def margins_in(text: str, page_starts: Sequence[int], *, is_converted: bool) -> dict[range, str]:
    """Map the place of each such line to its wording, which is empty for a page number."""
    found = {range(*label.span()): "" for label in LABEL_BETWEEN_BLANK_LINES.finditer(text)}
    if not page_starts and 0 < text.count("\f") < limits.PAGES:
        page_starts = [0, *(feed.end() for feed in re.finditer(r"\f\s*", text))]
    found |= running_lines(text, page_starts)
    for block in LABELLED.finditer(text) if is_converted else ():
        for line in LINE.finditer(text, *block.span(1)):
            found[range(*line.span())] = "" if NUMBER.fullmatch(line[0]) else re.sub(PAGE_LABEL, "", line[0])
    return found
