import random
from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.documents.tables.built import read, read_all


def one_column(values):
    return "Item;Value\n" + "".join(f"item {chr(97 + at)};{value}\n" for at, value in enumerate(values))


CLEAN = [("West", Decimal("1234.50")), ("East", Decimal("-50.25"))]
BODY = "West,1234.50\nEast,-50.25\n"


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        (f"Region,Amount\n{BODY}", set()),
        (f"Region,Amount\n{BODY}".rstrip(), set()),
        (f"Sales in May\n\nRegion,Amount\n{BODY}", {"above_header"}),
        (f"\nSales in May,\n,\nRegion,Amount\n{BODY}", {"above_header"}),
        (f"Company,Acme\nDate,2026-05-01\n\nRegion,Amount\n{BODY}", {"above_header"}),
        ("Region,Amount\n\nWest,1234.50\n,\n\nEast,-50.25\n\n", {"empty_rows"}),
        ("Region;Amount\nWest;1.234,50\nEast;-50,25\n", {"delimiter", "decimal_comma"}),
        ("Region\tAmount\nWest\t1 234,50 €\nEast\t−50,25 €\n", {"delimiter", "decimal_comma", "currency"}),
        ("Region|Amount\nWest|1'234.50\nEast|50.25-\n", {"delimiter", "grouped", "negative"}),
        (f"sep=,\nRegion,Amount\n{BODY}", set()),
        ('Region, Amount\n West , "$1,234.50"\nEast, ($50.25)\n', {"grouped", "currency", "negative"}),
        (f"Region,Amount,,\n{BODY.replace(chr(10), ',,' + chr(10))}", set()),
        (f"Region,Amount\n{BODY}Total,1184.25\n", {"totals"}),
        (f"Region,Amount\n{BODY}\nGrand Total:,1184.25\nSource: the ledger\n", {"totals", "empty_rows", "below_table"}),
        (f"Region,Amount\n{BODY}合计,1184.25\n", {"totals"}),
        (f"Region,Amount\n{BODY},1184.25\n", {"totals"}),
        (f"Region,Amount\nTotal,1184.25\n{BODY}", {"totals"}),
        (
            "Region,Amount\nWest,1234.50\nWest total,1234.50\nEast,-50.25\nEast total,-50.25\nTotal,1184.25\n",
            {"totals"},
        ),
        ("Region,Amount\nWest,1234.50\nRegion,Amount\nEast,-50.25\n", {"header_again"}),
    ],
)
def test_it_reads_as_the_clean_table_and_notes_each_decision(text, noted):
    table = read(text)
    assert (table.columns, table.rows, table.kinds) == (["Region", "Amount"], CLEAN, noted)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["12.5%", "100%", "0", "-3 %"], ["0.125", "1", "0", "-0.03"]),
        (["12,5%", "7%"], ["0.125", "0.07"]),
        (["$1,234", "$12"], ["1234", "12"]),
        (["1.234", "1.234.567"], ["1234", "1234567"]),
        (["1.234", "0.5"], ["1.234", "0.5"]),
        (["0.125", "0.250"], ["0.125", "0.25"]),
        (["1,23,456.50", ".5"], ["123456.5", "0.5"]),
        (["EUR 5,00", "EUR -1.000,00"], ["5", "-1000"]),
        (["1", "n/a", "-", "#N/A", ""], ["1", None, None, None, None]),
        (["1.5E+3", "2"], ["1500", "2"]),
        (["12345678901234567.89", "1"], ["12345678901234567.89", "1"]),
    ],
)
def test_numbers_have_the_value_that_was_meant(written, meant):
    assert read(one_column(written)).column(1) == [value and Decimal(value) for value in meant]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["03/04/2026", "13/04/2026"], [date(2026, 4, 3), date(2026, 4, 13)]),
        (["3/4/2026", "4/13/2026"], [date(2026, 3, 4), date(2026, 4, 13)]),
        (["03.04.2026", "1.2.2026"], [date(2026, 4, 3), date(2026, 2, 1)]),
        (["11/18/16", "1/2/17"], [date(2016, 11, 18), date(2017, 1, 2)]),
        (["15/01/26", "16/01/26"], [date(2026, 1, 15), date(2026, 1, 16)]),
        (["26/01/15", "26/01/16"], [date(2026, 1, 15), date(2026, 1, 16)]),
        (["5-Jan-24", "17 March 2024"], [date(2024, 1, 5), date(2024, 3, 17)]),
        (["2026年4月3日", "2026/4/5"], [date(2026, 4, 3), date(2026, 4, 5)]),
        (["2026-04-03", "n/a"], [date(2026, 4, 3), None]),
        (["2026-04-03T10:00:00+02:00"], [datetime.fromisoformat("2026-04-03 08:00")]),
        (["4/13/2026 1:05 PM"], [datetime.fromisoformat("2026-04-13 13:05")]),
    ],
)
def test_dates_have_the_value_that_was_meant(written, meant):
    assert read(one_column(written)).column(1) == meant


