import io
from datetime import datetime

import openpyxl
import pytest
from bs4 import BeautifulSoup

from conversations.models import ThreadFile
from conversations.pages.sources import preview_url
from conversations.writing.formats import make
from documents.models import Document
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.talking import use_tool

TABLE = "| a |\n|---|\n| 1 |\n\n"


def opened(text):
    return openpyxl.load_workbook(io.BytesIO(make("a.xlsx", text).data))


def column(*cells):
    return opened("| a |\n|---|\n" + "".join(f"| {cell} |\n" for cell in cells)).active["A"][1:]


@pytest.mark.parametrize(
    ("text", "value", "shown"),
    [
        ("42", 42, "General"),
        ("**−1.50**", -1.5, "0.00"),
        ("1,234,567", 1234567, "#,##0"),
        ("12.5%", 0.125, "0.0%"),
        ("$1,200.00", 1200, '"$"#,##0.00'),
        ("+3", 3, "+0;-0"),
        ("123456789012345", 123456789012345, "0"),
        ("2026-03-01", datetime(2026, 3, 1), "yyyy-mm-dd"),  # noqa: DTZ001
        ("3,000元", 3000, '#,##0"元"'),
        ("18.8％", 0.188, "0.0%"),
        ("2026年3月1日", datetime(2026, 3, 1), 'yyyy"年"m"月"d"日"'),  # noqa: DTZ001
        ("2026/3/3 09:30", datetime(2026, 3, 3, 9, 30), r"yyyy\/m\/d hh:mm"),  # noqa: DTZ001
    ],
)
def test_numbers_and_dates_are_such_and_look_as_written(text, value, shown):
    [cell] = column(text)
    assert (cell.value, cell.number_format) == (value, shown)


def test_everything_else_is_text():
    texts = ["00123", "=1+1", "{=A1}", "@A1", "-A1", "+4917012345", "4111111111111111", "1e5", "1.2.3", "2026-02-30"]
    texts += ["nan", "<r>a & b</r>"]
    assert [(cell.value, cell.data_type) for cell in column(*texts, "`7`")] == [(text, "s") for text in [*texts, "7"]]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Clause", ["9", "9.10"]), ("条款", ["9.10"]), ("Where", ["9.10", "9.1"]), ("Where", ["9.10", "7.2(a)"])],
)
def test_the_numbers_of_clauses_stay_text(header, cells):
    sheet = opened(f"| {header} |\n|-|\n" + "".join(f"| {cell} |\n" for cell in cells)).active
    assert [cell.value for cell in sheet["A"][1:]] == cells


def test_amounts_are_not_taken_for_clauses_in_silence(write):
    assert [cell.value for cell in column("9.10", "9.25", "9.5")] == [9.1, 9.25, 9.5]
    assert write("a.xlsx", "| Price |\n|-|\n| 9.1 |\n| 9.10 |")["warning"].startswith("Price stayed text")


def test_the_agent_is_told_of_figures_that_stay_text_among_numbers_or_dates(write):
    rows = ["| 5 | 2026-03-01 | 5 days |", "| 3万元 | 03/04/2026 | 9 days |", "| n/a | `2026` | |"]
    warning = write("a.xlsx", "\n".join(["# S\n| a | b | c |\n|-|-|-|", *rows]))["warning"]
    assert warning.startswith("S!A3, S!B3 stayed text")


@pytest.mark.parametrize(
    ("columns", "orientation", "scale"), [(1, "portrait", None), (6, "landscape", None), (12, "landscape", 70)]
)
def test_a_wide_sheet_prints_in_landscape_and_never_tiny(columns, orientation, scale):
    sheet = opened("| a " * columns + "|\n" + "|-" * columns + "|\n" + f"| {'word ' * 20}" * columns + "|").active
    assert (sheet.page_setup.orientation, sheet.page_setup.scale) == (orientation, scale)
    assert scale or sum(each.width * (1 + each.max - each.min) for each in sheet.column_dimensions.values()) < 215


