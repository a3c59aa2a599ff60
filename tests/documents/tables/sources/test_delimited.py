import csv
import io
import random

import pytest

NOTICE = "".join(f"Notice {number}: for your records\n" for number in range(30)) + "\n"


@pytest.fixture
def cells(sheets):
    def read(text):
        [sheet] = sheets("a.csv", text)
        return [[cell.strip() for cell in row] for row in sheet.rows if row]

    return read


@pytest.mark.parametrize("above", ["", NOTICE])
@pytest.mark.parametrize("cell", ["{}\t", "\t{}", '"{}\t"', '"{}"\t', '\t"{}"', "{}  \t "])
@pytest.mark.parametrize("delimiter", ",;")
def test_tabs_that_pad_cells_are_not_the_delimiter(cells, above, cell, delimiter):
    rows = [[cell.format(f"0{at}"), "Kiosk", cell.format(f"{at}.50"), "card"] for at in range(3)]
    text = above + "".join(delimiter.join(row) + "\n" for row in [["Order", "Shop", "Paid", "By"], *rows])
    assert cells(text)[-4:] == [
        ["Order", "Shop", "Paid", "By"],
        *([f"0{n}", "Kiosk", f"{n}.50", "card"] for n in "012"),
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ('Day,Paid,In\nMon,"1,200.50"\t,HKD\n', ["Mon", "1,200.50", "HKD"]),
        ("Name\tNote\tPaid\nAnn\tred, blue,\t5\nBo\tred, green\t6\n", ["Bo", "red, green", "6"]),
        ("Name\tPaid\tNote\nAnn\t1,5\t\nBo\t2,5\t\n", ["Bo", "2,5", ""]),
        ('Code,Paid,By\nA,5,x\nB,6,y\n="1,2",7,z\n', ['="1,2"', "7", "z"]),
        ('Item,Paid\nNail,1\nTap,2\n"5" pipe, long",3\n', ['5" pipe, long', "3"]),
        ("Name,Tags,Note\nAnn,a|b\nBo,c|d,new\nCy,e|f\nDi,g|h,old\nEd,i|j\n", ["Ed", "i|j"]),
        ("Prices, May\nItem;Paid\nTea;1,50\n", ["Tea", "1,50"]),
    ],
)
def test_punctuation_inside_a_cell_splits_nothing(cells, text, last):
    assert cells(text)[-1] == last


@pytest.mark.parametrize(
    "lines",
    [
        ["Remark", "Came early", "Seal broken; box dented"],
        ["Remark", "Late; wet", "Fine", "Torn; dirty; open", "Fine"],
        ["Remark", "Fine", "Late, wet", "Torn, open"],
        ["Remark", "This | that"],
    ],
)
def test_one_column_keeps_its_rows_whatever_they_hold(cells, lines):
    assert cells("\n".join(lines)) == [[line] for line in lines]


@pytest.mark.parametrize(
    "lines",
    [
        ["Day,From,Paid", "Mon,Mill,5", 'Tue,",6', 'Wed,",7', "Thu,Forge,8"],
        ["Day,From,Paid", "Mon,Mill,5", 'Tue,",6', "Wed,Forge,7", 'Thu,",8', 'Fri,",9'],
        ["Day,Paid,From", "Mon,5,Mill", 'Tue,6,"', 'Wed,7,"'],
        ["Day,From,For,Paid", "Mon,Mill,Oats,5", "Mon,Mill,Rye,5", 'Tue,",",6'],
        ["Day,Item,Paid", 'Mon,"best pipe,5', "Tue,Tap,6", 'Wed,Pipe 12",7'],
    ],
)
def test_stray_quotes_fold_no_lines_together(sheets, lines):
    [sheet] = sheets("a.csv", "\n".join(lines))
    assert sheet.rows == [line.split(",") for line in lines]
    assert sheet.notes == [{"kind": "stray_quotes"}]


def test_a_stray_quote_does_not_undo_the_quoting_of_other_rows(cells):
    text = 'Paid,Note\n1,"two\nlines"\n2,"open\n3,"a, b"\n'
    assert cells(text)[1:] == [["1", "two\nlines"], ["2", '"open'], ["3", "a, b"]]


def test_an_address_that_has_the_commas_of_two_rows_is_one_cell(cells):
    assert cells('Name,Address\nAnn,"1 High St\nLeeds, UK"\n')[1:] == [["Ann", "1 High St\nLeeds, UK"]]


def test_what_a_csv_writer_wrote_is_read_back(cells, monkeypatch):
    monkeypatch.setattr("documents.tables.engine.sources.quoting.BATCH_LINES", 3)
    chance = random.Random(3)
    words = ["plain", "a, b", "x; y", 'say "hi"', '12"', "two\nlines", "p, q\nr, s", "", "7.5", "u|v"]
    for _ in range(150):
        width = chance.randrange(2, 6)
        rows = [[f"Head {at}" for at in range(width)]]
        rows += [[str(at), *chance.choices(words, k=width - 1)] for at in range(chance.randrange(1, 9))]
        file = io.StringIO()
        quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(file, delimiter=chance.choice(",;\t|"), quoting=quoting).writerows(rows)
        assert cells(file.getvalue()) == rows