@pytest.mark.parametrize(
    ("written", "why"),
    [
        (["00123", "456"], "code"),
        (["+4917012345", "5"], "code"),
        (["4111111111111111", "5"], "code"),
        (["1.234", "5"], "mark_unknown"),
        (["1,234", "5"], "mark_unknown"),
        (["1.5", "2,5"], "marks_mixed"),
        (["$5", "€5"], "units_mixed"),
        (["5%", "5"], "units_mixed"),
        (["1", "2", "3", "4", "about 3", "some", "many", "lots"], "strays"),
        (["03/04/2026", "05/06/2026"], "date_order_unknown"),
        (["24/01/15", "23/02/16"], "date_order_unknown"),
    ],
)
def test_what_is_doubtful_stays_text_and_says_why(written, why):
    table = read(one_column(written))
    assert (table.column(1), table.kinds) == (written, {"delimiter", why})
    assert "“Value” stays text" in table.notes


def test_another_column_settles_what_one_leaves_open():
    table = read("Units;Price;Ordered;Sent\n1.234;2,50;03/04/2026;14/04/2026\n")
    assert table.rows == [(1234, Decimal("2.5"), date(2026, 4, 3), date(2026, 4, 14))]


def test_a_first_decimal_far_down_is_not_rounded_away():
    assert sum(read("Amount\n" + "1\n" * 30_000 + "0.25\n").column(0)) == Decimal("30000.25")


def test_a_single_column_is_not_split_at_its_decimal_commas():
    assert read("Betrag\n1,50\n2,25\n").rows == [(Decimal("1.5"),), (Decimal("2.25"),)]


@pytest.mark.parametrize(
    ("text", "columns", "count"),
    [
        ("Name,name,,Name_2,Größe\na,b,1,c,2\n", ["Name", "name_3", "column_3", "Name_2", "Größe"], 1),
        ("Name,Amount,\na,1,x\nb,2,y\n", ["Name", "Amount", "column_3"], 2),
        (",Amount\na,1\nb,2\n", ["column_1", "Amount"], 2),
        ("Region,2025,2026\nWest,10,20\n", ["Region", "2025", "2026"], 1),
        (",2025,,2026,\nRegion,H1,H2,H1,H2\nWest,1,2,3,4\n", ["Region", "2025 H1", "2025 H2", "2026 H1", "2026 H2"], 1),
        ("West,10\nEast,20\n", ["column_1", "column_2"], 2),
        ("Name,City\nAnn,Oslo\nBo,Rome\n\nCy,Bern\n", ["Name", "City"], 3),
        ("Staff list\nName,City,Team\nAnn,Oslo,\nBo,Rome,Blue\n", ["Name", "City", "Team"], 2),
        ("Name,Note,Paid\nAnn,new,\nBo,old,5\n", ["Name", "Note", "Paid"], 2),
        ("Name,Dept,\nAnn,HR,new\nBob,IT,\nCy,IT,\nDi,IT,5\n", ["Name", "Dept", "column_3"], 4),
        ("Name,Amount\nAnn,10\nBob,20\n\nCy,pending\nDi,30\nEd,40\n", ["Name", "Amount"], 5),
        ("A,1,2\nB,3,4\nC,closed,closed\nD,5,6\n", ["column_1", "column_2", "column_3"], 4),
        ("Country,2020,2021\nA,2050,30\nB,300,400\n", ["Country", "2020", "2021"], 2),
        ("Region,Sales,\nRegion,2025,2026\nWest,1,2\n", ["Region", "Sales 2025", "Sales 2026"], 1),
        (
            "Konto;12\nSaldo;5,00\nStand;7\n\nTag;Text;Betrag\n1.2.2026;a;1,50\n2.2.2026;b;2\n",
            ["Tag", "Text", "Betrag"],
            2,
        ),
        ("Name,Amount\n", ["Name", "Amount"], 0),
    ],
)
def test_the_header_is_found_and_every_column_has_a_name_of_its_own(text, columns, count):
    table = read(text)
    assert (table.columns, len(table.rows)) == (columns, count)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Company,Year,Amount\nShell,2024,284\nTotal SA,2024,195\nBP,2024,189\n", [284, 195, 189]),
        ("Item,Units,Amount\nSoap,1,3\nComb,1,4\nColgate Total,2,5\n", [3, 4, 5]),
        ("Item,Units,Amount\nA,1,10\nB,1,20\n,2,7\n", [10, 20, 7]),
        ("Region;Betrag\nW;10\nE;20\nGesamtergebnis;30\n", [10, 20]),
        ("Region,Amount\nW,10\nE,20\nAll,30\n", [10, 20]),
        ("Region,Amount\nW,10\nE,20\n,30\nSource: the census\n", [10, 20]),
        ("Region,Amount\nW,10\nE,20\n,30\nN,5\nS,6\n,11\n,41\n", [10, 20, 5, 6]),
        ("Region,Amount\nW,10\nE,20\nTotal,30\nAverage,15\n", [10, 20]),
        ("Region,Share\nW,33\nE,33\nN,33\nTotal,100\n", [33, 33, 33]),
        ("Region,Price,Amount\nW,4,10\nE,6,20\nTotal,5,30\n", [10, 20]),
        ("Town,Sex,People\nA,Total,7\nA,Male,3\nA,Female,4\nB,Total,11\nB,Male,5\nB,Female,6\n", [3, 4, 5, 6]),
    ],
)
def test_totals_are_left_out_and_rows_that_only_resemble_one_are_not(text, amounts):
    assert read(text).column(-1) == amounts


