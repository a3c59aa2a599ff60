"""Rewrites tables into a form that Markdown can hold."""

import re
from collections import Counter

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

WIDEST_SPAN = 100
ROW_GROUPS = {"thead", "tbody", "tfoot"}


def normalise(soup: BeautifulSoup) -> None:
    for table in soup.find_all("table"):
        if table.name != "table":
            continue  # It was flattened into a cell of the table around it.
        flatten_inner_tables(table)
        if is_layout_table(table):
            make_blocks(table)
            continue
        repair_rows(soup, table)
        fill_row_spans(soup, table)
        for string in table.find_all(string=re.compile(r"\|")):
            if type(string) is NavigableString:
                string.replace_with(string.replace("|", r"\|"))
        for line_break in table.find_all("br"):
            if has_text(line_break.previous_sibling) and has_text(line_break.next_sibling):
                line_break.string, line_break.name = "<br>", "span"


def flatten_inner_tables(table: Tag) -> None:
    """In a grid of data, a table of one row only arranges a cell's content, such as a flag beside a name."""
    inner = table.find_all("table")
    if not inner or any(len(each.find_all("tr", limit=2)) > 1 for each in inner):
        return
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    widths = Counter(len(row.find_all(["td", "th"], recursive=False)) for row in rows)
    if any(width > 1 and count > 2 and 2 * count > len(rows) for width, count in widths.items()):
        for each in inner:
            for part in [each, *each.find_all(["tr", "td", "th", *ROW_GROUPS])]:
                part.name = "div"


def repair_rows(soup: BeautifulSoup, table: Tag) -> None:
    """A row without cells, or one that is wrapped in a form, would end the table in Markdown."""
    for row in table.find_all("tr"):
        while row.parent and row.parent.name not in {"table", "tr", "td", "th", *ROW_GROUPS}:
            row.parent.unwrap()
        if not row.find(["td", "th"]):
            row.append(soup.new_tag("td"))


def has_text(element: PageElement | None) -> bool:
    return element is not None and next(iter(element.stripped_strings), None) is not None


def is_layout_table(table: Tag) -> bool:
    is_one_cell = len(table.find_all(["td", "th"], limit=2)) < 2
    return bool(table.find("table")) or table.get("role") == "presentation" or is_one_cell or not has_text(table)


def make_blocks(table: Tag) -> None:
    """A table that lays out a page would otherwise put the whole page on one line."""
    waiting = [table]
    while waiting:
        part = waiting.pop()
        if part.name == "tr" and is_one_line(part):
            cells = part.find_all(["td", "th"])
            for cell in list(filter(has_text, cells))[1:]:
                cell.insert(0, " | ")
            for cell in cells:
                cell.name = "span"
        if part is table or part.name in {"thead", "tbody", "tfoot", "tr", "td", "th"}:
            part.name = "div"
        waiting += [child for child in part.children if isinstance(child, Tag) and child.name != "table"]


def is_one_line(row: Tag) -> bool:
    """The cells of such a row belong together, like an item and its price on a receipt."""
    return row.find(["table", "p", "div", "ul", "ol", "h1", "h2", "h3"]) is None


def fill_row_spans(soup: BeautifulSoup, table: Tag) -> None:
    """Put an empty cell under each cell that spans rows, so that its neighbours keep their columns."""
    covered_until: dict[int, int] = {}
    for number, row in enumerate(table.find_all("tr")):
        column = 0
        for cell in row.find_all(["td", "th"]):
            while covered_until.get(column, 0) > number:
                cell.insert_before(soup.new_tag(cell.name))
                column += 1
            for _ in range(min(span(cell, "colspan"), WIDEST_SPAN)):
                covered_until[column] = number + span(cell, "rowspan")
                column += 1


def span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, "")).strip()
    return max(int(value), 1) if value.isdecimal() else 1
