from datetime import date

import openpyxl
import pytest

from documents.storage import store
from tests import samples
from tests.background import queued, run_tasks
from tests.client import ok
from tests.documents.stored import keys, row
from tests.documents.tables.asking import SALES, refusal, rows, tables


def workbook():
    book = openpyxl.Workbook()
    orders = book.active
    orders.title = "Orders 2026"
    orders.append(["Orders by region"])
    orders.append([])
    orders.append(["Region", "Zip", "Sales", "Day", "Share"])
    orders.append(["West", 123, 1.234, date(2026, 3, 4), 0.125])
    orders.append([None, 45678, 100.1 - 100, date(2026, 3, 5), "#N/A"])
    orders.append(["Total", None, 1.334])
    orders.merge_cells("A4:A5")
    orders["B4"].number_format = orders["B5"].number_format = "00000"
    orders["C4"].number_format = "0.00"
    book.create_sheet("Empty")
    people = book.create_sheet("People")
    people.sheet_state = "hidden"
    people.append(["Region", "Person"])
    people.append(["West", "Ann"])
    return samples.saved(book)


def test_each_sheet_is_a_table_of_its_stored_values(api, project):
    document = api.upload(project, "Shop (final).xlsx", workbook())
    orders, people = tables(api, project).values()

    assert (orders["table"], orders["document_id"], orders["sheet"]) == (
        "shop_final_orders_2026",
        document,
        "Orders 2026",
    )
    assert (orders["rows"], orders["columns"]) == (2, ["Region", "Zip", "Sales", "Day", "Share"])
    assert orders["sample"] == [
        ["West", "00123", 1.234, "2026-03-04", 0.125],
        ["West", "45678", 0.1, "2026-03-05", None],
    ]
    assert all(word in " ".join(orders["notes"]) for word in ("merged", "error", "above the header", "Total", "Zip"))
    assert "hides" in people["notes"][0]
    joined = "SELECT person, sum(SALES) FROM shop_final_orders_2026 JOIN Shop_Final_People USING (region) GROUP BY 1"
    assert rows(api, project, joined) == [["Ann", 1.334]]


def test_long_codes_stay_apart_and_a_merged_amount_counts_once(api, project):
    book = openpyxl.Workbook()
    for cells in (["Card", "Paid"], [1234567890123456, "$10.00"], [1234567890123457, None]):
        book.active.append(cells)
    book.active.merge_cells("B2:B3")
    api.upload(project, "a.xlsx", samples.saved(book))
    assert rows(api, project, "FROM a_sheet") == [["1234567890123456", 10], ["1234567890123457", None]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sales.csv", SALES.replace("\n", "\r\n").encode("utf-8-sig")),
        ("sales.txt", SALES.replace(",", "\t").replace("\n", "\r\n").encode("utf-16")),
        ("sales.txt", SALES.replace(",", "\t")),
        ("sales.xls", SALES.replace(",", "\t")),
        ("SALES.CSV", SALES.replace("\n", "\r")),
    ],
    ids=["byte order mark", "Unicode text", "tabs", "text called xls", "old Mac"],
)
def test_the_way_a_file_was_saved_changes_no_total(api, project, name, content):
    api.upload(project, name, content)
    assert rows(api, project, "SELECT sum(amount) FROM sales WHERE region = 'West'") == [[0.3]]


def test_prose_and_code_are_no_tables_and_cost_no_task(api, project):
    api.upload(project, "a.txt", "Dear Ann, hello.\nWell, well.\nYours, Bo\n")
    api.upload(project, "b.txt", "if a:\n\tgo()\n\tstop()\n")
    assert not queued()
    api.upload(project, "c.txt", "Plain words.\n".encode("utf-16"))
    assert ok(api.get(f"/api/projects/{project}/tables")) == {"tables": [], "pending": 0, "unread": []}


def test_a_workbook_that_cannot_be_read_says_why(api, project):
    api.upload(project, "broken.xlsx", workbook()[:500])
    assert "damaged" in ok(api.get(f"/api/projects/{project}/tables"))["unread"][0]["cause"]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("2026.csv", "t_2026"),
        ("order.csv", "t_order"),
        ("Übersicht 销售.csv", "übersicht_销售"),
        ("'; --.csv", "t_table"),
    ],
)
def test_a_name_needs_no_quotes_and_any_letter_case_will_do(api, project, name, table):
    api.upload(project, name, "Überweisung,Сумма\na,2\n")
    assert rows(api, project, f"SELECT überweisung, СУММА FROM {table.upper()}") == [["a", 2]]


def test_tables_are_built_in_the_background_hidden_in_the_trash_and_erased_with_their_file(api, project):
    document = api.upload(project, "sales.csv", SALES)
    run_tasks()
    assert sum(key.endswith(".parquet") for key in keys()) == len(row(document).tables) > 0
    assert rows(api, project, "SELECT count(*) FROM sales") == [[3]]

    api.trash(project, document)
    assert "no table" in refusal(api, project, "SELECT count(*) FROM sales")
    ok(api.post(f"/api/trash/documents/{document}/purge"), 204)
    assert not keys()


def test_a_lost_table_is_built_again(api, project):
    api.upload(project, "sales.csv", SALES)
    run_tasks()
    for key in keys():
        if key.endswith(".parquet"):
            store().delete(key)
    assert rows(api, project, "SELECT count(*) FROM sales") == [[3]]


def test_reading_a_file_in_another_encoding_builds_its_table_anew(api, pages, project):
    document = api.upload(project, "towns.csv", "Town,People\nMünchen,5\n")
    assert rows(api, project, "SELECT town FROM towns") == [["München"]]
    pages.post(f"/workspace/projects/{project}/documents/{document}/read-as", {"encoding": "cp1252"})
    assert rows(api, project, "SELECT town FROM towns") == [["MÃ¼nchen"]]
    stored = {key.rpartition("/")[2] for key in keys() if key.endswith(".parquet")}
    assert stored == {table["file"] for table in row(document).tables}
