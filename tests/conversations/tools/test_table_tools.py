import html
import io
import re
import signal

import openpyxl
import pytest
from bs4 import BeautifulSoup

from agent.tokens import estimate
from conversations.models import Event
from documents.models import Document
from documents.tables.pool import pool
from tests.background import run_tasks
from tests.client import eventually
from tests.conversations.talking import tool_names, use_tool
from tests.documents.tables.asking import ENDLESS, SALES, refusal
from tests.scripted_model import calls, citing

BY_REGION = "SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 1"


@pytest.fixture
def chat(api, project):
    return api.new_thread(project)


@pytest.fixture
def sales(api, project):
    return api.upload(project, "sales.csv", SALES + "Total,5.30\n")


def test_the_tools_come_with_the_first_table_and_two_calls_give_the_answer(api, model, project, chat):
    api.ask(chat)
    assert "query_tables" not in tool_names(model.requests[-1])
    api.upload(project, "sales.csv", SALES + "Total,5.30\n")

    table, *auxiliary = use_tool(api, model, chat, "describe_tables")["tables"]
    assert all(each["auxiliary"] and "sample" not in each for each in auxiliary)
    assert (table["table"], table["types"], table["sample"][0]) == (
        "sales",
        ["VARCHAR", "DECIMAL(18,2)"],
        ["West", 0.1],
    )
    result = use_tool(api, model, chat, "query_tables", sql=BY_REGION)
    assert result["rows"] == [["East", 5], ["West", 0.3]]
    assert "not counted twice" in result["notes"][0]
    assert "Nearest tables" in use_tool(api, model, chat, "query_tables", sql="FROM sale")["error"]


def test_the_index_names_a_files_tables_and_their_columns_as_far_as_there_is_room(
    api, model, project, chat, sales, configure
):
    api.upload(
        project,
        "wide.csv",
        ",".join(f"A rather long header {letter}" for letter in "abcdefghijklmno") + "\n" + "1," * 14 + "1\n",
    )
    run_tasks()
    configure(projects={"shelf_index_max_bytes": 512})
    api.ask(chat)
    index = model.requests[-1]["messages"][-2]["content"]
    assert ('[tables: sales("Region", "Amount")]' in index, "[tables: wide]" in index) == (True, True)


def test_a_result_has_only_the_notes_on_the_columns_that_it_read(api, model, project, chat):
    api.upload(project, "staff.csv", "Name,Pay,Share\nAnn,$10.50,5%\nBo,$7.25,10%\n")

    def noted(sql):
        notes = " ".join(use_tool(api, model, chat, "query_tables", sql=sql).get("notes", []))
        return [column for column in ("Pay", "Share") if f"“{column}”" in notes]

    assert noted("SELECT count(*) FROM staff") == []
    assert noted("SELECT name FROM staff WHERE share > 0") == ["Share"]
    assert noted("FROM staff") == ["Pay", "Share"]


def test_a_guessed_encoding_is_among_the_notes(api, model, project, chat):
    api.upload(project, "towns.csv", "Town,People\nMünchen,5\nKöln,3\nDüsseldorf,2\n".encode("cp1252"))
    assert "encoding was guessed" in use_tool(api, model, chat, "query_tables", sql="FROM towns")["notes"][-1]


def test_describing_what_nothing_matches_says_so(api, model, chat, sales):
    described = use_tool(api, model, chat, "describe_tables", contains="salaries")
    assert described["tables"] == []
    assert described["note"] == "No table, file or column has that in its name. The nearest tables are sales."


def test_stop_ends_a_running_query(api, model, chat, sales):
    run_tasks()
    children = set(pool.free)
    model.will(calls("query_tables", sql=ENDLESS))
    run = api.start(chat)
    [busy] = eventually(lambda: children - set(pool.free))
    process = eventually(lambda: busy.process)
    assert api.post(f"/api/threads/{chat}/runs/{run}/cancel").is_success
    eventually(lambda: busy in pool.free)
    assert process.returncode == -signal.SIGKILL  # The limit on processor time would have sent SIGPROF.
    api.join(chat, run)
    assert use_tool(api, model, chat, "query_tables", sql="SELECT count(*) FROM sales")["rows"] == [[3]]


def test_a_failed_build_is_tried_again_when_its_file_is_asked_for(api, model, chat, sales):
    Document.objects.update(table_state="built", table_cause="crashed")
    described = use_tool(api, model, chat, "describe_tables")
    assert (described["tables"], "again" in described["note"]) == ([], True)
    assert "stopped unexpectedly" in use_tool(api, model, chat, "query_tables", sql="FROM sales")["error"]
    assert use_tool(api, model, chat, "describe_tables", contains="sales.csv")["tables"][0]["table"] == "sales"


