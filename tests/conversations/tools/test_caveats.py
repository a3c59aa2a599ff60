import io

import openpyxl
import pytest

from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import stored
from tests.reviews.reviewing import CAP, CAPPED, started

COUNT = "SELECT Cap, count(*) FROM review_contracts GROUP BY 1"


@pytest.fixture
def chat(api, project, model):
    api.upload(project, "a.txt", CAPPED)
    started(api, project, [CAP], start=False)
    return api.new_thread(project)


@pytest.mark.parametrize(("title", "words"), [("Caps", ["(empty)", "is incomplete"]), ("上限", ["（空）", "不完整"])])
def test_a_chart_of_an_unfinished_review_says_so_in_the_language_of_its_title(api, model, chat, title, words):
    result = use_tool(api, model, chat, "draw_chart", sql=COUNT, kind="bar", title=title)
    svg = stored(api, chat, result["name"]).decode()
    assert all(word in svg for word in words)
    assert "is incomplete" in result["notes"][0]


def test_the_chart_and_the_agent_are_told_what_is_left_out(api, model, project):
    api.upload(project, "sales.csv", "Shop,Amount\na,1\nb,2\nc,3\nd,4\ne,<500\n")
    chat = api.new_thread(project)
    result = use_tool(api, model, chat, "draw_chart", sql="FROM sales", kind="pie", title="Sales")
    assert result["notes"][0] == "“Amount” has no value for 1 of 5: e"
    assert "do not fit its type were left out (1)" in stored(api, chat, "Sales.svg").decode()


def test_a_workbook_carries_the_notes_on_the_columns_that_it_read(api, model, chat):
    def saved(name, sql):
        use_tool(api, model, chat, "save_query", sql=sql, name=name)
        return openpyxl.load_workbook(io.BytesIO(stored(api, chat, name)))

    book = saved("a.xlsx", COUNT)
    assert book["Notes"]["A2"].value.startswith("Contracts: “Cap” is incomplete.")
    assert (book.active["A1"].value, "Notes" in book.active["A1"].comment.text) == ("Cap", True)
    assert saved("上限.xlsx", COUNT).sheetnames == ["Sheet1", "说明"]
    assert saved("b.xlsx", "SELECT document FROM review_contracts").sheetnames == ["Sheet1"]
    assert "no place for the notes" in use_tool(api, model, chat, "save_query", sql=COUNT, name="a.csv")["warning"]
