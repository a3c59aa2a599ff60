"""What a query says, or refuses, when a column is not wholly numbers or dates."""

import re

import pytest

from tests.client import ok
from tests.documents.tables.asking import query, refusal, rows


def test_text_that_looks_like_dates_is_not_ranked_and_the_refusal_gives_a_cast_that_works(api, project):
    api.upload(project, "visits.csv", "Guest,Day\nAnn,03/04/2026\nBo,01/02/2027\n")
    api.upload(project, "menu.csv", "Guest,Day\nAnn,Monday\nBo,Friday\n")
    for sql in [
        "SELECT max(day) FROM visits",
        "SELECT avg(day) FROM visits",
        "SELECT arg_max(guest, day) FROM visits",
        "FROM visits ORDER BY 2",
        "SELECT max(trim(day)) FROM visits",
        "SELECT min(d) FROM (SELECT upper(replace(day::VARCHAR, '/', '-')) AS d FROM visits)",
        "FROM visits ORDER BY coalesce(nullif(regexp_replace(day, ' ', ''), ''), 'none')",
        "WITH renamed AS (SELECT day AS d FROM visits) SELECT rank() OVER (ORDER BY d) FROM renamed",
        "FROM visits WHERE day > '2026-06-01'",
        "FROM visits WHERE day BETWEEN '01/01/2026' AND '12/12/2026'",
    ]:
        assert "“Day” is text that looks like" in refusal(api, project, sql), sql
    cast, text = re.search(
        "Write (.*) in its place, or (.*) if you", refusal(api, project, "FROM visits ORDER BY day")
    ).groups()
    assert rows(api, project, f"SELECT arg_max(guest, {cast}), arg_max(guest, {text}) FROM visits") == [["Bo", "Ann"]]

    assert rows(api, project, "SELECT max(strptime(trim(day), '%d/%m/%Y'))::DATE FROM visits") == [["2027-02-01"]]
    harmless = "SELECT v.day, count(DISTINCT v.day) FROM visits v JOIN menu m USING (guest) WHERE v.day != ''"
    assert rows(api, project, f"{harmless} GROUP BY 1 ORDER BY max(m.day)") == [["01/02/2027", 1], ["03/04/2026", 1]]


def test_a_result_says_how_many_cells_it_left_out(api, pages, project):
    amounts = [*range(101, 141, 3), "n.p.", "<500"]
    lines = "".join(f"firm {chr(97 + at)},{amount}\n" for at, amount in enumerate(amounts))
    document = api.upload(project, "firms.csv", f"Firm,Profit\n{lines}")
    result = ok(query(api, project, "SELECT max(profit) FROM firms"))
    assert (result["rows"], result["left_out"]) == ([[140]], [{"table": "firms", "column": "Profit", "cells": 2}])
    assert "left_out" not in ok(query(api, project, "SELECT count(firm) FROM firms"))
    page = pages.get(f"/workspace/projects/{project}/documents/{document}", {"sql": "SELECT sum(profit) FROM firms"})
    assert "2 cells of “Profit”" in page.text


def test_only_the_odd_cells_in_the_selected_rows_count_as_left_out(api, project):
    regions = {"North": [11, 23, "<500", 37], "South": [41, "n.p.", "n.p.", 59, 67], "East": [71, 83, 97], "": ["?"]}
    lines = "".join(f"{region},{amount}\n" for region, amounts in regions.items() for amount in amounts)
    api.upload(project, "firms.csv", f"Region,Profit\n{lines}")
    api.upload(project, "zones.csv", "Region,Zone\nNorth,cold\nSouth,warm\n")
    for sql, cells in {
        "SELECT sum(profit) FROM firms WHERE region = 'North'": [1],
        "SELECT sum(profit) FROM firms WHERE firms.region = 'East'": [],
        "SELECT count(*) FROM firms WHERE profit > 50": [4],
        "SELECT sum(f.profit) FROM firms f JOIN zones USING (region) WHERE zone = 'warm'": [2],
        "WITH north AS (FROM firms WHERE region = 'North') SELECT max(profit) FROM north": [1],
        "SELECT profit FROM firms WHERE region = 'East' AND profit > (SELECT avg(profit) FROM firms)": [4],
    }.items():
        assert [each["cells"] for each in ok(query(api, project, sql)).get("left_out", [])] == cells, sql


@pytest.mark.parametrize(
    ("cells", "sums"),
    [
        (["$9.00", "€10.50", "$12.25"], [["$", 21.25], ["€", 10.5]]),
        (["900.00 Dr", "1,200.50 Cr", "40.25 Dr"], [["Cr", 1200.5], ["Dr", 940.25]]),
    ],
)
def test_the_refusal_for_mixed_units_shows_how_to_sum_each_apart(api, project, cells, sums):
    api.upload(project, "bills.csv", "Payee,Paid\n" + "".join(f'Ann,"{cell}"\n' for cell in cells))
    message = refusal(api, project, "SELECT max(paid) FROM bills")
    unit, cast = re.search("filter by (.*), and use (.*) within", message).groups()
    assert rows(api, project, f"SELECT {unit}, sum({cast}) FROM bills GROUP BY 1 ORDER BY 1") == sums
