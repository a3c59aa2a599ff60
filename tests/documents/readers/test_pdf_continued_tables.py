import pytest

from documents.readers.remarks import UNCERTAIN_COLUMNS, without_remarks
from tests.documents.readers.pdfs import GRID, Sheet, tables_in

PLACES = [60, 220, 320, 420]
HEADING = ["Day", "Payee", "Debit", "Credit"]
DEBITS = [["Monday", "Baker", "4.10", ""], ["Tuesday", "Garage", "118.00", ""], ["Friday", "Vet", "61.50", ""]]
CREDITS = [["Monday", "Wages", "", "900.00"], ["Thursday", "Refund", "", "7.25"], ["Sunday", "Gift", "", "20.00"]]
MIXED = [DEBITS[0], CREDITS[0], DEBITS[1], CREDITS[1]]


@pytest.fixture
def sheet():
    sheet = Sheet()
    sheet.rows(PLACES, [HEADING, *MIXED], top=120)
    sheet.drawString(60, 30, "Harbour Bank is a member of the deposit scheme.")
    sheet.showPage()
    sheet.setFont("Helvetica", 10)
    return sheet


@pytest.fixture
def text(read, sheet):
    return lambda: read("a.pdf", sheet.getpdfdata()).text


@pytest.mark.parametrize("margin", [0, 25])
@pytest.mark.parametrize("rows", [CREDITS, DEBITS, MIXED, CREDITS[:1]], ids=["credits", "debits", "mixed", "one row"])
def test_amounts_stay_in_their_columns_after_a_page_break(sheet, text, rows, margin):
    sheet.rows([x + margin for x in PLACES], rows)
    assert tables_in(text())[1] == rows


def test_the_columns_hold_over_several_pages(sheet, text):
    for rows in DEBITS, CREDITS:
        sheet.rows(PLACES, rows)
        sheet.showPage()
        sheet.setFont("Helvetica", 10)
    assert tables_in(text())[1:] == [DEBITS, CREDITS]


def test_a_grid_keeps_an_empty_column_whatever_its_width(sheet, text):
    sheet.table(CREDITS, GRID, colWidths=65)
    assert tables_in(text())[1] == CREDITS


def test_a_table_with_headings_of_its_own_keeps_its_columns(sheet, text):
    rows = [["Day", "Rate", "Interest"], ["Monday", "1.5", "0.20"], ["Friday", "1.6", "0.25"]]
    sheet.rows([60, 220, 420], rows)
    assert tables_in(text())[1] == rows
    assert UNCERTAIN_COLUMNS not in text()


def test_fewer_columns_that_do_not_line_up_are_called_uncertain(sheet, text):
    sheet.rows([60, 150, 500], [list(filter(None, row)) for row in CREDITS])
    assert f"{UNCERTAIN_COLUMNS}\n\n|Monday|Wages|900.00|" in text()
    assert "Uncertain" not in without_remarks(text())


def test_a_pages_header_is_not_taken_for_the_headings_of_the_rows_below_it(sheet, text):
    sheet.drawString(60, 725, "Harbour Bank")
    sheet.drawRightString(420, 725, "Current account")
    sheet.rows(PLACES, CREDITS)
    assert tables_in(text())[1][-3:] == CREDITS