def test_a_power_does_not_run_into_its_base():
    assert [cell.value for cell in column("10<sup>3</sup>")] == ["10³"]


def test_a_decimal_comma_is_told_by_its_column():
    assert [cell.value for cell in column("1.234", "2,5")] == [1234, 2.5]
    assert [cell.value for cell in column("1.234", "2.5")] == [1.234, 2.5]


def test_a_link_keeps_its_words():
    [cell] = column("[=site](https://example.com/a)")
    assert (cell.value, cell.data_type, cell.hyperlink.target) == ("=site", "s", "https://example.com/a")


def test_each_table_is_a_sheet_named_after_its_heading():
    titles = ["", "# Q1/Q2: [sales]\n", "", "**销售**\n\n", "# History\n", f"# '{'x' * 40}\n"]
    assert opened("".join(title + TABLE for title in titles)).sheetnames == [
        "Sheet1",
        "Q1 Q2 sales",
        "Q1 Q2 sales (2)",
        "销售",
        "History (2)",
        "x" * 31,
    ]


def test_the_agent_is_told_of_text_that_was_left_out(write):
    assert "left out" in write("a.xlsx", f"Some words.\n\n{TABLE}")["warning"]
    assert "warning" not in write("b.xlsx", f"# Title\n\n{TABLE}")


def test_a_point_before_three_digits_means_thousands_of_euros_and_is_otherwise_queried(write):
    assert [cell.value for cell in column("1.200 €", "950 €")] == [1200, 950]
    assert [cell.value for cell in column("1.799 €", "0.5 €")] == [1.799, 0.5]
    table = "| Stock | Rate | Sum |\n|-|-|-|\n| 1.200 | 0.125 | 1,200 |"
    assert write("a.xlsx", table)["warning"].startswith("In Stock, a number such as 1.200")


def test_the_agent_is_told_which_formulas_stayed_text(write):
    table = "# Costs\n| a | b |\n|-|-|\n| `=A1` | = |\n| -5 | **=SUM(B2:B2)** |"
    assert "so Costs!B3 stayed text" in write("a.xlsx", table)["warning"]


@pytest.mark.parametrize(("last", "filtered"), [("**Total**", "A1:B3"), ("合计", "A1:B3"), ("Total SA", "A1:B4")])
def test_the_filter_leaves_a_closing_total_in_its_place(last, filtered):
    assert opened(f"| a | b |\n|-|-|\n| x | 1 |\n| y | 2 |\n| {last} | 3 |").active.auto_filter.ref == filtered


def test_a_written_workbook_previews_as_written_in_the_chat_and_on_the_shelf(api, pages, model, project):
    thread = api.new_thread(project)
    table = "# Q1\n| Item | Rent |\n|-|-|\n| \\*a\\* \\| <b> | $1,200.50 |\n| b | $300.25 |\n| **Total** | $1,500.75 |"
    table += "\n\n# 二\n| 日期 | 金额 |\n|-|-|\n| 2026年3月1日 | 3,000元 |"
    use_tool(api, model, thread, "write_output_file", name="a.xlsx", content=table)
    file = ThreadFile.objects.get()
    ok(
        api.post(
            f"/api/projects/{project}/documents/from-thread",
            json={"thread_id": thread, "kind": "output", "name": "a.xlsx"},
        ),
        201,
    )
    run_tasks()

    for url in (preview_url(file), preview_url(Document.objects.get())):
        cells = [cell.text for cell in BeautifulSoup(pages.get(url).text, "lxml").select(".grid td")]
        assert cells == ["*a* | <b>", "$1,200.50", "b", "$300.25", "Total", "$1,500.75", "2026-03-01", "3,000元"]
        assert 'id="sql"' in pages.get(f"{url}?view=table").text


def test_the_agent_is_told_of_a_picture_that_was_left_out(write):
    assert "picture" in write("a.docx", "![Sales](/mnt/user-data/outputs/Sales.svg)")["warning"]
