"""From a page or a line to an offset in a file's text."""

import re
from itertools import islice

from core.errors import Unprocessable
from documents.models import StoredFile
from documents.text.slices import stretches_of


def span_of_page(file: StoredFile, page: int) -> range:
    starts = file.text_pages
    if not starts:
        raise Unprocessable("This file has no pages. Give a line or an offset instead.")
    if not 1 <= page <= len(starts):
        raise Unprocessable(f"There is no page {page}. This file has pages 1 to {len(starts)}.")
    return range(starts[page - 1], starts[page] if page < len(starts) else file.text_chars)


def start_of_line(file: StoredFile, line: int) -> int:
    first_line = 1
    for start, text in stretches_of(file):
        lines_here = text.count("\n") + (not text.endswith("\n"))
        if first_line <= line < first_line + lines_here:
            return start + next(islice(re.finditer("^", text, re.M), line - first_line, None)).start()
        first_line += text.count("\n")
    last_line = first_line - (not file.text_chars or text.endswith("\n"))
    raise Unprocessable(f"There is no line {line}. This file has lines 1 to {last_line}.")
