import json

from tests.background import run_tasks
from tests.client import ok
from tests.documents.readers.pdfs import Sheet
from tests.documents.stored import keys, row
from tests.documents.tables.asking import rows, tables
from tests.documents.tables.sources.files import long_pdf, parquet_file, shipments, sqlite_file, xml_row, xml_workbook


def test_a_reports_table_is_built_when_asked_for_and_knows_its_pages(api, project):
    letter = Sheet()
    letter.lines(60, 700, "Nothing to count here.")
    report = api.upload(project, "Freight.pdf", long_pdf(shipments(50)))
    prose = api.upload(project, "Letter.pdf", letter.getpdfdata())
    run_tasks()
    assert (row(report).table_state, row(prose).table_state) == ("asked", None)
    assert not [key for key in keys() if key.endswith(".parquet")]

    crates = [int(each[2]) for each in shipments(50)]
    by_page = rows(api, project, "SELECT page, sum(Crates) FROM freight GROUP BY 1 ORDER BY 1")
    assert by_page == [[1, sum(crates[:37])], [2, sum(crates[37:])]]


def test_data_files_are_read_and_queried(api, project, tmp_path):
    records = [{"item": "Tea", "paid": 1.125}, {"item": "Jam", "paid": 2}]
    values = "VALUES ('Tea', 1.125), ('Jam', 2)"
    html = "<table><tr><td>item<td>paid<tr><td>Tea<td>1.1250<tr><td>Jam<td>2</table>"
    files = {
        "a.json": json.dumps({"sales": records}).encode(),
        "b.jsonl": "\n".join(map(json.dumps, records)).encode(),
        "c.parquet": parquet_file(
            tmp_path, f"SELECT *, TIMESTAMPTZ '2026-03-04 12:00:00+02' t FROM ({values}) v(item, paid)"
        ),
        "d.db": sqlite_file(f"CREATE TABLE sales(item, paid); INSERT INTO sales {values}"),
        "e.xls": xml_workbook([xml_row("item", "paid"), xml_row("Tea", 1.125), xml_row("Jam", 2)]).encode(),
        "f.xls": html.encode(),
    }
    documents = [api.upload(project, name, data) for name, data in files.items()]
    found = tables(api, project)

    assert set(found) == {"a", "b", "c", "d_sales", "e_costs", "f"}
    for name in found:
        assert rows(api, project, f"SELECT sum(paid), min(item) FROM {name}") == [[3.125, "Jam"]]
    assert rows(api, project, "SELECT max(t) FROM c") == [["2026-03-04 10:00:00"]]
    for document in documents:
        assert "Jam" in ok(api.get(f"/api/projects/{project}/documents/{document}/text"))["content"]


def test_a_list_inside_a_json_record_can_be_summed(api, project):
    orders = [{"id": 1, "lines": [{"paid": 2}, {"paid": 3}]}, {"id": 2, "lines": [{"paid": 4}]}]
    api.upload(project, "orders.json", json.dumps(orders).encode())
    lines = "SELECT unnest(lines->>'$[*].paid')::INT AS paid FROM orders"
    assert rows(api, project, f"SELECT sum(paid) FROM ({lines})") == [[9]]


def test_what_was_joined_or_left_out_is_said(api, project):
    api.upload(project, "a.pdf", long_pdf(shipments(50)))
    api.upload(project, "b.jsonl", b'{"to": {"town": "Ayr"}}\n{"to": {"town": "Wick"}}\n{"to"')
    api.upload(project, "c.db", sqlite_file("CREATE TABLE t AS SELECT 1 AS n; CREATE VIEW latest AS SELECT 2"))
    notes = {name: " ".join(table["notes"]) for name, table in tables(api, project).items()}
    assert "from page 1 to page 2" in notes["a"]
    assert "dotted names" in notes["b"] and "from line 3" in notes["b"]
    assert "not read: latest" in notes["c_t"]
