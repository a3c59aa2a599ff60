"""Tables in a form that Markdown can hold."""

from bs4 import BeautifulSoup, Comment, Tag

WIDEST_SPAN = 100


def straighten(soup: BeautifulSoup) -> None:
    for table in soup.find_all("table"):
        if table.find("table") or table.get("role") == "presentation" or len(table.find_all(["td", "th"], limit=2)) < 2:
            make_blocks(table)
            continue
        fill_row_spans(soup, table)
        for string in table.find_all(string=lambda text: "|" in text):
            if not isinstance(string, Comment):
                string.replace_with(string.replace("|", r"\|"))


def make_blocks(table: Tag) -> None:
    """A table that lays out a page would otherwise put the whole page on one line."""
    waiting = [table]
    while waiting:
        part = waiting.pop()
        if part is table or part.name in {"thead", "tbody", "tfoot", "tr", "td", "th"}:
            part.name = "div"
        waiting += [child for child in part.children if isinstance(child, Tag) and child.name != "table"]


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
