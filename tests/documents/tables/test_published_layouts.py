from datetime import date

import pytest
from openpyxl.styles import Alignment

from tests.documents.tables.built import read, read_all, workbook


def test_stacked_tables_are_read_apart_each_under_its_caption():
    sold, bought = read_all("Sold\nGoods,Sum\nHoney,310\nWax,45\n\nBought\nGoods,Sum\nJars,80\nSugar,26\n")
    assert [(each.entry["name"], each.entry["caption"], each.sum("Sum")) for each in (sold, bought)] == [
        ("a", "Sold", 355),
        ("a_bought", "Bought", 106),
    ]


def test_a_narrow_table_above_the_main_one_is_a_table_and_leaves_it_the_plain_name():
    main, small = read_all("Hive,Frames\nA,8\nB,11\n\nDay,Hive,Kilos\nMon,A,4\nTue,B,9\nWed,A,2\n")
    assert (main.entry["name"], main.sum("Kilos"), small.sum("Frames")) == ("a", 15, 19)


def test_a_total_in_one_of_two_tables_side_by_side_costs_the_other_no_row():
    left, right = read_all("Week,Loaves,,Oven,Trays\nw1,51,,Old,6\nw2,64,,New,9\nw3,70,,Total,15\nw4,48,,,\n")
    assert (left.column("Loaves"), right.column("Trays"), right.entry["range"]) == ([51, 64, 70, 48], [6, 9], "D1:E4")


def test_an_empty_column_or_row_inside_one_table_does_not_cut_it():
    table = read("Town,Men,,Women\nAsh,4,,7\nElm,9,,3\n\nFir,2,,8\nYew,5,,1\n")
    assert (table.columns, table.sum("Women")) == (["Town", "Men", "Women"], 19)


@pytest.mark.parametrize(
    "block",
    [
        "By sex,\nBoys,2130\nGirls,2245\n{}\nBy age,\nYoung,3001\nOld,1374\n{}",
        "Boys,2130\nGirls,2245\n{}\nYoung,3001\nOld,1374\n{}",
    ],
)
@pytest.mark.parametrize("closing", ["Total,4375\n", ""])
def test_each_breakdown_of_one_total_is_a_table(block, closing):
    tables = read_all("Group,Pupils\n" + block.format(closing, closing))
    assert [(table.sum("Pupils"), "breakdown" in table.kinds) for table in tables] == [(4375, True)] * 2


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        (
            "Farm,Herd,,,,Acres\n,Cows,,Goats,,\n,Old,Young,Old,Young,\nA,1,7,3,9,50\nB,6,2,8,4,70\n",
            ["Farm", "Herd Cows Old", "Herd Cows Young", "Herd Goats Old", "Herd Goats Young", "Acres"],
        ),
        (
            workbook(
                [["Port", "Ships", None], [None, None, "share"], ["A", 4, 0.5], ["B", 7, 0.2]], ["A1:A2", "B1:C1"]
            ),
            ["Port", "Ships", "Ships share"],
        ),
        ("Day,Rain,Wind\n,mm,km/h\nMon,4,12\nTue,0,31\n", ["Day", "Rain mm", "Wind km/h"]),
        ("Mill,Flour,Bran\n(1),(2),(3)\nA,40,7\nB,55,9\n", ["Mill", "Flour", "Bran"]),
        ("Mill,Flour,Bran\n1,2,3\nA,40,7\nB,55,9\n", ["Mill", "Flour", "Bran"]),
        (
            "Card,4411,Owner,Li\nDay,Shop,Paid,Note\n2026-01-05,A,4,x\n2026-01-06,B,5,y\n",
            ["Day", "Shop", "Paid", "Note"],
        ),
        ('="Code",="Paid"\n="007",4\n="012",5\n', ["Code", "Paid"]),
        ("Shop,1,2,3\nA,40,7,5\nB,55,9,8\n", ["Shop", "1", "2", "3"]),
    ],
)
def test_every_row_of_a_header_names_the_columns_and_none_is_data(source, columns):
    table = read(source)
    assert (table.columns, len(table.rows)) == (columns, 2)


def test_details_of_a_series_are_set_aside_and_tell_equal_names_apart():
    table = read(",Jobs,Jobs\nUnit,000,000\nKind,Trend,Raw\nCount,2,2\nId,J1,J2\n2026-01-01,5.5,6\n2026-02-01,7,8\n")
    assert (table.columns[1:], table.rows[0]) == (["Jobs Trend", "Jobs Raw"], (date(2026, 1, 1), 5.5, 6))
    assert table.auxiliary["set_aside"].column("row_text")[1] == "Kind Trend Raw"


def test_headings_become_a_column():
    table = read("Dish,Sold\nStarters,\nSoup,14\nPâté,9\n\nMains,\nPie,31\nStew,22\n")
    assert table.rows == [
        ("Soup", 14, "Starters"),
        ("Pâté", 9, "Starters"),
        ("Pie", 31, "Mains"),
        ("Stew", 22, "Mains"),
    ]


