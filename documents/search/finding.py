"""Finds every occurrence of a literal text, ignoring letter case."""

import heapq
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, count, groupby, islice, pairwise
from operator import itemgetter
from typing import Any

import regex

from documents.filetypes import has_markdown_text
from documents.models import Document, Passage, StoredFile, TextSource
from documents.paths import join
from documents.readers.marks import UNKNOWN_GLYPH
from documents.readers.remarks import without_remarks
from documents.search.collection import Files, collection_of
from documents.search.words import MIN_DIGITS_IN_GROUPS, UNSPACED
from documents.text.as_seen import AsSeen
from documents.text.locating import LIGATURE
from documents.text.refs import ref_to
from documents.text.slices import page_at

MAX_TEXT_CHARS = 500
DEFAULT_LIMIT, MAX_LIMIT = 50, 1000
MIN_DOCUMENTS_LISTED = 100
# A space in the phrase matches any whitespace, so that a line or page break does not hide a match.
GAP = r"\s{1,80}"
# A line can break between any two characters of a script without spaces.
OPTIONAL_GAP = r"\s{0,80}"
is_unspaced = regex.compile(rf"[{UNSPACED}\uff01-\uff0f\uff1a-\uff20]").search
# A keyboard has one apostrophe, quotation mark and hyphen. Word processors and typesetters put others in their place.
PUNCTUATION_VARIANTS = {mark: f"[{alike}]" for alike in ("'‘’ʼ", '"“”„', "-\u2010\u2011") for mark in alike}
# A file is scanned a window at a time. The margin is longer than any match, so none is cut in two.
WINDOW_CHARS = 400_000
MARGIN_CHARS = 25_000
CHARS_AROUND = 120
# The next window starts this much earlier, to have a match's line and the marks that open before it.
CHARS_KEPT_BEFORE = 1500
# Without a space this near, as in Chinese, a line is cut anywhere.
LONGEST_WORD = 40


@dataclass(frozen=True)
class Window:
    """Some of a file's text, and where in the file it starts."""

    text: str = ""
    offset: int = 0
    line: int = 1

    def after(self, chars: int) -> "Window":
        return Window(self.text[chars:], self.offset + chars, self.line + self.text.count("\n", 0, chars))


def phrase_pattern(phrase: str) -> str:
    """The groups of a long number, such as an IBAN, may be written with or without spaces."""
    is_long_number = sum(map(str.isdecimal, phrase)) >= MIN_DIGITS_IN_GROUPS and regex.fullmatch(r"[\w\s]+", phrase)

    def literal(letters: str) -> str:
        if len(letters) > 1:
            return f"(?:{letters}|{UNKNOWN_GLYPH})"
        return PUNCTUATION_VARIANTS.get(letters) or regex.escape(letters)

    def gap_between(left: regex.Match[str], right: regex.Match[str]) -> str:
        if is_unspaced(left[0] + right[0]):
            return OPTIONAL_GAP
        if left.end() < right.start():
            return OPTIONAL_GAP if is_long_number else GAP
        return r"\s{0,3}" if is_long_number else ""

    if not (characters := list(regex.finditer(rf"(?i){LIGATURE.pattern}|\S", phrase))):
        return regex.escape(phrase)
    rest = "".join(gap_between(left, right) + literal(right[0]) for left, right in pairwise(characters))
    before, after = phrase[: characters[0].start()], phrase[characters[-1].end() :]
    return f"{regex.escape(before)}{literal(characters[0][0])}{rest}{regex.escape(after)}"


def pattern_for(text: str) -> regex.Pattern[str]:
    spellings = {unicodedata.normalize(form, text) for form in ("NFC", "NFD")}
    return regex.compile("|".join(map(phrase_pattern, spellings)), regex.IGNORECASE | regex.FULLCASE)


@dataclass(frozen=True)
class Reading:
    """What a file's text holds beside its own words."""

    has_remarks: bool = False
    has_formatting: bool = False

    @classmethod
    def of(cls, name: str, source: str) -> "Reading":
        is_converted = source == TextSource.CONVERTED
        return cls(is_converted, is_converted or has_markdown_text(name))

    def spans(self, pattern: regex.Pattern[str], text: str, start: int) -> Iterator[tuple[int, int]]:
        """Yield the matches in the text as it is written and as it is seen, in order. Many are in both."""
        text = without_remarks(text) if self.has_remarks else text
        views = [(found.span() for found in pattern.finditer(text, start))]
        if self.has_formatting and (seen := AsSeen(text)).text != text:
            views.append(seen.span_in_source(*found.span()) for found in pattern.finditer(seen.text))
        return heapq.merge(*views)


