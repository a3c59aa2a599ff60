"""A file's headings, each with the place and the length of its section."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from documents.models import StoredFile
from documents.text.headings import HeadingScanner
from documents.text.slices import page_at, stretches_of

DEFAULT_LIMIT, MAX_LIMIT = 200, 1000
MAX_HEADINGS = 50_000


def headings_of(file: StoredFile) -> Iterator[dict[str, Any]]:
    scanner = HeadingScanner(file)
    for start, text in stretches_of(file):
        for heading in scanner.scan(text, start):
            if heading.is_start:
                place = {"page": page_at(file, heading.offset), "offset": heading.offset}
                yield {"title": heading.trail[-1], "level": len(heading.trail), **place}


def sections_of(file: StoredFile) -> list[dict[str, Any]]:
    """A section runs to the next heading of its level or a higher one."""
    sections = list(islice(headings_of(file), MAX_HEADINGS))
    unfinished: list[dict[str, Any]] = []
    for section in sections:
        for ended in unfinished[section["level"] - 1 :]:
            ended["chars"] = section["offset"] - ended["offset"]
        section["chars"] = file.text_chars - section["offset"]
        unfinished[section["level"] - 1 :] = [section]
    return sections


def outline_of(file: StoredFile, *, contains: str, offset: int, limit: int) -> dict[str, Any]:
    sections = [section for section in sections_of(file) if contains.casefold() in section["title"].casefold()]
    return {
        **({"path": file.path} if file.path != file.name else {}),
        "name": file.name,
        "total_pages": len(file.text_pages) or None,
        "total_chars": file.text_chars,
        "total": len(sections),
        "headings": sections[offset : offset + limit],
    }
