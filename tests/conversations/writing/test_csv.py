import csv
import io
import random

import pytest

from documents.tables.engine.formulas import file_as_text
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import stored, written

ATTACK = "=cmd|' /C calc'!A0"


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.CSV", ";"), ("a.tsv", "\t"), (".csv", ",")])
def test_a_written_formula_is_text_and_the_agent_is_told(api, thread, write, name, delimiter):
    result = write(name, f"Item{delimiter}Sum\n{ATTACK}{delimiter}-5\n")
    assert stored(api, thread, name).decode() == f"Item{delimiter}Sum\n'{ATTACK}{delimiter}-5\n"
    assert "apostrophe" in result["warning"]


def test_a_revision_brings_in_no_formula(api, model, thread, write):
    assert "warning" not in write("a.csv", "a,b\n1,2\n")
    use_tool(api, model, thread, "revise_output_file", name="a.csv", old_text=",2", new_text=",@SUM(A2)")
    assert stored(api, thread, "a_v2.csv") == b"a,b\n1,'@SUM(A2)\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.slk", "ID;P\nC;X1;Y1;E1+1\nE"),
        ("a.xml", '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>'),
        ("a.csv", "sep='\n=1+1"),
    ],
)
def test_a_sheet_whose_formulas_cannot_be_turned_off_is_refused(api, thread, write, name, content):
    assert "Nothing was written" in write(name, content)["error"]
    assert written(api, thread) == []


@pytest.mark.parametrize(
    "text",
    [
        "",
        'a,b,c\r\n-5,+3.25,-1e-5\r\n"-1,200.50",-$5,-12%\r\n-,--, -7\r\n',
        "Betrag;Text\n-1.234,50;Miete\n-5 €;a, -b\n",
        "Betrag\n-1,5\n-2,25\n",
        "a|b\n-5|x\n",
        'a,b\n-5,Refund(late)\n1,"a,=b"\n2,"Notes:\n- one (x)\n- two"\n3,"""=quoted"""\n',
    ],
)
def test_numbers_prose_and_layout_stay_as_written(text):
    assert file_as_text(text) == text


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ('a,b\n"=1+1", =2\n', "a,b\n\"'=1+1\",' =2\n"),
        ("a,b\n-2+3,+A1\n", "a,b\n'-2+3,'+A1\n"),
        ("\ufeff=1,b\r=2,c", "\ufeff'=1,b\r'=2,c"),
        ("sep=;\na;=1", "sep=;\na;'=1"),
        ('a,b\n1,"=unclosed\n=2,3', "a,b\n1,\"'=unclosed\n'=2,3"),
        ('a,b\n1,"x;=1+1;"\n', 'a,b\n1,"x;\'=1+1;"\n'),
        ("1,+cmd|' /C calc'!A0", "1,'+cmd|' /C calc'!A0"),
        ("ID;P\nC;X1;Y1;E1+1", '"ID";P\nC;X1;Y1;E1+1'),
    ],
)
def test_a_formula_is_found_however_the_file_is_laid_out(text, safe):
    assert file_as_text(text) == safe


def test_no_delimiter_that_a_spreadsheet_may_choose_finds_a_formula():
    chance = random.Random(3)
    for _round in range(3000):
        text = "".join(chance.choices([*',,;\t|"" \n\n\ra1', "=A(1)", "+A(1)", "@A(1)"], k=chance.randint(1, 14)))
        for delimiter in ",;\t":
            rows = csv.reader(io.StringIO(file_as_text(text), newline=""), delimiter=delimiter)
            assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))], (text, delimiter)
