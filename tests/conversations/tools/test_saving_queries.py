import io
from datetime import date

import openpyxl
import pytest
from bs4 import BeautifulSoup

from tests.conversations.talking import tool_names, use_tool
from tests.conversations.writing.opening import OUTPUTS, stored, written
from tests.scripted_model import calls, says


@pytest.fixture
def chat(api, project):
    api.upload(project, "sales.csv", "Code,Day,Amount,Note\n007,2026-03-01,1.50,=1+1\n008,2026-03-02,2.25,华北\n")
    return api.new_thread(project)


@pytest.fixture
def save(api, model, chat):
    return lambda name, sql="FROM sales": use_tool(api, model, chat, "save_query", sql=sql, name=name)


def test_the_file_has_every_row_with_its_types_and_the_model_only_the_first(api, model, chat, save):
    result = save("all.xlsx", "SELECT code, day, amount FROM sales, range(1500) ORDER BY 1")
    assert "save_query" in tool_names(model.requests[-1])
    assert (result["row_count"], len(result["rows"]), result["tables"][0]["name"]) == (3000, 5, "sales.csv")
    sheet = openpyxl.load_workbook(io.BytesIO(stored(api, chat, "all.xlsx"))).active
    code, day, amount = sheet[2]
    assert (code.value, day.value.date(), amount.value, amount.number_format) == ("007", date(2026, 3, 1), 1.5, "0.00")
    assert (sheet.max_row, sheet.auto_filter.ref) == (3001, "A1:C3001")


def test_the_agent_is_told_of_formulas_that_stay_text_and_of_an_empty_result(api, chat, save):
    assert "1 cell(s) start with =" in save("a.xlsx")["warning"]
    assert "1 cell(s) start like a formula" in save("a.CSV")["warning"]
    assert stored(api, chat, "a.CSV").decode("utf-8-sig").splitlines()[1:] == [
        "007,2026-03-01,1.50,'=1+1",
        "008,2026-03-02,2.25,华北",
    ]
    assert "no rows" in save("b.xlsx", "FROM sales WHERE amount > 9")["warning"]


def test_what_cannot_be_saved_writes_nothing(api, chat, save, configure):
    assert ".xlsx or .csv" in save("a.pdf")["error"]
    assert "Nearest tables" in save("a.csv", "FROM sale")["error"]
    configure(uploads={"max_file_size": 2000})
    assert "Too large" in save("a.csv", "FROM range(5000)")["error"]
    assert written(api, chat) == []


def test_a_link_leads_to_the_new_file_when_the_name_was_taken_also_after_an_import(
    api, pages, model, project, chat, save
):
    save("a.csv")
    model.will(calls("save_query", sql="SELECT code FROM sales", name="a.csv"), says(f"[Here]({OUTPUTS}/a.csv)"))
    api.ask(chat)
    exported = api.get(f"/api/projects/{project}/export").content
    copy = api.post("/api/projects/import", files={"file": ("p.zip", exported)}).json()["id"]
    [imported] = api.get(f"/api/projects/{copy}/threads").json()
    for thread in (chat, imported["thread_id"]):
        page = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml")
        assert "Saved a result as a_1.csv" in page.text
        assert page.find("a", string="Here")["href"].endswith("/a_1.csv?download=true")


def test_long_text_wraps_in_a_row_that_has_room_for_it_and_the_sheet_fits_a_page(api, chat, save):
    save("a.xlsx", "SELECT code, repeat('word ', 60) AS quote, repeat('条款', 60) AS clause FROM sales")
    sheet = openpyxl.load_workbook(io.BytesIO(stored(api, chat, "a.xlsx"))).active
    assert sheet["B2"].alignment.wrap_text
    assert sheet.row_dimensions[2].height >= 15 * 300 / sheet.column_dimensions["B"].width
    assert (sheet.page_setup.orientation, sheet.sheet_properties.pageSetUpPr.fitToPage) == ("landscape", True)
