"""Known figures are laid out in the ways that offices publish them, and a plain sum has to give them back."""

import csv
import io
import random
from dataclasses import dataclass
from itertools import product

import pytest

from tests.documents.tables.built import read_all, workbook

SYLLABLES = ["ba", "dor", "fen", "gil", "hus", "ker", "lom", "nav", "pra", "wick"]


@dataclass
class Published:
    rows: list
    sums: list
    count: int


def name(chance):
    return "".join(chance.choices(SYLLABLES, k=4)).title()


def header(chance, labels, width):
    names = [name(chance) for _ in range(width)]
    stub, blank = [name(chance) for _ in range(labels)], [""] * labels
    rows = [stub + names]
    if width % 2 == 0 and chance.random() < 0.5:
        rows = [stub + [cell for each in names[::2] for cell in (each, "")], blank + ["Men", "Women"] * (width // 2)]
    numbers = [f"({number})" for number in range(1, labels + width + 1)]
    return rows + chance.choice([[], [], [blank + ["tonnes"] * width], [numbers]])


def published(chance):
    width, form = chance.randint(2, 4), chance.choice(["headings", "indented", "flat", "repeated", "once"])
    has_two_labels, is_above = form in ("repeated", "once"), form == "indented" or chance.random() < 0.3
    has_subtotals = form == "indented" or chance.random() < 0.7
    wording, leaves, body = chance.choice(["Total", "{} total", "小 计", "{}", ""]), [], []

    def sums(parts):
        return [round(sum(column)) for column in zip(*parts, strict=True)]

    for _ in range(chance.randint(2, 4)):
        # The figures are rounded after they are added up, so totals are slightly off.
        parts = [[chance.uniform(200, 90_000) for _ in range(width)] for _ in range(chance.randint(2, 6))]
        group, leaves = name(chance), leaves + parts
        rows = [["  " * (form == "indented") + name(chance), *map(round, part)] for part in parts]
        if has_subtotals:
            label = group if form == "indented" else wording.format(group)
            rows.insert(0 if is_above else len(rows), [label, *sums(parts)])
        if has_two_labels:
            rows = [[group if form == "repeated" or not at else "", *row] for at, row in enumerate(rows)]
        body += [[group], *rows, []] if form == "headings" else rows
    if chance.random() < 0.7:
        total = [chance.choice(["Total", "Grand total", name(chance)]), *[""] * has_two_labels, *sums(leaves)]
        body.insert(0 if is_above else len(body), total)
    rows = [
        [f"Table of {name(chance)}"],
        *[[]] * chance.randint(0, 1),
        *header(chance, 1 + has_two_labels, width),
        *body,
    ]
    rows += chance.choice([[], [["Source: our survey"]], [[], ["Figures are rounded."]]])
    return Published(rows, [sum(map(round, column)) for column in zip(*leaves, strict=True)], len(leaves))


def with_scattered_totals(chance):
    """Places, their regions and the whole in one alphabetical list, with a rate at its end."""
    width = chance.randint(3, 4)
    regions = [
        [[chance.randint(2000, 900_000) for _ in range(width)] for _ in range(chance.randint(2, 4))]
        for _ in range(chance.randint(2, 3))
    ]
    leaves = [place for region in regions for place in region]
    totals = [list(map(sum, zip(*parts, strict=True))) for parts in (*regions, leaves)]
    body = sorted([name(chance), *figures] for figures in leaves + totals)
    if chance.random() < 0.5:
        body.append([name(chance), *(round(100 * a / b, 2) for a, b in zip(totals[0], totals[-1], strict=True))])
    return Published([*header(chance, 1, width), *body], totals[-1], len(leaves))


def arranged(chance, tables):
    if len(tables) == 1 or chance.random() < 0.6:
        return [row for table in tables for row in (*table.rows, [])]
    left, right = (table.rows for table in tables)
    width, height = max(map(len, left)) + 1, max(len(left), len(right))
    left, right = (rows + [[]] * (height - len(rows)) for rows in (left, right))
    return [[*one, *[""] * (width - len(one)), *other] for one, other in zip(left, right, strict=True)]


def saved(chance, rows):
    if chance.random() < 0.5:
        return workbook([[None if cell == "" else cell for cell in row] for row in rows])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("layout", "seed"), [*product([published], range(25)), *product([with_scattered_totals], range(8))]
)
def test_a_plain_sum_gives_the_figures_back(layout, seed):
    chance = random.Random(seed)
    tables = [layout(chance) for _ in range(chance.randint(1, 2))]
    found = [
        ([table.sum(at) for at, kind in enumerate(table.entry["types"]) if kind == "BIGINT"], len(table.rows))
        for table in read_all(saved(chance, arranged(chance, tables)))
    ]
    assert sorted(found) == sorted((table.sums, table.count) for table in tables)
