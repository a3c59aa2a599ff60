import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

MAX_CHARS = 1200
MIN_CHARS = 200
BREAKS = [re.compile(pattern) for pattern in (r"\n[ \t]*\n\s*", r"[.!?]\s+|[。！？]\s*|\n", r"\s+|[，、；]")]


def end_of_passage(text: str, start: int, stop: int) -> int:
    """The first paragraph break that leaves a useful length, else the last sentence or word break that fits."""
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
    """Spans that cover the text, none crossing the start of a page."""
    for start, stop in pairwise([0, *(at for at in page_starts if 0 < at < len(text)), len(text)]):
        while start < stop:
            end = end_of_passage(text, start, stop)
            yield start, end
            start = end
