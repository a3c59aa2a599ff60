"""Balances, rates and totals that are no sum of the rows beside them."""

import random

import pytest

from tests.documents.tables.built import read, read_all, workbook

OWNED_AND_OWED = "Item,Sum\nBarn,9120\nSeed,3341\nTotal in,12461\nBank,3000\nMill,1114\nTotal out,4114\n"
CATCH = {"Aland": [48211, 39034], "Brae": [7719, 12840], "Cove": [30562, 8127], "Dale": [15903, 27716]}


def amounts(text, column=-1):
    return [each for table in read_all(text) for each in table.column(column)]


def line(name, *parts):
    return ",".join([name, *(str(sum(column)) for column in zip(*(CATCH[each] for each in parts), strict=True))]) + "\n"


@pytest.mark.parametrize("label", ["Share capital", "Oma pääoma"])
def test_an_item_that_equals_a_difference_of_totals_stays_and_is_pointed_out(label):
    tables = read_all(f"{OWNED_AND_OWED}{label},8347\n")
    assert [each for table in tables for each in table.column("Sum")] == [9120, 3341, 3000, 1114, 8347]
    assert f"Check before summing: {label} 8347" in tables[-1].notes


@pytest.mark.parametrize("label", ["Net", "Surplus", ""])
def test_a_difference_of_totals_that_is_labelled_as_one_or_not_at_all_is_set_aside(label):
    assert amounts(f"{OWNED_AND_OWED}{label},8347\n") == [9120, 3341, 3000, 1114]


def test_the_balances_of_a_statement_are_set_aside_and_its_sales_are_not():
    text = "Item,Sum\nSales,91250\nGoods,40112\nGross profit,51138\nRent,9100\nWages,30417\nOperating profit,11621\n"
    assert amounts(text) == [91250, 40112, 9100, 30417]


def test_a_reserve_that_is_named_like_a_balance_stays_where_a_total_includes_it():
    text = "Item,Sum\nBarn,9120\nLoan,-1114\nNet assets,8006\nShares,2150\nProfit kept,5856\nTotal funds,8006\n"
    assert amounts(text) == [9120, -1114, 2150, 5856]


def test_a_difference_that_a_further_balance_carries_on_from_is_set_aside():
    text = f"{OWNED_AND_OWED}GM,8347\nRent,911\nWages,2204\nTotal costs,3115\nProfit,5232\n"
    assert amounts(text) == [9120, 3341, 3000, 1114, 911, 2204]


def test_round_subtotals_are_found_where_a_labelled_total_adds_up_only_without_them():
    text = "Line,Plan\nStaff,9000\nLead,6000\nAide,3000\nTrips,700\nRail,400\nBeds,300\n"
    assert amounts(f"{text}Total,9700\n") == [6000, 3000, 400, 300]
    assert len(amounts(text)) == 6


def test_a_closing_mean_is_found_under_any_label():
    assert amounts("Pupil,A,B,C\nAl,41,77,63\nBo,93,52,88\nCy,68,95,47\nForm,67.3,74.7,66.0\n") == [63, 88, 47]


def test_a_payment_of_the_days_invoices_is_a_record():
    rows = [(13, "Bill", "410.27"), (13, "Fee", "931.15"), (13, "Paid", "1341.42"), (20, "Bill", "7"), (21, "Fee", "9")]
    assert len(amounts("Day,Text,Sum\n" + "".join(f"2026-02-{day},{text},{paid}\n" for day, text, paid in rows))) == 5


def test_a_small_row_that_a_scattered_total_leaves_out_is_pointed_out():
    text = "Port,Cod,Ling\n" + line("Country", *CATCH) + line("Aland", "Aland") + "Quay,310,122\n"
    assert "overlapping" in read(text + "".join(line(name, name) for name in list(CATCH)[1:])).kinds


def test_an_accounts_opening_and_closing_balances_are_no_transactions():
    text = (
        "Day,Text,Sum\n2026-03-01,Opening balance,4107\n2026-03-04,Fuel,-62\n2026-03-19,Pay,2213\n"
        "2026-03-31,Closing balance,6258\n"
    )
    assert amounts(text) == [-62, 2213]


def test_totals_are_found_wherever_their_parts_stand():
    groups = {"Bight": ["Aland", "Dale"], "Coast": ["Brae", "Cove"], "Country": list(CATCH)}
    text = "Port,Cod,Ling\n" + "".join(line(name, *groups.get(name, [name])) for name in sorted([*CATCH, *groups]))
    assert amounts(text, "Port") == list(CATCH)


