import pytest

from tests.documents.readers.pdfs import GRID, Sheet, tables_in

STOCK = [["Item", "Count", "Price"], ["Rope", "", "1.50"], ["Tar pots", "7", "12.50"], ["Oars", "118", ""]]
ABOVE_AND_BELOW = [("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"), ("LINEBELOW", (0, -1), (-1, -1), 0.5, "black")]
SHADED = [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightblue", None])]


@pytest.fixture
def sheet():
    return Sheet()


@pytest.fixture
def tables(read, sheet):
    return lambda: tables_in(read("a.pdf", sheet.getpdfdata()).text)


@pytest.mark.parametrize("style", [GRID, ABOVE_AND_BELOW, SHADED, []], ids=["grid", "rules", "shading", "bare"])
def test_a_table_keeps_its_cells_and_its_blanks(sheet, tables, style):
    sheet.table(STOCK, style)
    assert tables() == [STOCK]


def test_a_table_on_a_page_that_is_turned_sideways_is_read(sheet, tables):
    sheet.translate(750, 0)
    sheet.rotate(90)
    sheet.table(STOCK, GRID)
    assert tables() == [STOCK]


@pytest.mark.parametrize("style", [GRID, []], ids=["grid", "bare"])
def test_marks_stay_under_their_headings(sheet, tables, style):
    rows = [["Room", "Jan", "Feb", "Mar"], ["Attic", "", "", "X"], ["Hall", "X", "", ""], ["Shed", "", "X", "X"]]
    sheet.table(rows, style)
    assert tables() == [rows]


@pytest.mark.parametrize("style", [GRID, []], ids=["grid", "bare"])
def test_a_cell_of_a_sparse_column_stays_with_its_row(sheet, tables, style):
    rows = [["Code", "Count", "Note"], *([f"00{n}", str(n), "late" if n == 45 else ""] for n in range(36, 50))]
    sheet.table(rows, style)
    assert tables() == [rows]


@pytest.mark.parametrize("style", [GRID, []], ids=["grid", "bare"])
def test_columns_that_almost_touch_stay_apart(sheet, tables, style):
    rows = [["Sent", "Paid", "Port"], *([f"2026-03-1{n}", f"2026-04-1{n}", "Cork"] for n in range(5))]
    sheet.table(rows, [*style, ("LEFTPADDING", (0, 0), (-1, -1), 2), ("RIGHTPADDING", (0, 0), (-1, -1), 2)])
    assert tables() == [rows]


def test_a_space_between_thousands_parts_no_columns(sheet, tables):
    rows = [["Town", "People"], ["Aarau", "21 500"], ["Biel", "55 100"], ["Chur", "37 400"]]
    sheet.rows([60, 220], rows)
    assert tables() == [rows]


def test_a_typewritten_table_is_read(sheet, tables):
    sheet.setFont("Courier", 10)
    sheet.lines(
        60,
        700,
        "Crop    Acres Yield\n-------------------\nRye     12000 31.25\nOats      950  8.50\nFlax       40 12.00",
    )
    assert tables() == [
        [["Crop", "Acres", "Yield"], ["Rye", "12000", "31.25"], ["Oats", "950", "8.50"], ["Flax", "40", "12.00"]]
    ]


@pytest.mark.parametrize("style", [GRID, ABOVE_AND_BELOW, []], ids=["grid", "rules", "bare"])
def test_text_that_wraps_stays_in_its_cell(sheet, tables, style):
    rows = [["Fault", "Remedy", "Cost"], ["Leak in the\nlower tank", "Drain and\nweld", "40"], ["Rust", "Paint", "15"]]
    sheet.table(rows, [*style, ("VALIGN", (0, 0), (-1, -1), "TOP")])
    assert tables() == [[[cell.replace("\n", " ") for cell in row] for row in rows]]


def test_a_merged_cell_is_repeated_in_each_place_that_it_spans(sheet, tables):
    rows = [
        ["Region", "Town", "Sales", ""],
        ["", "", "May", "June"],
        ["North", "Oban", "1", "2"],
        ["", "Wick", "3", "4"],
    ]
    sheet.table(rows, [*GRID, ("SPAN", (2, 0), (3, 0)), ("SPAN", (0, 2), (0, 3))])
    assert tables() == [[["Region", "Town", "Sales", "Sales"], rows[1], rows[2], ["North", "Wick", "3", "4"]]]


def test_a_heading_spans_the_columns_that_its_rule_covers(sheet, tables):
    for left, title in (170, "Men"), (290, "Women"):
        sheet.drawCentredString(left + 45, 716, title)
        sheet.line(left, 712, left + 90, 712)
    body = [["Day", "1,200", "31.5", "900", "24.0"], ["Night", "450", "11.8", "1,250", "32.7"]]
    sheet.rows([60, 200, 260, 320, 380], [["Shift", "Count", "Share", "Count", "Share"], *body])
    assert tables() == [[["Shift", "Men", "Men", "Women", "Women"], ["", "Count", "Share", "Count", "Share"], *body]]


def test_rows_are_told_apart_where_only_the_columns_are_ruled(sheet, tables):
    rows = [["Year", "Boats", "Crew"], ["First", "12", "80"], ["Second", "14", "95"], ["Third", "9", "61"]]
    columns = [("BOX", (0, 0), (-1, -1), 0.5, "black"), ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black")]
    sheet.table(rows, [*columns, *ABOVE_AND_BELOW])
    assert tables() == [rows]


def test_accounts_keep_their_currency_signs_and_group_headings(sheet, tables):
    sheet.rows(
        [60, 260, 330],
        [["", "2026", "2025"], ["Income:"], ["Fees . . . . . . . . . . .", "1,250", "(980)"], ["Rent", "75", "70"]],
    )
    for x in 205, 264:
        sheet.drawString(x, 674, "$")
    assert tables() == [
        [["", "2026", "2025"], ["Income:", "", ""], ["Fees", "$ 1,250", "$ (980)"], ["Rent", "75", "70"]]
    ]


def test_upright_headings_stay_over_their_columns(sheet, tables):
    sheet.table([["Boat", "", ""], ["Gull", "4", "9"], ["Tern", "6", "7"]], GRID, colWidths=40, rowHeights=[60, 18, 18])
    sheet.rotate(90)
    sheet.drawString(645, -124, "Berths")
    sheet.drawString(645, -164, "Metres")
    assert tables()[0][0] == ["Boat", "Berths", "Metres"]


def test_two_tables_with_a_sentence_between_them_stay_two(sheet, tables):
    other = [["Day", "Hours"], ["Monday", "8"], ["Friday", "6"]]
    sheet.rows([60, 160, 220], STOCK)
    sheet.drawString(60, 640, "The yard was open for fewer hours than in the week before.")
    sheet.rows([60, 190], other, top=620)
    assert tables() == [STOCK, other]


def test_a_table_in_one_column_of_a_page_takes_nothing_from_the_other(sheet, tables):
    sheet.lines(300, 700, "\n".join(["the text in this column runs on beside it"] * 6))
    sheet.rows([60, 160, 220], STOCK)
    assert tables() == [STOCK]


@pytest.mark.parametrize("labels", [["1.", "2.", "3."], ["•", "•", "•"], ["(a)", "(b)", "(c)"]])
def test_a_list_is_no_table(sheet, tables, labels):
    sheet.lines(60, 700, "\n".join(labels))
    sheet.lines(90, 700, "Lock the gate\nFeed the hens\nShut the barn")
    assert tables() == []


def test_a_table_of_contents_is_no_table(read, sheet):
    sheet.rows(
        [60, 300], [[f"{title} {'. ' * 25}", page] for title, page in [("Aims", "2"), ("Costs", "5"), ("Risks", "9")]]
    )
    assert "Aims .... 2\nCosts .... 5\nRisks .... 9" in read("a.pdf", sheet.getpdfdata()).text


@pytest.mark.parametrize("style", [ABOVE_AND_BELOW, []], ids=["rules", "bare"])
def test_cells_full_of_running_text_are_not_taken_for_the_columns_of_a_page(sheet, tables, style):
    rows = [
        [
            f"The {thing} is checked in the spring\nand again in the late autumn,\nwhen the boats are out",
            f"Any fault in the {thing} is put right\nby the yard within a fortnight\nand at its own cost",
        ]
        for thing in ("hull", "mast", "keel")
    ]
    sheet.table([["Duty", "Remedy"], *rows], style)
    assert tables() == [[["Duty", "Remedy"], *([cell.replace("\n", " ") for cell in row] for row in rows)]]


@pytest.mark.parametrize("amount", ["EUR 85", "85.00", "1 085,00 kr", "£85 a day", "12 hours", "Flat fee $85"])
@pytest.mark.parametrize("end", [(1, 2), (2, 1)], ids=["down", "across"])
def test_a_merged_amount_is_written_once(sheet, tables, amount, end):
    rows = [["Boat", "Hire", "Fuel", "Quay"], ["Gull", amount, "", "East"], ["Tern", "", "3", "West"], list("ABCD")]
    sheet.table(rows, [*GRID, ("SPAN", (1, 1), end)], colWidths=80)
    assert [cell for row in tables()[0] for cell in row].count(amount) == 1


@pytest.mark.parametrize("label", ["Berth 12", "3 March"])
def test_a_merged_label_with_a_number_in_it_is_repeated(sheet, tables, label):
    sheet.table([["Boat", "Booked"], ["Gull", label], ["Tern", ""], ["Auk", "No"]], [*GRID, ("SPAN", (1, 1), (1, 2))])
    assert tables()[0][2] == ["Tern", label]


@pytest.mark.parametrize("style", [GRID, [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")]], ids=["grid", "rules"])
@pytest.mark.parametrize(
    ("labels", "amounts"),
    [
        ("Subtotal\nCarriage", "31\n4"),
        ("Net\nless rebate", "31.00\n(4.00)"),
        ("Subtotal\nless deposit", "31.00\n-4.00"),
        ("Net\nDuty", "USD 31\nUSD 4"),
    ],
)
def test_two_labelled_amounts_between_the_same_rules_are_two_rows(sheet, tables, style, labels, amounts):
    items = [["Code", "Item", "Sum"], ["R1", "Rope", "11.00"], ["T4", "Tar", "12.00"], ["O2", "Oars", "8.00"]]
    sheet.table([*items, ["", labels, amounts], ["", "Due", "27.00"]], style, colWidths=90)
    assert tables()[0][4:6] == [["", *pair] for pair in zip(labels.split("\n"), amounts.split("\n"), strict=True)]


def test_a_wrapped_label_beside_a_figure_and_its_share_is_one_row(sheet, tables):
    rows = [["Group", "Count"], ["Boats that came\nback late", "31\n(12%)"], ["Lost", "2"], ["Sold", "5"]]
    sheet.table(rows, GRID)
    assert tables()[0][1] == ["Boats that came back late", "31 (12%)"]


@pytest.mark.parametrize("in_form", [False, True])
def test_lines_that_a_chart_clips_away_do_not_rule_the_prose_below_it(read, sheet, in_form):
    sentence = "The tide rose higher on each of the days that we measured it"
    sheet.lines(60, 580, "\n".join([sentence] * 8))
    if in_form:
        sheet.beginForm("chart")
    else:
        sheet.saveState()
    frame = sheet.beginPath()
    frame.rect(60, 620, 280, 100)
    sheet.clipPath(frame, stroke=0)
    for x in range(55, 345, 12):
        sheet.line(x, 470, x, 710)
    for y in 630, 710:
        sheet.line(55, y, 345, y)
    if in_form:
        sheet.endForm()
        sheet.doForm("chart")
    else:
        sheet.restoreState()
    assert read("a.pdf", sheet.getpdfdata()).text.count(sentence) == 8
