"""Compares two stored documents, for the agent, the API, the page and MCP alike."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from core.errors import NoText, Unprocessable
from documents.comparing.changes import Change, Comparison, Text
from documents.comparing.layout import CELL, Syntax
from documents.comparing.words import Words
from documents.filetypes import extension
from documents.models import Document, StoredFile, TextSource, TextStatus
from documents.readers.remarks import LOST_CONTENT, OCR_REMARK
from documents.storage.storing import check_content
from documents.text import reading
from documents.text.causes import cause_in_words
from documents.text.gaps import UNREAD_PICTURE
from documents.text.headings import HeadingScanner
from documents.text.refs import ref_to
from documents.text.slices import page_at, read_slice

MAX_CHARS = 1_000_000
MAX_LABEL_CHARS = 200
MAX_PRECEDING_WORDS = 12
# A numbered sentence counts as a heading for want of a title, and a long one is cut short.
SENTENCE_AS_TITLE = re.compile(r"[.。…]$")
PARAGRAPH_END = re.compile(r"[.。][\"”’)）*]{0,4}[ \t\r]*+\n[ \t\r]*+\n")
SYNTAXES = {"md": Syntax.MARKDOWN, "markdown": Syntax.MARKDOWN, "txt": Syntax.PLAIN, "text": Syntax.PLAIN}


class TooLong(Unprocessable):
    def __init__(self, file: StoredFile) -> None:
        message = _("“%(name)s” is too long to compare. The limit is %(limit)s characters.")
        super().__init__(message % {"name": file.name, "limit": f"{MAX_CHARS:,}"})


def check_length(file: StoredFile) -> None:
    if file.text_chars > MAX_CHARS:
        raise TooLong(file)


def with_content(file: StoredFile) -> tuple[StoredFile, Text]:
    check_length(file)
    is_converted = file.text_source == TextSource.CONVERTED
    syntax = Syntax.CONVERTED if is_converted else SYNTAXES.get(extension(file.name), Syntax.LITERAL)
    return file, Text(read_slice(file, 0, MAX_CHARS), syntax, file.text_pages)


def text_of(document: Document, give_up: Callable[[], bool]) -> tuple[StoredFile, Text]:
    """Return the row too, since it changes if the text has to be read first."""
    try:
        if not document.trashed_at:
            return reading.from_text(document, with_content, give_up)
        # A trashed file is never converted or repaired.
        check_content(document)
        if document.text_status == TextStatus.READY:
            with suppress(FileNotFoundError):
                return with_content(document)
        raise NoText(cause_in_words(document.text_cause) or _("Its text will be read once it is restored."))
    except NoText as cause:
        raise NoText(f"{document.name}: {cause}") from None


@dataclass(frozen=True)
class Side:
    file: StoredFile
    words: Words
    # These are the running headers and footers that the other side lacks.
    margins: list[str]

    def excerpt(self, extent: range, changed: list[range]) -> dict[str, Any]:
        """Return a stretch of the stored text, with the start and end of each changed part within it."""
        span = self.words.span(extent)
        spans = [self.words.span(words) for words in changed]
        marks = [[each.start - span.start, each.stop - span.start] for each in spans if each]
        return {
            "ref": ref_to(self.file, span.start, len(span)),
            "page": page_at(self.file, span.start),
            "offset": span.start,
            "text": self.words.text[span.start : span.stop],
            "changed": marks,
        }

    def words_before(self, extent: range) -> str:
        """Return what a passage follows, which says where it stands."""
        span = self.words.span(range(max(0, extent.start - MAX_PRECEDING_WORDS), extent.start))
        return " ".join(self.words.shown(span.start, span.stop).replace(CELL, " ").split())[-MAX_LABEL_CHARS:]

    @cached_property
    def headings(self) -> list[tuple[int, str]]:
        text, labels = self.words.text, [(0, "")]
        found = list(HeadingScanner(self.file).scan(text, 0))
        for heading, stop in zip(found, [*(each.offset for each in found[1:]), len(text)], strict=False):
            outer, title = (each[:MAX_LABEL_CHARS] for each in ("", "", *heading.trail)[-2:])
            labels.append((heading.offset, title))
            # A sentence says nothing of the paragraphs and tables that follow it.
            is_sentence = SENTENCE_AS_TITLE.search(title) and not text.startswith(("#", "**"), heading.offset)
            if is_sentence and (end := PARAGRAPH_END.search(text, heading.offset + len(title) // 2, stop)):
                labels.append((end.end(), outer))
        return labels

    def section_at(self, words: range) -> str:
        offset = self.words.span(words).start
        return self.headings[bisect_right(self.headings, offset, key=lambda heading: heading[0]) - 1][1]

    def caveats(self) -> Iterator[str]:
        text, name = self.words.text, {"name": self.file.name}
        if OCR_REMARK in text:
            yield _("“%(name)s” was read by OCR, so a change may be a misread character.") % name
        if LOST_CONTENT.search(text):
            yield _("Parts of “%(name)s” have not been read, and were not compared.") % name
        if UNREAD_PICTURE.search(text):
            yield _("The pictures in “%(name)s” were not compared.") % name


class Compared:
    def __init__(self, old: Document, new: Document, give_up: Callable[[], bool] = lambda: False) -> None:
        check_length(old)
        check_length(new)
        (old_file, old_text), (new_file, new_text) = text_of(old, give_up), text_of(new, give_up)
        self.comparison = comparison = Comparison(old_text, new_text)
        self.old = Side(old_file, comparison.old, comparison.old_margins)
        self.new = Side(new_file, comparison.new, comparison.new_margins)

    def caveats(self) -> list[str]:
        return list(dict.fromkeys([*self.old.caveats(), *self.new.caveats()]))

    def section_of(self, change: Change) -> str:
        # In its new place, a clause is out of sequence, and would be named after the one before it.
        if change.is_move:
            return self.old.section_at(change.extent.old)
        first = change.differences[0]
        return self.new.section_at(first.new) if first.new else self.old.section_at(first.old)

    def described(self, change: Change) -> dict[str, Any]:
        old = self.old.excerpt(change.extent.old, [each.old for each in change.differences])
        new = self.new.excerpt(change.extent.new, [each.new for each in change.differences])
        if change.is_move:
            old["follows"] = self.old.words_before(change.extent.old)
            new["follows"] = self.new.words_before(change.extent.new)
        return {"section": self.section_of(change), "moved": change.is_move, "old": old, "new": new}
