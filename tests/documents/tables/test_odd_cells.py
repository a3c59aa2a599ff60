from datetime import date, timedelta

import pytest
from openpyxl.styles import Font

from tests.documents.tables.built import database, read, workbook


def column_of(*values):
    return "Item;Value\n" + "".join(f"item {chr(97 + at)};{value}\n" for at, value in enumerate(values))


@pytest.mark.parametrize("odd", ["n.p.", "<500", "12(a)", "Pending"])
def test_one_odd_cell_leaves_a_column_of_numbers_typed_and_stays_reachable(odd):
    table = read(column_of(900, odd, 14000, 35))
    assert (table.column("Value"), table.entry["left_out"]) == ([900, None, 14000, 35], {"Value": 1})
    assert table.auxiliary["odd_cells"].rows == [("item b", None, 3, "Value", odd)]


def test_one_odd_cell_leaves_a_column_of_dates_typed():
    assert read(column_of("30/01/2026", "Open", "02/03/2026")).column(1) == [date(2026, 1, 30), None, date(2026, 3, 2)]


def test_identifiers_that_are_mostly_digits_stay_text():
    table = read(column_of(5361, 5362, "C5363", 5364, 5370))
    assert (table.column(1)[2], table.entry["casts"]) == ("C5363", {})


def test_durations_are_durations_and_times_of_day_are_not():
    lengths = [timedelta(hours=11, minutes=5), timedelta(hours=10)]
    assert read(workbook([["Run", "Took"], ["a", lengths[0]], ["b", lengths[1]]])).column(1) == lengths
    assert read(column_of("9:30", "112:00")).column(1) == [timedelta(hours=9.5), timedelta(hours=112)]
    assert read(column_of("09:30", "17:05")).column(1) == ["09:30", "17:05"]


def test_amounts_whose_formats_show_different_currencies_are_no_plain_column():
    book = workbook([["Trip", "Cost", "Tip"], ["Bern", 310, 4], ["Cork", 95.5, 7]])
    for cell, code in {"B2": "[$CHF-807] 0", "B3": '0.00 "€"', "C2": '0 "€"', "C3": '0 "€"'}.items():
        book.active[cell].number_format = code
    table = read(book)
    assert (table.rows, list(table.entry["casts"])) == ([("Bern", "CHF 310", 4), ("Cork", "€ 95.5", 7)], ["Cost"])


def test_a_struck_out_row_is_not_summed():
    book = workbook([["Guest", "Seats"], ["Al", 2], ["Bo", 5], ["Cy", 4]])
    book.active["A3"].font = book.active["B3"].font = Font(strike=True)
    table = read(book)
    assert (table.sum("Seats"), table.entry["set_aside"]) == (6, [[3, "struck"]])


@pytest.mark.parametrize(
    ("values", "greatest"),
    [
        (["$9", "€10.50"], "€10.50"),
        (["02/03/2026", "01/04/2027"], "01/04/2027"),
        (["Sep 2025", "Jan 2026"], "Jan 2026"),
    ],
)
def test_text_that_looks_like_numbers_or_dates_comes_with_a_cast_that_works(values, greatest):
    cast = read(column_of(*values)).entry["casts"]["Value"]
    found = database.execute(f"SELECT arg_max(Value, {cast}) FROM unnest(?) AS cells(Value)", [values]).fetchall()
    assert found == [(greatest,)]
