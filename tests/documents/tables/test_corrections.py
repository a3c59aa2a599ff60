"""The user corrects how a table is read, and the choice stays with the file."""

import pytest
from django.core.management import call_command

from conversations.models import ThreadFile
from documents.models import Document
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.documents.tables.asking import imported, refusal, rows, tables

TAKINGS = "Shop,Day,Amount\nNorth,03/04/2026,10\nSouth,05/04/2026,25\nTest,06/04/2026,7\n"
CORRECTION = {"rows": [{"row": 4, "data": False}], "columns": {"day": {"type": "date", "order": "day"}}}
SUMMARY = "SELECT sum(amount), max(day) FROM takings"
CORRECTED = [[35, "2026-04-05"]]


@pytest.fixture
def document(api, project):
    return api.upload(project, "takings.csv", TAKINGS)


@pytest.fixture
def read(api, project, document):
    return lambda **body: api.post(f"/api/projects/{project}/documents/{document}/read-tables", json=body)


@pytest.fixture
def correct(read):
    return lambda **change: read(corrections={"takings": change})


def test_corrections_add_up_and_can_be_taken_back(api, project, read, correct):
    ok(correct(rows=CORRECTION["rows"]))
    table = ok(correct(columns=CORRECTION["columns"]))["tables"][0]
    assert (table["rows"], table["types"][1], set(table["correction"])) == (2, "DATE", {"rows", "columns"})
    assert rows(api, project, SUMMARY) == CORRECTED
    assert rows(api, project, "SELECT shop, set_aside_as FROM takings_set_aside") == [["Test", "user"]]

    assert ok(correct(rows=[{"row": 4, "data": None}]))["tables"][0]["rows"] == 3
    table = ok(read(reset=True))["tables"][0]
    assert (table["types"][1], "correction" in table) == ("VARCHAR", False)


def test_the_range_and_the_header_rows_can_be_chosen(correct):
    table = ok(correct(range="$b$2 : $c$3", header_rows=0))["tables"][0]
    assert (table["range"], table["sample"]) == ("B2:C3", [["03/04/2026", 10], ["05/04/2026", 25]])
    assert ok(correct(range=None, header_rows=None))["tables"][0]["columns"] == ["Shop", "Day", "Amount"]


def test_a_correction_that_cannot_hold_is_refused_and_changes_nothing(read, correct):
    for change, cause in [
        ({"range": "C4:A1"}, "top left"),
        ({"range": "everything"}, "top left"),
        ({"range": "X1:Z9"}, "no cells"),
        ({"range": "A70:C80"}, "no cells"),
        ({"rows": [{"row": 99, "data": True}]}, "Row 99"),
        ({"columns": {"Price": {"type": "text"}}}, "no column"),
    ]:
        assert cause in ok(correct(**change), 422)["detail"]
    assert "no table" in ok(read(corrections={"other": {}}), 422)["detail"]
    assert "cannot be corrected" in ok(read(corrections={"takings_cells": {}}), 422)["detail"]
    assert Document.objects.get().table_corrections == {}


def test_a_replacement_keeps_them_while_its_header_is_the_same(api, project, correct):
    ok(correct(**CORRECTION))
    api.upload(project, "takings.csv", TAKINGS.replace("North", "East,01/04/2026,100\nNorth"), replace="true")
    assert rows(api, project, SUMMARY) == [[135, "2026-04-05"]]
    api.upload(project, "takings.csv", TAKINGS.replace("Shop", "Branch"), replace="true")
    assert rows(api, project, "SELECT sum(amount) FROM takings") == [[42]]
    assert "correction" not in tables(api, project)["takings"]


@pytest.mark.parametrize(("chosen", "total"), [("A1:C4", 142), ("A1:C3", 135)])
def test_a_chosen_range_grows_with_a_longer_replacement(api, project, correct, chosen, total):
    ok(correct(range=chosen))
    api.upload(project, "takings.csv", TAKINGS.replace("North", "East,01/04/2026,100\nNorth"), replace="true")
    assert rows(api, project, "SELECT sum(amount) FROM takings") == [[total]]


def test_they_go_through_an_export_and_to_a_chat_and_back(api, model, project, document, correct):
    ok(correct(range="A1:C4", **CORRECTION))
    assert rows(api, imported(api, project), SUMMARY) == CORRECTED

    chat, elsewhere = api.new_thread(), api.new_project()
    assert api.post(f"/api/projects/{project}/documents/{document}/attach-to-thread/{chat}").is_success
    assert use_tool(api, model, chat, "query_tables", sql=SUMMARY)["rows"] == CORRECTED
    saved = {"thread_id": chat, "kind": "upload", "name": "takings.csv"}
    assert api.post(f"/api/projects/{elsewhere}/documents/from-thread", json=saved).is_success
    assert rows(api, elsewhere, SUMMARY) == CORRECTED


def test_a_chats_file_is_corrected_on_its_own_grid(api, pages):
    chat = api.new_thread()
    api.add_file(chat, "takings.csv", TAKINGS.replace(",7", ",n.p."))
    url = f"/workspace/chats/{chat}/files/{ThreadFile.objects.get().pk}"
    assert '<td class="ignored">n.p.</td>' in pages.get(url).text
    assert pages.post(f"{url}/read-tables", {"table": "takings", "set_aside_row": 2}).status_code == 204
    grid = pages.get(url).text.partition("<tbody>")[2]
    assert grid.index("Set aside by you") < grid.index(">North<") < grid.index(">South<")


def test_a_failed_build_can_be_tried_again(api, pages, project, document, read):
    Document.objects.update(table_state="built", table_cause="too_slow")
    assert "Try again</button>" in pages.get(f"/workspace/projects/{project}/documents/{document}").text
    assert "took too long" in refusal(api, project, "FROM takings")
    assert ok(read())["tables"][0]["rows"] == 3


def test_a_restored_document_gives_its_corrections_to_the_twin_that_it_merges_into(api, project, document, correct):
    ok(correct(**CORRECTION))
    api.trash(project, document)
    api.upload(project, "takings.csv", TAKINGS)
    assert rows(api, project, "SELECT sum(amount) FROM takings") == [[42]]
    ok(api.post(f"/api/trash/documents/{document}/restore", json={}))
    assert rows(api, project, SUMMARY) == CORRECTED


def test_a_file_that_moves_to_another_synced_directory_keeps_its_name_and_corrections(api, owner, project, tmp_path):
    def sync(directory):
        call_command(
            "shelf_sync", owner.get_username(), project, str(tmp_path / directory), "--prune", "--folder", directory
        )

    for directory in ("new", "done"):
        (tmp_path / directory).mkdir()
        (tmp_path / directory / "about.txt").write_text(directory)
    (tmp_path / "new" / "takings.csv").write_text(TAKINGS)
    sync("new")
    path = f"/api/projects/{project}/documents/{tables(api, project)['takings']['document_id']}/read-tables"
    ok(api.post(path, json={"corrections": {"takings": CORRECTION}}))
    (tmp_path / "new" / "takings.csv").rename(tmp_path / "done" / "takings.csv")
    sync("new")
    sync("done")
    assert rows(api, project, SUMMARY) == CORRECTED
