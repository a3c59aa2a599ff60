import io
import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest

from documents.readers import limits
from documents.readers.results import Cause, Refusal
from documents.tables.engine.sheet import Area
from documents.tables.engine.sources.json_records import looks_like_records
from tests import samples
from tests.documents.readers.converting import read, unzipped, zipped
from tests.documents.tables.sources.files import parquet_file, sqlite_file, xml_row, xml_workbook
from tests.mutations import chances, overwritten

RECORDS = [{"item": "Tea", "paid": 1.5}, {"item": "Jam", "paid": 2}]
ROWS = [["item", "paid"], ["Tea", "#1.5"], ["Jam", "#2"]]
SHOP = "CREATE TABLE sales(item, paid); INSERT INTO sales VALUES ('Tea', 1.5), ('Jam', 2);"


def cause(read, *arguments):
    with pytest.raises(Refusal) as caught:
        read(*arguments)
    return caught.value.cause


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps({"page": 1, "result": {"tags": ["x"], "items": [None, *RECORDS]}})),
        ("a.json", json.dumps({"item": ["Tea", "Jam"], "paid": [1.5, 2]})),
        ("a.json", json.dumps({"item": {"0": "Tea", "1": "Jam"}, "paid": {"0": 1.5, "1": 2}})),
        ("a.json", json.dumps({"columns": ["item", "paid"], "data": [["Tea", 1.5], ["Jam", 2]]})),
        ("a.json", json.dumps([["item", "paid"], ["Tea", 1.5], ["Jam", 2]])),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.json", "\n".join(json.dumps(record, indent=1) for record in RECORDS)),
        ("a.json", f"// Prices\n{json.dumps(RECORDS)[:-1]},]"),
        ("a.jsonl", json.dumps(RECORDS, indent=1)),
        ("a.jsonl", '{"item": "Tea", "paid": 1.5,}\n{"item": "Jam", "paid": 2},'),
        ("a.JSONL", "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS))),
    ],
)
def test_each_way_of_writing_a_table_in_json_gives_its_rows(sheets, name, text):
    assert [(sheet.name, sheet.rows) for sheet in sheets(name, text)] == [(None, ROWS)]
    assert looks_like_records(text)


def test_records_under_their_ids_keep_the_ids(sheets):
    text = json.dumps({"a1": RECORDS[0], "b2": RECORDS[1]})
    assert sheets("a.json", text)[0].rows == [["key", *ROWS[0]], ["a1", *ROWS[1]], ["b2", *ROWS[2]]]
    assert looks_like_records(text)


def test_settings_are_no_table(sheets):
    text = json.dumps({"name": "app", "files": ["a", "b"], "scripts": {"test": "x"}, "needs": {"left": "1"}})
    assert (sheets("a.json", text), looks_like_records(text)) == ([], False)


def test_each_list_is_a_table_with_its_nested_values(sheets):
    orders = [{"to": None, "id": 2**62}, {"to": {"town": "Ayr"}, "tags": ["é"], "paid": True}]
    first, second = sheets("a.json", json.dumps({"data": {"orders": orders}, "prices": RECORDS}))
    assert (first.name, second.name) == ("data.orders", "prices")
    assert first.rows == [["id", "to.town", "tags", "paid"], [str(2**62), "", "", ""], ["", "Ayr", '["é"]', "TRUE"]]


def test_an_object_of_countless_keys_stays_one_column(sheets):
    [sheet] = sheets("a.json", json.dumps([{"seen": {f"user {at}": 1}} for at in range(2100)]))
    assert sheet.rows[:2] == [["seen"], ['{"user 0": 1}']]


def test_half_a_line_is_skipped_and_named_but_broken_json_is_refused(sheets):
    [sheet] = sheets("a.ndjson", "\n".join([*map(json.dumps, RECORDS), '{"item": "Bu']))
    assert (sheet.rows, sheet.notes) == (ROWS, [{"kind": "bad_lines", "count": 1, "line": 3}])
    assert cause(sheets, "a.json", json.dumps(RECORDS)[:-5]) == Cause.DAMAGED
    assert cause(sheets, "a.jsonl", "just\nwords\n") == Cause.DAMAGED


def test_sqlite_runs_nothing_that_the_file_defines(sheets, tmp_path):
    data = sqlite_file(f"""{SHOP}
        ALTER TABLE sales ADD COLUMN huge AS (hex(zeroblob(400000000)));
        CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n;
        CREATE TRIGGER wipe AFTER INSERT ON sales BEGIN DELETE FROM sales; END;
        CREATE VIRTUAL TABLE words USING fts5(body, content = sales);
        CREATE TABLE "odd ""name"(id INTEGER PRIMARY KEY AUTOINCREMENT, "a""b");
        INSERT INTO "odd ""name" VALUES (1, x'0001'), (2, CAST(x'41ff' AS TEXT)), (3, NULL);""")
    sales, odd = sheets("shop.db", data)
    assert (sales.rows, sales.notes) == (ROWS, [{"kind": "not_stored", "text": "endless, words, sales.huge"}])
    assert (odd.name, odd.rows) == ('odd "name', [["id", 'a"b'], ["#1", "[2 bytes]"], ["#2", "A\ufffd"], ["#3", ""]])
    assert (tmp_path / "original").read_bytes() == data


