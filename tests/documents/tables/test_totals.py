import random

import pytest

from tests.documents.tables.built import read


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Isle,Sheep\nSkerry,4127\nHolm,9310\nCalf,2268\nThe Isles,15705\n", [4127, 9310, 2268]),
        ("Isle,Sheep\nThe Isles,15705\nSkerry,4127\nHolm,9310\nCalf,2268\n", [4127, 9310, 2268]),
        ("品名,金额\n茶,31\n米,12\n合　 计,43\n", [31, 12]),
        ("Bank,Lock,Boats\nEast,A,31\nEast,B,12\nEast,,43\nWest,C,7\nWest,D,22\nWest,,29\n", [31, 12, 7, 22]),
        ("Area,Jobs\nLand,9150\nNorth,5321\nA,2204\nB,3117\nSouth,3829\nC,1908\nD,1921\n", [2204, 3117, 1908, 1921]),
        ("Fuel,A,B\nGas,412.3,90.1\nOil,207.6,33.3\nCoal,96.2,71.8\nEnergy,716.2,195.1\n", [90.1, 33.3, 71.8]),
        ("Area,Year,Jobs\nA,2025,31\nA,2026,35\nB,2025,12\nB,2026,19\nAll,2025,43\nAll,2026,54\n", [31, 35, 12, 19]),
        (
            "Item,Sum\nFees,910\nGifts,355\nTotal in,1265\nRent,400\nFuel,131\nTotal out,531\nSurplus,734\n",
            [910, 355, 400, 131],
        ),
        ("Area,Guests\nEurope,70\nof which France,22\nAsia,41\nTotal,111\n", [70, 41]),
        (
            "Area,Guests\nA,70\nB,41\nC,n.p.\nSubtotal,118\nD,5\nE,9\nSubtotal,14\nF,3\nG,8\nSubtotal,11\nTotal,143\n",
            [70, 41, None, 5, 9, 3, 8],
        ),
    ],
)
def test_a_total_is_found_at_any_level_under_any_label(text, amounts):
    assert [each and float(each) for each in read(text).column(-1)] == amounts


@pytest.mark.parametrize(
    "text",
    [
        "Day,Garage,Paid\n2026-05-01,Avia,41.20\n2026-05-08,Total,41.20\n2026-05-15,Jet,30.55\n",
        "Day,Garage,Paid\n2026-05-01,Avia,20\n2026-05-08,Jet,40\n2026-05-15,Total,60\n",
        "Drink,Price\nTea,2.10\nJuice,3.40\nWine,5.50\nMilk,1.25\n",
        "Buyer,Net,Tax,Gross\nAl,199.99,38.00,237.99\nBo,399.98,76.00,475.98\nCy,599.97,113.99,713.96\n",
        "Step,Cells\na,1024\nb,1024\nc,2048\nd,4096\ne,8192\n",
    ],
)
def test_a_sum_by_chance_costs_no_row(text):
    assert len(read(text).rows) == text.count("\n") - 1


def test_plain_records_lose_no_row():
    chance = random.Random(3)
    for count in (5, 12, 40, 300, 3000):
        lines = [
            f"{chance.choice(['Ann', 'Bo', 'Cy', ''])},{chance.choice('XYZ')},{chance.randint(1, 9)},"
            f"{chance.lognormvariate(3, 1.5):.2f}\n"
            for _ in range(count)
        ]
        assert len(read("Seller,Shop,Units,Paid\n" + "".join(lines)).rows) == count


def test_a_total_is_marked_and_can_be_queried():
    table = read("Isle,Sheep\nSkerry,41\nHolm,93\nTotal,134\n")
    assert (table.entry["set_aside"], table.entry["source_rows"]) == ([[4, "total"]], [[2, 3]])
    assert table.auxiliary["set_aside"].rows == [("Total", 134, 4, "total", "Total 134")]


def test_records_with_gaps_and_round_amounts_lose_no_row():
    chance, lines = random.Random(4), []
    for _ in range(200):
        fine = chance.choice([10_000, 20_000, 30_000, 50_000])
        lines.append(f"{chance.choice(['Ann', 'Bo', 'Cy', ''])},{chance.choice('XYZ')},{fine},{fine}\n")
    assert len(read("Driver,Court,Fine,Due\n" + "".join(lines)).rows) == 200


def test_rows_that_overlap_under_one_total_are_pointed_out():
    assert "overlapping" in read("Group,Pupils\nTotal,101\nBoys,44\nGirls,57\nPoor,30\nWhite,85\n").kinds


def test_outline_numbers_show_which_rows_include_others():
    table = read("No,Item,Sum\n1,Owned,540\n1.1,Cash,120\n1.2,Stock,420\n2,Owed,310\n2.1,Loans,270\n2.2,Bills,40\n")
    assert (table.column("Sum"), table.column("parent")) == ([120, 420, 270, 40], ["Owned"] * 2 + ["Owed"] * 2)


def test_a_sum_with_too_little_evidence_stays_and_is_pointed_out():
    table = read("Land,People\nA,68000\nB,48000\nC,59000\nABC,175000\nD,124000\n")
    assert (len(table.rows), table.kinds) == (5, {"total_kept"})