def test_a_row_that_only_lacks_its_amount_is_no_heading():
    assert read("Name,Paid\nAnn,\nBo,5\nCy,7\nDi,\nEd,9\nFay,3\n").column("Paid") == [None, 5, 7, None, 9, 3]


def test_indentation_becomes_a_column():
    book = workbook(
        [["Place", "Beds"], ["North", 61], ["Ash", 40], ["Elm", 21], ["South", 35], ["Fir", 9], ["Yew", 26]]
    )
    for row in (3, 4, 6, 7):
        book.active.cell(row, 1).alignment = Alignment(indent=1)
    assert read(book).rows == [("Ash", 40, "North"), ("Elm", 21, "North"), ("Fir", 9, "South"), ("Yew", 26, "South")]


def test_a_merged_number_is_repeated_as_a_label_and_not_as_an_amount():
    rows = [["Order", "Postage", "Item"], [501, 4, "Pen"], [None, None, "Ink"], [502, 6, "Pad"]]
    assert read(workbook(rows, ["A2:A3", "B2:B3"])).rows == [(501, 4, "Pen"), (501, None, "Ink"), (502, 6, "Pad")]


def test_a_label_written_once_is_repeated_only_where_the_layout_shows_groups():
    assert read("Lake,Fish,Caught\nTarn,Pike,3\n,Eel,8\nMere,Pike,5\n,Eel,1\n").column(0) == ["Tarn"] * 2 + ["Mere"] * 2
    assert read("Owner,Job,Hours\nAl,Dig,3\n,Mow,8\nBo,Sow,5\n,Cut,1\n").column(0) == ["Al", None, "Bo", None]


def test_every_filled_cell_can_be_queried_at_its_place():
    cells = read(workbook([[], [None, "Stock"], [], [None, "Part", "Left"], [None, "Nut", 4]])).auxiliary["cells"]
    assert cells.columns == ["source_row", "A", "B", "C"]
    assert cells.rows == [(2, None, "Stock", None), (4, None, "Part", "Left"), (5, None, "Nut", "4")]


def test_breakdowns_that_nothing_but_their_sums_sets_apart_are_tables():
    tables = read_all("Group,Pupils\nTotal,4375\nBoys,2130\nGirls,2245\nYoung,3001\nOld,1374\n")
    assert [table.column("Pupils") for table in tables] == [[2130, 2245], [3001, 1374]]


def test_a_column_of_mixed_values_loses_no_row_to_the_title():
    assert len(read("Fact,Value\nName,Rex\nKind,dog\nBorn,2019-01-01\nKilos,9\n").rows) == 4


def test_lone_cells_that_could_be_both_a_table_and_the_next_one_s_title_are_read_to_the_end():
    tables = read_all(
        "Log,,\n2031-02-01,,\n2031-06-14,,\n,2030-09-17,Remark\n72,1999-04-02,31\n,2031-04-19,19 April\n"
        ",Later,14 June 2031\n,,0.4\n,,40%\n,,2031-04-19 16:20:00\n,,noon on 14 june\n,,2030-06-14 10:00:00\n"
    )
    assert 72 in tables[0].column(0)


@pytest.mark.parametrize(
    ("text", "sums"),
    [
        ("Pen,Ewes,Crop,Sacks\nA,41,Rye,7\nB,93,Oats,12\nC,20,Total,19\nD,5,,\nTotal,159,,\n", [159, 19]),
        ("Pen,Ewes,Crop,Sacks\nA,1941,Rye,7\nB,2003,Oats,12\nC,20,Total,19\n", [3964, 19]),
        ("In,Sum,Out,Sum\nFees,41,Rent,7\nBar,93,Gas,12\n,,Wages,50\n", [134, 69]),
        ("In,Sum\nFees,41\nBar,93\nTotal,134\nOut,Paid\nRent,7\nGas,12\n", [134, 19]),
        ("Pen,Ewes,Rams,Lambs\nA,1,2,41\nB,4,7,93\nVan,Trips,Stops,Miles\nC,3,9,7\nD,8,5,12\n", [134, 19]),
    ],
)
def test_tables_that_touch_are_read_apart(text, sums):
    assert [table.sum(-1) for table in read_all(text)] == sums


def test_a_row_that_may_head_a_touching_table_is_pointed_out():
    assert "like_a_header" in read("Pen,Ewes\nA,41\nB,93\nVan,Miles\nC,7\nD,12\nE,30\n").kinds


@pytest.mark.parametrize(
    "text",
    [
        "Pen,Ewes\nA,410\nB,\nC,1913\nD,77\nE,5200\n",
        "Pen,2024,2025,2026\nA,410,377,5\nB,2051,2031,1962\nC,93,12,880\nD,7,64,3100\n",
    ],
)
def test_amounts_that_look_like_years_start_no_table(text):
    assert len(read(text).rows) == text.count("\n") - 1