def test_reading_a_table_as_text_points_to_it(api, model, chat, sales):
    read = use_tool(api, model, chat, "read_project_document", document_id=sales)
    assert (read["tables"], "query_tables" in read["hint"]) == (["sales"], True)


def test_an_attached_table_joins_the_shelfs_in_its_chat_alone(api, model, project, chat, sales):
    api.add_file(chat, "staff.csv", "Region,Person\nWest,Ann\n")
    joined = "SELECT person, sum(amount) FROM sales JOIN staff USING (region) GROUP BY 1"
    assert use_tool(api, model, chat, "query_tables", sql=joined)["rows"] == [["Ann", 0.3]]
    assert "no table" in use_tool(api, model, api.new_thread(project), "query_tables", sql=joined)["error"]
    assert "no table" in refusal(api, project, joined)


def test_a_long_result_is_cut_to_the_context_and_says_so(api, model, chat, sales, configure):
    configure(model={"context_tokens": 8192})
    result = use_tool(api, model, chat, "query_tables", sql="SELECT range, 'some words' FROM range(900)")
    assert result["truncated"]
    assert f"first {len(result['rows'])} rows" in result["notes"][0]
    assert estimate(model.requests[-1]) < 8192


def test_a_query_is_a_source_with_a_grid_and_a_download_for_as_long_as_its_file_is_there(
    api, pages, model, project, chat, sales
):
    model.will(calls("query_tables", sql=BY_REGION), citing("The West sold 0.30 [{0}]."))
    api.ask(chat)
    api.cookies["sessionid"] = pages.session.session_key
    page = pages.get(f"/workspace/chats/{chat}").text
    assert "Queried sales.csv" in page
    source = html.unescape(re.search(r'class="citation" data-preview href="([^"]*)"', page)[1])
    step = f"/workspace/chats/{chat}/steps/{Event.objects.get(event_type=Event.Type.TOOL).seq}"
    for url in (source, step):
        assert all(part in pages.get(url).text for part in (BY_REGION, '<td class="number">0.3'))
    assert api.get(step, params={"download": "csv"}).text.splitlines()[1:] == ["East,5.00", "West,0.30"]

    api.trash(project, sales)
    api.upload(project, "sales.csv", "Region,Amount\nWest,9\n")
    assert api.get(step, params={"download": "csv"}).status_code == 409


def test_a_chart_is_a_file_of_the_chat_that_shows_in_the_answer_also_after_an_import(
    api, pages, model, project, chat, sales
):
    assert (
        "holds 'West'"
        in use_tool(api, model, chat, "draw_chart", sql="SELECT amount, region FROM sales", kind="bar", title="x")[
            "error"
        ]
    )
    drawn = use_tool(api, model, chat, "draw_chart", sql=BY_REGION, kind="bar", title="Sales by region")
    assert ">West</text>" in api.get(f"/api/threads/{chat}/artifacts{drawn['path']}").text

    exported = api.get(f"/api/projects/{project}/export").content
    copy = api.post("/api/projects/import", files={"file": ("p.zip", exported)}).json()["id"]
    [imported] = api.get(f"/api/projects/{copy}/threads").json()
    for thread in (chat, imported["thread_id"]):
        page = pages.get(f"/workspace/chats/{thread}").text
        assert f'<img class="chart" src="/api/threads/{thread}/artifacts{drawn["path"]}" alt="Sales by region">' in page
        assert "No longer available" not in page


def test_a_citation_names_every_sheet_and_file_that_its_query_read(api, pages, model, project, chat):
    book = openpyxl.Workbook()
    for name in ("Unread", "Orders", "Returns"):
        sheet = book.create_sheet(name)
        for row in (["Region", "Amount"], ["West", 5], ["East", 7]):
            sheet.append(row)
    book.save(saved := io.BytesIO())
    api.upload(project, "shop.xlsx", saved.getvalue())
    api.add_file(chat, "staff.csv", "Region,Person\nWest,Ann\n")
    sql = "SELECT person FROM shop_orders JOIN shop_returns USING (region) JOIN staff USING (region)"
    model.will(calls("query_tables", sql=sql), citing("It is Ann [{0}]."))
    api.ask(chat)

    page = BeautifulSoup(pages.get(f"/workspace/chats/{chat}").text, "lxml")
    chips = page.select("a.citation")
    assert [chip["title"] for chip in chips] == ["shop.xlsx, Orders, Returns", "staff.csv, query"]
    assert [tag.text for tag in page.select(".sources .tag")] == ["Orders", "Returns", "query"]
    assert "Also read" not in page.text
    assert page.find(attrs={"data-copy": "It is Ann (shop.xlsx, Orders, Returns; staff.csv, query)."})
    workbook, staff = (BeautifulSoup(pages.get(chip["href"]).text, "lxml") for chip in chips)
    assert workbook.select_one('.sheet [aria-current="true"]').text == "Orders"
    assert staff.select_one(".grid td").text == "Ann"