def test_scattered_totals_are_found_in_a_table_by_place_and_year():
    groups = {"Bight": ["Aland", "Dale"], "Coast": ["Brae", "Cove"], "World": list(CATCH)}
    lines = [
        f"{name},{2025 + at},{sum(CATCH[each][at] for each in groups.get(name, [name]))}\n"
        for name in sorted([*CATCH, *groups])
        for at in (0, 1)
    ]
    assert amounts("Port,Year,Tons\n" + "".join(lines), "Port") == sorted([*CATCH, *CATCH])


@pytest.mark.parametrize("rate", ["Pass rate,81.6,74.9,68.3", "Slagingskans,81.6,74.9,68.3", "Passed,82%,75%,68%"])
def test_a_rate_among_counts_is_set_aside(rate):
    table = read(f"Result,A,B,C\nPass,4127,3310,2268\nFail,931,1109,1053\nTotal,5058,4419,3321\n{rate}\n")
    assert (table.column("A"), table.entry["set_aside"]) == ([4127, 931], [[4, "total"], [5, "rate"]])


def with_percent_format(rows, *cells):
    book = workbook(rows)
    for cell in cells:
        book.active[cell].number_format = "0.0%"
    return book


def test_a_row_that_is_formatted_as_percentages_is_a_rate():
    rows = [["Pen", "A", "B"], ["Ewes", 410, 377], ["Rams", 93, 12], ["Lambs", 7, 64], ["Shorn", 0.125, 0.4]]
    table = read(with_percent_format(rows, "B5", "C5"))
    assert (table.column("A"), table.entry["set_aside"]) == ([410, 93, 7], [[5, "rate"]])


@pytest.mark.parametrize(("others", "kinds"), [((410, 93), {"units_mixed"}), ((0.5, 1), set())])
def test_a_percentage_among_counts_is_not_added_to_them(others, kinds):
    rows = [["Pen", "A", "B"], ["Ewes", others[0], 377], ["Rams", 0.125, 12], ["Lambs", others[1], 64]]
    assert read(with_percent_format(rows, "B3")).kinds == kinds


@pytest.mark.parametrize("again", ["Ewes,80.4\nRams,18.2\nLambs,1.4\nTotal,100\n", "Ewes,4.1\nRams,2.5\nLambs,0.7\n"])
def test_counts_that_are_given_again_as_shares_or_rates_are_two_tables(again):
    counts, shares = read_all(f"Pen,Head\nCounted:\nEwes,410\nRams,93\nLambs,7\nTotal,510\nRelative:\n{again}")
    assert (counts.column("Head"), len(shares.rows), shares.entry["caption"]) == ([410, 93, 7], 3, "Relative:")


def test_a_rate_without_proof_stays_and_is_pointed_out():
    table = read("Measure,A,B\nBirths,4127,3310\nDeaths,2931,3109\nMoves,7002,6514\nFertility rate,1.7,1.9\n")
    assert (len(table.rows), table.kinds) == (4, {"rates_kept"})


def test_a_row_that_its_total_passes_over_is_part_of_its_neighbour():
    table = read(
        "Trade,Men,Women\nFarms,4127,3310\nMills,9310,7268\nflour,2204,911\nShops,1908,5921\nTotal,15345,16499\n"
    )
    assert (table.sum("Men"), table.entry["set_aside"]) == (15345, [[4, "part"], [6, "total"]])


def test_a_row_that_may_be_a_total_with_withheld_parts_is_pointed_out():
    assert "Check before summing: Shire" in read("Town,Beds\nA,4127\nB,x\nC,931\nD,2268\nE,1500\nShire,8871\n").notes


@pytest.mark.parametrize("seed", range(6))
def test_a_list_of_multiples_loses_no_row_to_a_name_like_a_balance_or_a_rate(seed):
    chance = random.Random(seed)
    names = [f"Lot {chr(65 + at) * 2}" for at in range(24)] + ["Profit share", "Balance bike", "Index cards"]
    chance.shuffle(names)
    prices = [chance.randint(1, 30) * 50 for _ in names]
    lines = (f"{name},{price},{price * 1.2:.2f}\n" for name, price in zip(names, prices, strict=True))
    assert len(read("Item,Net,Gross\n" + "".join(lines)).rows) == len(names)