def test_a_total_beside_the_data_costs_no_row():
    assert read("Name,Amount,,,\na,10,,,\nb,20,,,\nc,30,,Total,60\n").column(1) == [10, 20, 30]


def test_a_version_number_says_nothing_about_amounts():
    assert read("Item;Betrag;Version\nA;1.234;1.2\nB;2.500;2.1\n").column(1) == ["1.234", "2.500"]


def test_two_stray_quotes_between_tabs_swallow_no_rows():
    assert read('N\tNote\tAmount\nA\t"open\t1\nB\tx\t2\nC\t12"\t3\nD\ty\t4\n').column(2) == [1, 2, 3, 4]


def test_a_company_called_total_is_kept_and_counted_in_the_closing_total():
    table = read("Company,Sales\nShell,10\nTotal,7\nTotal Wine,4\nTotal,21\n")
    assert table.rows == [("Shell", 10), ("Total", 7), ("Total Wine", 4)]
    assert table.kinds == {"total_kept", "totals"}


def test_a_total_under_dates_leaves_them_dates_even_if_it_is_stale():
    table = read("Day,Sales\n2026-01-01,10\n2026-01-02,7\nTotal,99\n")
    assert (table.rows, table.kinds) == ([(date(2026, 1, 1), 10), (date(2026, 1, 2), 7)], {"total_differs"})


def test_quotes_hold_line_breaks_and_a_stray_one_swallows_no_rows():
    assert read('Note,Amount\n"two\nlines, ""quoted""",1\n="007",2\n').column(0) == ['two\nlines, "quoted"', "007"]
    table = read('Amount,Note\n1,"open\n2,plain\n3,plain\n')
    assert (table.column(0), table.kinds) == ([1, 2, 3], {"stray_quotes"})


def test_rows_that_an_unquoted_comma_has_shifted_are_pointed_out():
    assert "Smith | Jo | 5" in read("Name,Amount\n" + "Ann,1\n" * 8 + "Smith, Jo,5\n").notes


def test_random_amounts_add_up_exactly_in_every_style():
    chance = random.Random(1)
    for group, mark, form in [(",", ".", "${}"), (".", ",", "{} €"), ("\u00a0", ",", "{}"), ("'", ".", "CHF {}")]:
        amounts = [Decimal(chance.randrange(-(10**9), 10**9)) / 100 for _ in range(200)]
        written = [form.format(f"{abs(each):,.2f}".translate({44: group, 46: mark})) for each in amounts]
        signed = [f"({text})" if each < 0 else text for text, each in zip(written, amounts, strict=True)]
        assert read("Item;Value\n" + "".join(f"x;{each}\n" for each in signed)).column(1) == amounts


def test_any_jumble_of_cells_gives_a_table():
    chance = random.Random(2)
    cells = [
        "",
        "",
        "Total",
        "a",
        "A",
        '"',
        "1",
        "1.234",
        "(2,5)",
        "2026",
        "1/2/2026",
        "5%",
        "-",
        "\x01",
        "'",
        "1e+999",
    ]
    for _ in range(40):
        lines = [
            chance.choice(",;").join(chance.choices(cells, k=chance.randrange(1, 5)))
            for _ in range(chance.randrange(9))
        ]
        for table in read_all("\n".join([*lines, "x"])):
            assert len({name.casefold() for name in table.columns}) == len(table.columns) > 0
