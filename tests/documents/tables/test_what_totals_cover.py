from decimal import Decimal

import pytest

from tests.documents.tables.built import read, read_all


def test_groups_with_nearly_equal_round_sums_are_no_breakdowns_of_one_total():
    table = read(
        "Fund,Plan,Spent\nPort,150700,97116\nQuays,75300,41237\nEast,40100,30118\nWest,35200,11119\n"
        "Boats,75400,55879\nTugs,50800,20456\nPilots,24600,35423\n"
    )
    assert (table.column("Plan"), table.kinds) == ([40100, 35200, 50800, 24600], {"totals"})


@pytest.mark.parametrize("ids", ["R-{}", "70{}"])
@pytest.mark.parametrize("payee", ["Sweep", "Total Care"])
def test_a_record_with_an_id_of_its_own_is_no_total(ids, payee):
    rows = [("Ash", "9731.15"), ("Oak", "4402.70"), (payee, "14133.85"), ("Yew", "61.00"), ("Fir", "18.20")]
    lines = "".join(f"{ids.format(at)},{name},{paid}\n" for at, (name, paid) in enumerate(rows))
    assert len(read(f"Ref,Payee,Paid\n{lines}").rows) == 5


@pytest.mark.parametrize(
    "text",
    [
        "No,Crop,Sacks\n0,Rye,41\n1,Oats,93\n2,Peas,20\n3,Total,154\n",
        "Code,Isle,Ewes,Sacks\nZ1,A,41270,4100\nZ2,B,93101,1931\nZ3,C,22683,7207\nZ4,Isles,157054,13238\n",
    ],
)
def test_a_numbered_total_is_found_by_its_label_or_by_several_columns(text):
    assert read(text).entry["set_aside"] == [[5, "total"]]


@pytest.mark.parametrize("closing", ["", "Total funds,8347\n"])
def test_the_only_item_of_a_section_is_no_balance(closing):
    text = (
        "Item,Sum\nOwned:\nBarn,9120\nSeed,3341\nTotal owned,12461\nOwed:\nBank,3000\nMill,1114\nTotal owed,4114\n"
        f"Funds:\nReserve,8347\n{closing}"
    )
    assert [each for table in read_all(text) for each in table.column("Sum")] == [9120, 3341, 3000, 1114, 8347]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Herds\nIsle,Ewes,Rams\n,1000,1000\nA,41,7\nB,93,12\nC,20,6\n", [7, 12, 6]),
        ("Boat,Catch\nA,310\nB,42\nC,977\nD,150\nTotal,1479\nBoats,4\nBest,977\n", [310, 42, 977, 150]),
        ("Vote,Heads\nAye,1203\nshare,60.2\nNay,557\nshare,27.9\nNone,240\nshare,12.0\nTotal,2000\n", [1203, 557, 240]),
        (
            "Bill,Sum\nA,3107\nB,4211\nTo next page,7318\nFrom last,7318\nC,950\nD,1333\nTotal,9601\n",
            [3107, 4211, 950, 1333],
        ),
        ("Bill,Sum\nA,3107\nB,4211\nC,950\nAdded,333\nTotal,8268\n", [3107, 4211, 950, 333]),
        ("Bill;Sum\nA;1'200.–\nB;45.50\nC;-30.-\n", [1200, Decimal("45.5"), -30]),
        ("Bill;Sum\nA;712.345\nB;601.200\nTotal;1.313.545\n", [712345, 601200]),
        ("Bill;Sum\nA;1.200,-\nB;45\n", [1200, 45]),
    ],
)
def test_each_amount_counts_once(text, amounts):
    assert read(text).column(-1) == amounts


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Port,Tons\nA,51270\nB,42101\nAB,93371\nC,7342\nD,811\nTotal,101524\nBy rail,2950\n", "By rail 2950"),
        ("Port,Tons\nTarget,900\nA,51273\nB,42109\nC,73421\nTotal,166803\n", "Target 900"),
        ("Pen,Goats\nFarm,11\nA,1\nB,6\nC,4\n", "Farm 11"),
    ],
)
def test_a_row_that_the_sums_do_not_explain_is_pointed_out(text, named):
    assert f"Check before summing: {named}" in read(text).notes


def test_a_note_names_the_first_rows_that_were_set_aside():
    text = "".join(
        f"a,{300 + at}\nb,{511 * at}\nTotal {name},{300 + 512 * at}\n" for at, name in enumerate("PQRSTU", 1)
    )
    notes = read(f"Lot,Bales\n{text}").notes
    assert "Total P 812 / Total Q 1324 / Total R 1836 / Total S 2348 / Total T 2860 / …" in notes


def test_tables_of_one_sheet_have_different_captions():
    tables = read_all("Stock\nTree,Pots\nAsh,4\nOak,9\n\nStock\nTool,Owned\nHoe,2\nAxe,5\n")
    assert [table.entry["caption"] for table in tables] == ["Stock", "Stock (2)"]
