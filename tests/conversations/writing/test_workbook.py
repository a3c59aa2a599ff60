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
    ],
)
def test_numbers_and_dates_are_such_and_look_as_written(text, value, shown):
    [cell] = column(text)
    assert (cell.value, cell.number_format) == (value, shown)


def test_everything_else_is_text():
    texts = ["00123", "=1+1", "{=A1}", "@A1", "-A1", "+4917012345", "4111111111111111", "1e5", "1.2.3", "2026-02-30"]
    texts += ["nan", "<r>a & b</r>"]
    assert [(cell.value, cell.data_type) for cell in column(*texts, "`7`")] == [(text, "s") for text in [*texts, "7"]]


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
        assert cells == ["*a* | <b>", "$1,200.50", "b", "$300.25", "Total", "$1,500.75"]
        assert 'id="sql"' in pages.get(f"{url}?view=table").text


def test_the_agent_is_told_of_a_picture_that_was_left_out(write):
    assert "picture" in write("a.docx", "![Sales](/mnt/user-data/outputs/Sales.svg)")["warning"]
