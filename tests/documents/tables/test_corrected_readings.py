from datetime import date

from tests.documents.tables.built import read, read_all

STOCK = "Part,Left\nNut,41\nBolt,93\nTotal,134\n"


def corrections(text, **correction):
    return {"#1": {"header": read_all(text)[0].entry["header"], **correction}}


def test_the_user_says_which_rows_are_data():
    rows = [{"row": 4, "label": "Total", "data": True}, {"row": 2, "label": "Nut", "data": False}]
    table = read(STOCK, corrections(STOCK, rows=rows))
    assert (table.column("Left"), table.entry["set_aside"], table.entry["corrected"]) == (
        [93, 134],
        [[2, "user"]],
        True,
    )


def test_the_user_sets_the_range_and_the_header_rows():
    text = "Part,Left,Shelf\nNut,41,a\nBolt,93,b\nPin,7,c\n"
    assert read(text, corrections(text, range="A1:B3")).rows == [("Nut", 41), ("Bolt", 93)]
    assert read(text, corrections(text, range="B2:B", header_rows=0)).rows == [(41,), (93,), (7,)]
    assert read(text, corrections(text, header_rows=2)).columns == ["Part Nut", "Left 41", "Shelf a"]


def test_a_range_over_two_tables_makes_them_one():
    text = "May\nPart,Left\nNut,4\nPin,9\n\nJune\nPart,Left\nNut,7\nPin,1\n"
    assert read(text, corrections(text, range="A2:B")).sum("Left") == 21


def test_the_user_sets_a_columns_type_day_order_or_decimal_mark():
    text = "Day;Code;Paid;Zip;Stamp\n03/04/2026;007;1.250;1234;20260131\n"
    columns = {"Day": {"order": "month"}, "Code": {"type": "number"}, "Paid": {"mark": ","}, "Zip": {"type": "text"}}
    table = read(text, corrections(text, columns=columns | {"Stamp": {"type": "date"}}))
    assert table.rows == [(date(2026, 3, 4), 7, 1250, "1234", date(2026, 1, 31))]


def test_a_correction_follows_its_row_in_a_replacement_and_lapses_with_another_header():
    chosen = corrections(STOCK, rows=[{"row": 3, "label": "Bolt", "data": False}])
    assert read("Part,Left\nPin,5\nNut,41\nBolt,93\n", chosen).column("Left") == [5, 41]
    assert read("Item,Left\nNut,41\nBolt,93\n", chosen).column("Left") == [41, 93]


def test_a_closed_range_does_not_cut_a_longer_replacement_short():
    chosen = corrections(STOCK, range="A1:B3", before="Total")
    assert read("Part,Left\nNut,41\nBolt,93\nPin,5\nTotal,7\n", chosen).column("Left") == [41, 93, 5]
