"""Finds running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from documents.comparing import page_numbers
from documents.comparing.page_numbers import ALONE, LABEL, NUMBER, Line
from documents.readers import limits
from documents.readers.remarks import without_remarks

Signature = tuple[str, int | None]

LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
PAGE_MARK = re.compile(r"\[(?:Page|Slide) \d+\]")
# The readers of Word files put each header and footer under such a remark, once.
LABELLED = re.compile(r"^\[(?:Header|Footer)\]\n((?:.+\n?)+)", re.M)
# No line holds a line break, so this can stand for a number in one.
COUNTER = "\n"
EDGE_LINES = 4
# A longer line, and each wording past this many, is compared as text.
MAX_CHARS = 200
MAX_WORDINGS = 500
# Odd and even pages may each have a header of their own, and the title page none.
MIN_SHARE_OF_PAGES = 0.4
MAX_PAGES_BEFORE_THE_FIRST = 20


def tidied(line: str) -> str:
    return " ".join(re.sub(r"^#{1,6} |\*\*", "", line).split())


def signatures(line: str, page: int) -> Iterator[Signature]:
    """Yield what a running line has in common on all pages. Only a number that counts the pages may differ."""
    if len(line) <= MAX_CHARS:
        yield (line := tidied(line)), None
        numbers = list(NUMBER.finditer(line))
        for number in numbers[:2] + numbers[2:][-2:]:
            if (lead := int(number[0]) - page) <= MAX_PAGES_BEFORE_THE_FIRST:
                yield f"{line[: number.start()]}{COUNTER}{line[number.end() :]}", lead


def without_counter(wording: str, lead: int, first_page: int) -> str:
    """Return a running line without the number that rises from page to page, if that is surely the page's."""
    line = wording.replace(COUNTER, str(first_page + lead))
    for label in LABEL.finditer(line):
        if label.start() <= wording.index(COUNTER) < label.end():
            return page_numbers.without(label)
    # It may count invoices, so the line is given as it first stands.
    return line if lead else wording.replace(COUNTER, "#")


def running_lines(text: str, page_starts: Sequence[int]) -> Iterator[tuple[range, str]]:
    pages = [
        [line for line in LINE.finditer(text, start, stop) if not PAGE_MARK.fullmatch(line[0])]
        for start, stop in pairwise([*page_starts, len(text)])
    ]
    edges = [(lines[:EDGE_LINES], lines[: -EDGE_LINES - 1 : -1]) for lines in pages]
    times_anywhere = Counter(line[0] for lines in pages for line in lines)
    pages_with: dict[Signature, set[int]] = defaultdict(set)
    first_page: dict[Signature, int] = {}
    for page, (top, bottom) in enumerate(edges, 1):
        for signature in (each for line in top + bottom for each in signatures(line[0], page)):
            pages_with[signature].add(page)
            first_page.setdefault(signature, page)

    def wording_of(line: Line, page: int) -> str | None:
        """Return a running line without its page number, or None for a line of the text."""
        if page_numbers.is_page_of_total(line[0]):
            return ""
        for wording, lead in signatures(line[0], page):
            count = len(pages_with[wording, lead])
            # The further a lone number is from being its page's, the more pages must bear it out.
            if lead is not None and ALONE.fullmatch(tidied(line[0])) and count >= (3 if lead > 0 else 2 if lead else 1):
                return ""
            # The rows of a table can repeat at the edges too, but then they also fill the pages.
            if count >= max(2, MIN_SHARE_OF_PAGES * len(pages)) and times_anywhere[line[0]] < 2 * count:
                return wording if lead is None else without_counter(wording, lead, first_page[wording, lead])
        return None

    for page, both in enumerate(edges, 1):
        for edge in both:
            judged = ((line, wording_of(line, page)) for line in edge)
            for line, wording in takewhile(lambda pair: pair[1] is not None, judged):
                yield range(*line.span()), without_remarks(wording or "")


def margins_in(text: str, page_starts: Sequence[int], *, is_converted: bool) -> dict[range, str]:
    """Map the place of each such line to its wording, which is empty for what is surely a page number."""
    if not page_starts and 0 < text.count("\f") < limits.PAGES:
        page_starts = [0, *(feed.end() for feed in re.finditer(r"\f\s*", text))]
    found = dict(running_lines(text, page_starts))
    lines = [line for line in LINE.finditer(text) if ALONE.fullmatch(line[0])]
    found |= {range(*line.span()): "" for line in lines if page_numbers.is_page_of_total(line[0])}
    for run in page_numbers.rising_runs(lines):
        # These are a guess, so they are listed like a footer.
        if guessed := [line for line in run if range(*line.span()) not in found]:
            named = [line[0] for line in guessed]
            wording = ", ".join(named if len(named) <= 4 else [*named[:3], "…", named[-1]])
            found |= {range(*line.span()): wording for line in guessed}
    for block in LABELLED.finditer(text) if is_converted else ():
        for line in LINE.finditer(text, *block.span(1)):
            if len(line[0]) <= MAX_CHARS:
                found[range(*line.span())] = page_numbers.without_page_field(tidied(line[0]), len(text))
    listed = set(list(dict.fromkeys(found.values()))[:MAX_WORDINGS])
    return {place: wording for place, wording in found.items() if wording in listed}
