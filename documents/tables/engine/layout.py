"""The widths, heights and printed pages of a sheet that we write. Widths are in digits, as Excel counts them."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import Any
from unicodedata import east_asian_width

# A column's width follows the font, and more systems have a match for Arial than for Calibri.
FONT = {"default_format_properties": {"font_name": "Arial", "font_size": 10}}
NARROWEST, WIDEST, WIDEST_FOR_LONG_TEXT = 10, 60, 100
# Excel shows ### for a number or a date that does not fit, and this has room for any.
NARROWEST_WRAPPED = 25
WRAPPED_ON_SEVERAL_PAGES = 40
# This leaves room for the filter's button, and for longer numbers in later rows.
PADDING = 4
LINE_POINTS, MAX_ROW_POINTS = 15, 409
# Excel's highest row has a few lines more, which the ends of wrapped lines take.
LINES_OF_A_CELL = 20
A4, MARGIN_INCHES = 9, 0.4
PORTRAIT, LANDSCAPE = 98, 143
SMALLEST_PERCENT = 70
WIDEST_PAGE = LANDSCAPE * 100 // SMALLEST_PERCENT


def width_of(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(east_asian_width(letter) in "WF" for letter in line)


def widest(texts: Iterable[str]) -> int:
    return max((width_of(line) for text in texts for line in text.split("\n")), default=0)


def widths_of(columns: Sequence[Sequence[str]]) -> list[int]:
    """Each column starts with its header. Text wraps more narrowly if the sheet then fits across a page."""
    bodies = [widest(column[1:]) + PADDING for column in columns]

    def within(limit: int, headers: Iterable[int]) -> list[int]:
        return [
            max(NARROWEST, min(max(header + PADDING, body), limit), min(body // LINES_OF_A_CELL, WIDEST_FOR_LONG_TEXT))
            for header, body in zip(headers, bodies, strict=True)
        ]

    if sum(roomy := within(WIDEST, (widest(column[:1]) for column in columns))) <= LANDSCAPE:
        return roomy
    words = [widest(column[0].split()) for column in columns]
    narrower = (within(limit, words) for limit in range(WIDEST, NARROWEST_WRAPPED - 1, -5))
    return next((each for each in narrower if sum(each) <= WIDEST_PAGE), within(WRAPPED_ON_SEVERAL_PAGES, words))


def lines_in(text: str, width: int) -> int:
    """Words do not fill their lines, so a wrapped text gets some more."""
    widths = map(width_of, text.split("\n"))
    return sum(1 if each <= width - 2 else ceil(each * 1.1 / (width - 2)) for each in widths)


def fit_row(sheet: Any, number: int, cells: Iterable[object], widths: Sequence[int]) -> None:
    """LibreOffice does not make room for wrapped text by itself."""
    button = 0 if number else PADDING - 2
    texts = ((cell, width - button) for cell, width in zip(cells, widths, strict=True) if isinstance(cell, str))
    if (lines := max((lines_in(text, width) for text, width in texts), default=1)) > 1:
        sheet.set_row(number, min(lines * LINE_POINTS, MAX_ROW_POINTS))


def groups_of(headers: Sequence[str]) -> Iterator[range]:
    """A column is followed by those that are named after it, such as its quote or its source."""
    start = 0
    for at, header in enumerate(headers):
        if not (headers[start] and header.startswith(headers[start])) and at:
            yield range(start, at)
            start = at
    yield range(start, len(headers))


def page_breaks(headers: Sequence[str], widths: Sequence[int]) -> Iterator[int]:
    """A value stays on one page with its quote or source, if they fit beside the repeated first column."""
    room, used = WIDEST_PAGE - widths[0], 0
    for group in groups_of(headers):
        own = [at for at in group if at]
        for part in [own] if sum(widths[at] for at in own) <= room else [[at] for at in own]:
            width = sum(widths[at] for at in part)
            if used and used + width > room:
                yield part[0]
                used = 0
            used += width


def set_up_pages(sheet: Any, headers: Sequence[str], widths: Sequence[int]) -> None:
    sheet.set_paper(A4)
    sheet.set_margins(left=MARGIN_INCHES, right=MARGIN_INCHES)
    sheet.set_footer("&C&P / &N")
    sheet.hide_gridlines(0)
    sheet.repeat_rows(0)
    if sum(widths) > PORTRAIT:
        sheet.set_landscape()
    if sum(widths) <= WIDEST_PAGE:
        sheet.fit_to_pages(1, 0)
    else:
        sheet.set_print_scale(SMALLEST_PERCENT)
        sheet.repeat_columns(0)
        sheet.set_v_pagebreaks(list(page_breaks(headers, widths)))