def test_sqlite_opens_as_an_app_left_it(sheets, tmp_path):
    with closing(sqlite3.connect(tmp_path / "app")) as connection:
        connection.create_collation("LOCALIZED", lambda one, other: 0)
        connection.executescript(f"PRAGMA journal_mode = WAL; {SHOP} CREATE INDEX i ON sales(item COLLATE LOCALIZED)")
    assert sheets("app.sqlite", (tmp_path / "app").read_bytes())[0].rows == ROWS


def test_files_that_expand_beyond_the_limits_are_refused(sheets, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    many = (
        "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3000) SELECT i FROM n"
    )
    data = sqlite_file(f"{many}; ALTER TABLE t ADD COLUMN filler DEFAULT '{'x' * 50}'")
    assert cause(sheets, "a.sqlite", data) == Cause.TOO_LARGE
    monkeypatch.setattr("documents.readers.datasets.parquet.MAX_CELLS", 1000)
    assert cause(sheets, "a.parquet", parquet_file(tmp_path, "SELECT 1 FROM range(1001)")) == Cause.TOO_LARGE
    far_down = xml_workbook([xml_row("a", attributes='ss:Index="999999999"')])
    assert cause(sheets, "a.xls", far_down) == Cause.TOO_LARGE


def test_the_text_of_a_database_is_its_first_rows_and_says_so(tmp_path):
    text = read(tmp_path, "a.parquet", parquet_file(tmp_path, "SELECT range AS n, 'a|b' AS s FROM range(1500)")).text
    assert text.startswith("[Only the first 1000 of 1500 rows are shown.")
    assert text.endswith("| 999 | a\\|b |\n")
    text = read(tmp_path, "a.bak", sqlite_file(SHOP)).text
    assert text == "## sales\n\n| item | paid |\n| --- | --- |\n| Tea | 1.5 |\n| Jam | 2 |\n"


def test_a_damaged_database_is_read_or_called_damaged(tmp_path):
    files = {
        "a.sqlite": sqlite_file(f"PRAGMA page_size = 512; {SHOP}"),
        "a.parquet": parquet_file(tmp_path, "SELECT 1"),
    }
    for name, data in files.items():
        assert cause(read, tmp_path, name, data[:-100]) == cause(read, tmp_path, name, b"words") == Cause.DAMAGED
        for chance in chances(10):
            try:
                read(tmp_path, name, overwritten(data, chance))
            except Refusal as refusal:
                assert refusal.cause in {Cause.DAMAGED, Cause.TOO_LARGE}


@pytest.mark.parametrize(("name", "encoding"), [("a.xls", "utf-8"), ("a.xls", "utf-16"), ("a.xml", "utf-8-sig")])
def test_an_xml_spreadsheet_keeps_its_cells_apart(sheets, tmp_path, name, encoding):
    styles = """<Style ss:ID="zip"><NumberFormat ss:Format="00000"/></Style>
        <Style ss:ID="euro"><NumberFormat ss:Format="[$€-407]0.00"/><Font ss:StrikeThrough="1"/></Style>"""
    rows = [
        xml_row(("Where", 'ss:MergeAcross="1"', "String"), "Cost"),
        xml_row("Ayr", (123, 'ss:StyleID="zip"', "Number"), "12.5", attributes='ss:Index="3"'),
        xml_row(("2026-03-04T00:00:00.000", "", "DateTime"), (1.234, 'ss:Index="3" ss:StyleID="euro"', "Number")),
    ]
    [sheet] = sheets(name, xml_workbook(rows, styles).encode(encoding))
    assert sheet.rows == [["Where", "", "Cost"], [], ["Ayr", "00123", "12.5"], ["2026-03-04", "", "#1.234"]]
    assert (sheet.merges, sheet.struck, sheet.units) == ([Area(0, 0, 0, 1)], {(3, 2)}, {(3, 2): "€"})
    assert "| Ayr | 00123 | 12.5 |" in (tmp_path / "text").read_text("utf-8")


def test_an_ampersand_that_an_exporter_left_bare_is_kept(sheets):
    [sheet] = sheets("a.xls", xml_workbook([xml_row("R&D", "A &amp; B", "<![CDATA[C & D]]>")]))
    assert sheet.rows == [["R&D", "A & B", "C & D"]]


@pytest.mark.parametrize("stated", ["A0:B2", "A1:B0", "1:2", ""])
def test_a_senseless_stated_range_does_not_hide_the_cells(sheets, stated):
    book = openpyxl.Workbook()
    book.active.append(["Goods", "Tons"])
    book.active.append(["Slate", 9])
    parts = unzipped(samples.saved(book))
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(b"A1:B2", stated.encode())
    assert sheets("a.xlsx", zipped(parts))[0].rows == [["Goods", "Tons"], ["Slate", "#9"]]


def test_zip_headers_that_disagree_about_the_time_do_not_hide_the_cells(sheets):
    data = bytearray(samples.xlsx([["Goods", "Tons"], ["Slate", 9]]))
    for entry in zipfile.ZipFile(io.BytesIO(data)).infolist():
        data[entry.header_offset + 10] ^= 1
    assert sheets("a.xlsx", data)[0].rows == [["Goods", "Tons"], ["Slate", "#9"]]