def stretches(passages: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Join the passages into chunks of about WINDOW_CHARS, and yield each with whether it is the last."""
    gathered, size = [], 0
    for text in passages:
        gathered.append(text)
        size += len(text)
        if size >= WINDOW_CHARS:
            yield "".join(gathered), False
            gathered, size = [], 0
    yield "".join(gathered), True


def occurrences(
    pattern: regex.Pattern[str], passages: Iterable[str], reading: Reading
) -> Iterator[tuple[Window, int, int]]:
    """Yield each match's window, and its start and end in that window."""
    window, resume_at = Window(), 0
    for stretch, is_last in stretches(passages):
        window = Window(window.text + stretch, window.offset, window.line)
        settled = len(window.text) if is_last else max(len(window.text) - MARGIN_CHARS, 0)
        for start, end in reading.spans(pattern, window.text, resume_at):
            if start >= settled:
                break
            if start >= resume_at:
                resume_at = end
                yield window, start, end
        dropped = max(settled - CHARS_KEPT_BEFORE, 0)
        window, resume_at = window.after(dropped), max(resume_at, settled) - dropped


def line_around(text: str, start: int, end: int) -> str:
    """Return the match in its line. A long line is cut between words, and an ellipsis marks each cut."""
    before = text[max(start - CHARS_AROUND - 1, 0) : start].rpartition("\n")[2]
    after = text[end : end + CHARS_AROUND + 1].partition("\n")[0]
    if len(before) > CHARS_AROUND:
        before = f"…{before[before.find(' ', 0, LONGEST_WORD) + 1 :]}"
    if len(after) > CHARS_AROUND:
        after = f"{after[: after.rfind(' ', -LONGEST_WORD)]}…"
    return f"{before}{text[start:end]}{after}"


def match_of(file: StoredFile, window: Window, start: int, end: int) -> dict[str, Any]:
    offset = window.offset + start
    return {
        "ref": ref_to(file, offset, end - start),
        **file.address,
        "name": file.name,
        "page": page_at(file, offset),
        "line": window.line + window.text.count("\n", 0, start),
        "offset": offset,
        "length": end - start,
        "text": line_around(window.text, start, end),
    }


def counts_by_file(files: Files, pattern: regex.Pattern[str]) -> dict[str, int]:
    readings = {pk: Reading.of(name, source) for pk, name, source in files.values_list("pk", "name", "text_source")}
    passages = Passage.objects.filter(file_id__in=files.values("pk")).order_by("file_id", "number")
    counts = {
        file_id: sum(1 for _ in occurrences(pattern, map(itemgetter(1), rows), readings.get(file_id, Reading())))
        for file_id, rows in groupby(passages.values_list("file_id", "text").iterator(), itemgetter(0))
    }
    return {file_id: found for file_id, found in counts.items() if found}


def matches_in(file: StoredFile, pattern: regex.Pattern[str], start: int, stop: int) -> list[dict[str, Any]]:
    passages = Passage.objects.filter(file_id=file.pk).order_by("number").values_list("text", flat=True)
    found = occurrences(pattern, passages.iterator(), Reading.of(file.name, file.text_source))
    return [match_of(file, *place) for place in islice(found, start, stop)]


def by_path(files: Files, counts: dict[str, int]) -> list[str]:
    """Sort the ids of the matching files by path. A whole shelf may match, so only the paths are loaded."""
    rows = files.order_by().values_list("pk", *(["folder"] if files.model is Document else []), "name")
    paths = {pk: join(*parts).casefold() for pk, *parts in rows.iterator() if pk in counts} if counts else {}
    return sorted(paths, key=lambda pk: (paths[pk], pk))


def find(files: Files, text: str, *, limit: int, offset: int = 0) -> dict[str, Any]:
    """All occurrences are counted. They are listed file by file, in the order of the paths, from the `offset`-th on.

    The files that are listed with their counts include those of the listed occurrences.
    """
    collection, pattern = collection_of(files), pattern_for(text)
    counts = counts_by_file(collection.indexed, pattern)
    matching_ids = by_path(files, counts)
    # These are running totals: the occurrences before each file, and finally the grand total.
    before = list(accumulate(map(counts.__getitem__, matching_ids), initial=0))
    size = max(limit, MIN_DOCUMENTS_LISTED)
    first = max(min(bisect_right(before, offset) - 1, len(matching_ids) - size), 0)
    listed = files.in_bulk(matching_ids[first : first + size])
    documents, matches = [], []
    for pk, earlier in zip(matching_ids[first : first + size], before[first:], strict=False):
        if file := listed.get(pk):
            documents.append({**file.address, "name": file.name, "count": counts[pk]})
            start, stop = max(offset - earlier, 0), min(offset + limit - earlier, counts[pk])
            matches += matches_in(file, pattern, start, stop) if start < stop else []
    left_out = {"documents_left_out": len(matching_ids) - size} if len(matching_ids) > size else {}
    return {"total": before[-1], "documents": documents, **left_out, "matches": matches, **collection.unsearched()}


def in_turns(counts: dict[str, int]) -> Iterator[tuple[str, int]]:
    """Yield a file's id and the number of an occurrence in it: each file's first, then each one's second, and so on."""
    left = list(counts)
    for number in count():
        left = [pk for pk in left if number < counts[pk]]
        if not left:
            return
        yield from ((pk, number) for pk in left)


def find_in_turns(files: Files, text: str, *, limit: int, offset: int = 0) -> dict[str, Any]:
    """Like `find`, but the files take turns, so that one with many occurrences does not crowd out the others.

    Each match has its file's `count`. `documents` holds the first files that match, with theirs.
    """
    collection, pattern = collection_of(files), pattern_for(text)
    counts = counts_by_file(collection.indexed, pattern)
    counts = {pk: counts[pk] for pk in by_path(files, counts)}
    turns, numbers = list(islice(in_turns(counts), offset, offset + limit)), defaultdict(list)
    for pk, number in turns:
        numbers[pk].append(number)
    first_ids = list(counts)[:MIN_DOCUMENTS_LISTED]
    listed = files.in_bulk({*first_ids, *numbers})
    found = {
        (pk, number): match | {"count": counts[pk]}
        for pk, wanted in numbers.items()
        if pk in listed
        for number, match in enumerate(matches_in(listed[pk], pattern, wanted[0], wanted[-1] + 1), wanted[0])
    }
    return {
        "total": sum(counts.values()),
        "documents_matched": len(counts),
        "documents_searched": collection.file_count,
        "documents": [
            {**listed[pk].address, "name": listed[pk].name, "count": counts[pk]} for pk in first_ids if pk in listed
        ],
        "matches": [found[turn] for turn in turns if turn in found],
        **collection.unsearched(),
    }
