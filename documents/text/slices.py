"""A file's text is stored as UTF-8 with a table of byte positions, so any slice costs one short ranged read."""

import io
from bisect import bisect_right
from collections.abc import Iterator
from typing import IO

from documents.models import StoredFile
from documents.storage import store

BLOCK_CHARS = 16_384
STRETCH_CHARS = 1_000_000


def measure(file: StoredFile, utf8: IO[bytes]) -> None:
    file.text_chars, file.text_offsets = 0, [0]
    with io.TextIOWrapper(utf8, encoding="utf-8", newline="") as text:
        while block := text.read(BLOCK_CHARS):
            file.text_chars += len(block)
            file.text_offsets.append(file.text_offsets[-1] + len(block.encode()))


def read_slice(file: StoredFile, offset: int, limit: int) -> str:
    end = min(offset + limit, file.text_chars)
    if offset >= end:
        return ""
    first, last = offset // BLOCK_CHARS, (end - 1) // BLOCK_CHARS
    start, stop = file.text_offsets[first], file.text_offsets[last + 1]
    data = b"".join(store().read(file.text_key, start, stop - start))
    if len(data) != stop - start:
        raise FileNotFoundError(f"{file.text_key} is cut short")
    skipped = first * BLOCK_CHARS
    try:
        return data.decode()[offset - skipped : end - skipped]
    except UnicodeDecodeError as error:
        raise FileNotFoundError(f"{file.text_key} is no longer the text that was stored") from error


def stretches_of(file: StoredFile) -> Iterator[tuple[int, str]]:
    """Yield the whole text as (offset, chunk) pairs. A chunk ends at a line break, unless a line is too long."""
    start = 0
    while text := read_slice(file, start, STRETCH_CHARS):
        if start + len(text) < file.text_chars:
            text = text[: text.rfind("\n") + 1] or text
        yield start, text
        start += len(text)


def page_at(file: StoredFile, offset: int) -> int | None:
    return max(bisect_right(file.text_pages, offset), 1) if file.text_pages else None
