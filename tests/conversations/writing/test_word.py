import io
import subprocess
import sys

import docx
import pytest

from conversations.writing.formats import make


def opened(text):
    return docx.Document(io.BytesIO(make("a.docx", text).data))


def test_blocks_get_words_own_styles():
    file = opened("# One\n\nText\nmore\n\n### Three\n\n> Said\n\n```py\nif a < b:\n\tpass\n```")
    assert [(each.style.name, each.text) for each in file.paragraphs] == [
        ("Heading 1", "One"),
        ("Normal", "Text\nmore"),
        ("Heading 3", "Three"),
        ("Quote", "Said"),
        ("Source Code", "if a < b:\n\tpass"),
    ]


def test_emphasis_nests_and_control_characters_do_no_harm():
    runs = opened("**a *b*** ~~c\x0bd~~").paragraphs[0].runs
    looks = [(run.text, run.bold, run.italic, run.font.strike) for run in runs if run.text.strip()]
    assert looks == [("a ", True, None, None), ("b", True, True, None), ("c d", None, None, True)]


def test_each_list_counts_by_itself_and_an_item_has_one_mark():
    file = opened("1. a\n   - b\n\n   more\n2. c\n\nText\n\n5. d")
    marks = {each.text: each._p.xpath(".//w:numPr/*/@w:val") for each in file.paragraphs}
    assert marks["a"] == marks["c"] != marks["d"]
    assert (marks["b"][0], marks["more"]) == ("1", [])
    start = f"w:num[@w:numId={marks['d'][1]}]//*[local-name()='startOverride']/@w:val"
    assert file.part.numbering_part.element.xpath(start) == ["5"]


def test_a_table_keeps_its_cells_and_repeats_its_header():
    [table] = opened("| a | b |\n|---|--:|\n| x \\| y | 1<br>2 |\n| z |").tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [["a", "b"], ["x | y", "1\n2"], ["z", ""]]
    assert len(table._tbl.xpath(".//w:tblHeader")) == 1


def test_a_table_too_wide_for_word_is_split():
    assert [len(table.columns) for table in opened("|a" * 70 + "\n" + "|-" * 70).tables] == [63, 7]


def test_only_web_addresses_are_linked_and_nothing_is_loaded():
    file = opened("[a](https://example.com/?a&b) ![b](https://example.com/b.png) [c](//host/share) [d](ms-word:x)")
    outside = [
        (link.reltype.rpartition("/")[2], link.target_ref) for link in file.part.rels.values() if link.is_external
    ]
    assert outside == [("hyperlink", "https://example.com/?a&b"), ("hyperlink", "https://example.com/b.png")]
    assert file.paragraphs[0].text == "a b c d"


@pytest.mark.parametrize(
    ("latex", "path", "text"),
    [
        (r"\frac{a}{b}", "m:f/m:den", "b"),
        (r"\sqrt[3]{x}", "m:rad/m:deg", "3"),
        ("x_i^2", "m:sSubSup/m:sup", "2"),
        (r"\sum_{i}^{n} x", "m:nary/m:e", "x"),
        (r"\hat{y}", "m:acc/m:e", "y"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "m:d/m:e/m:m/m:mr[2]", "34"),
    ],
)
def test_a_formula_becomes_an_equation(latex, path, text):
    assert "".join(opened(f"$${latex}$$").element.xpath(f"//m:oMath/{path}//m:t/text()")) == text


def test_prices_and_unreadable_formulas_stay_text():
    assert opened(r"from $5 to $8, \(\unknown\)").paragraphs[0].text == r"from $5 to $8, \(\unknown\)"


def test_arabic_and_hebrew_keep_their_emphasis_and_direction_inside_english():
    [paragraph] = opened("Say **שלום עולם (טוב)** or *مرحبا* now.").paragraphs
    looks = [(run.text, run.font.rtl, run.font.cs_bold, run.font.cs_italic) for run in paragraph.runs]
    assert [look for look in looks if any(look[1:])] == [
        ("שלום עולם (טוב)", True, True, None),
        ("مرحبا", True, None, True),
    ]
    assert not paragraph._p.xpath("w:pPr/w:bidi")


def test_a_run_ends_where_its_direction_changes():
    english, hebrew = opened("The שלום עולם one.\n\nשלום Acme Ltd, עולם.").paragraphs
    assert [(run.text, run.font.rtl) for run in english.runs] == [("The ", None), ("שלום עולם", True), (" one.", None)]
    assert [(run.text, run.font.rtl) for run in hebrew.runs] == [("שלום ", True), ("Acme Ltd", None), (", עולם.", True)]
    assert hebrew._p.xpath("w:pPr/w:bidi")


def test_a_right_to_left_table_starts_on_the_right():
    [table] = opened("| שם | b |\n|---|---|\n| דוד | c |").tables
    assert table._tbl.xpath("w:tblPr/w:bidiVisual")
    assert len(table._tbl.xpath(".//w:pPr/w:bidi")) == 2


def test_the_zoom_has_the_percentage_that_the_schema_requires():
    assert opened("a").settings.element.xpath("w:zoom/@w:percent") == ["100"]


def test_the_libraries_are_not_loaded_until_they_are_needed():
    code = "import sys, django; django.setup(); import deerflow_site.urls; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "conversations.writing.formats" in loaded
    assert not {"docx", "typst", "xlsxwriter", "latex2mathml"} & set(loaded)
