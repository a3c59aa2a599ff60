"""A long flat file is built by DuckDB, and has to come out as it does when it is read as a whole."""

import random

import pytest

from documents.tables.engine import flat_columns, flat_files
from documents.tables.engine.building import Builder
from tests.documents.tables.built import read_all

HEADER = "Order;Day;Sent;Customer;Units;Amount;Share;Took;Paid;Code"


def order(number, chance):
    day = f"{chance.randint(1, 28):02}/{chance.randint(1, 12):02}/2026"
    sent = f"2026-03-{chance.randint(1, 28):02}T{chance.randrange(24):02}:{chance.randrange(60):02}:00+02:00"
    amount = f"{chance.randrange(-9999, 999_999) / 100:_.2f} €".replace(".", ",").replace("_", ".")
    customer = chance.choice(["Zoë ", "Colgate Total", '"Ann\n& Bo"', "", '="007"'])
    share, took = f"{chance.randrange(100)}%", f"{chance.randrange(90)}:{chance.randrange(60):02}"
    cells = [f"ORD-{number}", day, sent, customer, chance.randint(1, 900), amount, share, took]
    return ";".join(map(str, [*cells, chance.choice(["true", "false"]), chance.randrange(1000, 9000)]))


@pytest.fixture
def lines():
    chance = random.Random(1)
    return [HEADER, *(order(number, chance) for number in range(400))]


@pytest.fixture
def compared(monkeypatch):
    """Reads the lines both ways, checks that the results agree, and says whether DuckDB built them."""

    def described(table):
        facts = ("columns", "types", "range", "source_rows", "left_out", "casts", "header", "set_aside")
        auxiliary = {role: (each.columns, each.rows) for role, each in table.auxiliary.items()}
        return [table.entry[fact] for fact in facts], table.kinds, table.rows, auxiliary

    def compare(lines):
        text, built, build = "\n".join(lines) + "\n", [], Builder.of_flat_file
        whole = read_all(text)
        for name, value in {"MAX_ROWS_TO_SEARCH": 100, "FIRST_ROWS": 40, "LAST_ROWS": 10}.items():
            monkeypatch.setattr(flat_files, name, value)
        monkeypatch.setattr(flat_columns, "SAMPLE_CELLS", 20)
        monkeypatch.setattr(Builder, "of_flat_file", lambda *given: built.extend(build(*given)) or built)
        assert list(map(described, read_all(text))) == list(map(described, whole))
        return bool(built)

    return compare


def with_cell(line, at, text):
    cells = line.split(";")
    return ";".join([*cells[:at], text, *cells[at + 1 :]])


def test_every_type_is_converted_alike_with_odd_cells_and_a_code_far_from_the_top(lines, compared):
    for row, (at, text) in enumerate([(4, "n/a"), (4, "<500"), (4, "<200"), (1, "Pending"), (5, ""), (9, "0042")], 200):
        lines[row] = with_cell(lines[row], at, text)
    assert compared(["Orders of 2026", "", *lines, ""])


@pytest.mark.parametrize(
    "line", ["", HEADER, "Second half", "Total;;;;77", "North Total;;;;{units}", ";;;;{units};;1%", "a;" * 12]
)
def test_a_sign_of_structure_far_from_the_top_has_the_file_read_as_a_whole(lines, compared, line):
    lines.insert(300, line.format(units=sum(int(each.split(";")[4]) for each in lines[1:300])))
    assert not compared(lines)


def test_a_closing_total_without_a_label_is_still_found(compared):
    amounts = random.Random(2).choices(range(-90_000, 90_000), k=300)
    assert not compared(["Item,Amount", *(f"item,{amount}" for amount in amounts), f"item,{sum(amounts)}"])
