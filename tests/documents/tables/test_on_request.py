"""The tables inside a document are built only when someone asks for them."""

import pytest

from documents.models import Document
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.documents.tables.asking import rows


def built():
    return sorted(Document.objects.filter(table_state="built").values_list("name", flat=True))


@pytest.fixture
def reports(api, project):
    table = "<table><tr><th>Town</th><th>Staff</th></tr>"
    table += "<tr><td>{}</td><td>3</td></tr><tr><td>Ulm</td><td>4</td></tr></table>"
    names = ("north", "south", "east", "west", "centre")
    ids = {
        name: api.upload(project, f"{name}.html", f"<html><body>{table.format(name)}</body></html>") for name in names
    }
    run_tasks()
    return ids


def test_the_agent_learns_of_them_and_builds_only_those_that_it_names(api, model, project, reports):
    chat = api.new_thread(project)
    described = use_tool(api, model, chat, "describe_tables")
    assert ("north.html" in described["note"], "[has tables]" in str(model.requests[-1]), built()) == (True, True, [])
    assert use_tool(api, model, chat, "describe_tables", contains="North.html")["tables"][0]["table"] == "north"
    assert built() == ["north.html"]


def test_a_query_a_listing_and_the_table_tab_each_ask_for_them(api, pages, project, reports):
    assert rows(api, project, "SELECT sum(east.staff + west.staff) FROM east JOIN west USING (town)") == [[8]]
    listed = ok(api.get(f"/api/projects/{project}/tables", params={"document_id": reports["south"]}))["tables"]
    assert {table["name"] for table in listed} == {"south.html"}
    preview = f"/workspace/projects/{project}/documents/{reports['north']}"
    assert "SELECT * FROM north" not in pages.get(preview).text
    assert built() == ["east.html", "south.html", "west.html"]
    assert "SELECT * FROM north" in pages.get(preview, {"view": "table"}).text
