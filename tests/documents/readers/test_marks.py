"""Each mark that carries meaning, in each format that can store it."""

import functools

import pytest

from documents.readers import marks
from documents.readers.numerals import numeral
from documents.readers.remarks import without_remarks
from documents.readers.symbols import as_drawn
from tests.documents.readers import converting
from tests.documents.readers.marked_files import MANUAL, in_format

DOCUMENTS, WORKBOOKS, DECKS = ["docx", "doc", "rtf", "odt"], ["xlsx", "xls", "ods"], ["pptx", "ppt", "odp"]
SHOWN = {
    "symbol font": [(DOCUMENTS, "Dose 7 μl ±1"), (WORKBOOKS, "| Done | ✓ |"), (DECKS, "Dose 7 μl")],
    "raised and lowered": [(DOCUMENTS, "CO₂ 10⁻⁶ x^(Q) Area m²"), (WORKBOOKS, "| 9 m² |"), (DECKS, "CO₂ 10⁶")],
    "struck words": [([*DOCUMENTS, *WORKBOOKS, "pptx", "odp"], "~~60~~65")],
    "struck cells": [(WORKBOOKS, "| Dropped | ~~31~~ |"), (WORKBOOKS, "| Due | ~~2026-05-06~~ |")],
    "hidden words": [(DOCUMENTS, "Rate 4[Hidden on the page: 9]")],
    "negative in red": [(WORKBOOKS, "| Loss | -75.50 |")],
    "currency": [(WORKBOOKS, "| Hire | $8.50 | | Rent | 900 € |")],
    "ticked box": [(["docx", "doc", "odt"], "Glazed? ☒ Yes ☐ No")],
    "chosen entry": [(DOCUMENTS, "Firing: Fast")],
    "link": [(DOCUMENTS + DECKS, f"See [the manual]({MANUAL})"), (WORKBOOKS, f"| [manual]({MANUAL}) |")],
    "list labels": [
        (DOCUMENTS, "第一章 总则 ① 范围 第二章 付款"),
        (DOCUMENTS, "☐ Sweep up"),
        (DECKS, "a) Load b) Fire"),
    ],
    "deleted clause": [(["docx", "odt"], "1.1 Delivery 1.2 Repairs"), (["rtf"], "1.2 ~~Returns~~ 1.3 Repairs")],
    "footer": [(DOCUMENTS + WORKBOOKS + DECKS, "[Footer] Draft only")],
    "comment": [(["xlsx", "xls"], "[Comment on C10] Ask Ida")],
    "reading order": [(DECKS, "Wheel 12 a day Kiln 30 a day")],
    "picture": [
        (DOCUMENTS, "Before [Picture, not read] After"),
        (["xlsx", "xls"], "[At E2] [Picture, not read"),
        (["ods"], "[Picture, not read"),
        (DECKS, "Fire [Picture, not read"),
    ],
    "chart with a gap": [(["pptx", "odp"], "| May | 4 | | June | | | July | 6 |")],
    "unread chart": [(["xlsx", "xls"], "[At E9] [Chart, not read]"), (["ppt"], "[Embedded object, not read]")],
}


@pytest.fixture(scope="module")
def text_in(tmp_path_factory):
    @functools.cache
    def text(extension):
        found = converting.read(tmp_path_factory.mktemp("marks"), f"a.{extension}", in_format(extension))
        return " ".join(found.text.split())

    return text


@pytest.mark.parametrize(
    ("extension", "shown"),
    [
        pytest.param(extension, shown, id=f"{mark} in {extension}")
        for mark, cases in SHOWN.items()
        for extensions, shown in cases
        for extension in extensions
    ],
)
def test_a_mark_reads_as_the_page_shows_it(text_in, extension, shown):
    assert shown in text_in(extension)


@pytest.mark.parametrize("extension", ["docx", "xlsx", "pptx"])
def test_remarks_are_not_taken_for_the_files_own_words(text_in, extension):
    own = without_remarks(text_in(extension))
    assert [word for word in ("not read", "Footer", "Hidden", "[At", "[Chart") if word in own] == []


@pytest.mark.parametrize(
    ("mark", "text", "written"),
    [
        (marks.raised, " −12 ", " ⁻¹² "),
        (marks.raised, "1,2", "^(1,2)"),
        (marks.raised, "nd", "nd"),
        (marks.raised, "®", "®"),
        (marks.lowered, "max", "ₘₐₓ"),
        (marks.lowered, "eff", "_(eff)"),
        (marks.struck, "old price ", "~~old price~~ "),
        (marks.struck, " ", " "),
    ],
)
def test_a_mark_is_written_one_way(mark, text, written):
    assert mark(text) == written


def test_a_link_that_spells_out_its_target_is_not_repeated():
    assert marks.link("ida@example.org", "mailto:ida@example.org") == "ida@example.org"
    assert marks.link("plan", "https://example.org/a (1)") == "[plan](https://example.org/a%20%281%29)"


def test_a_symbol_is_the_same_under_either_of_its_codes():
    assert as_drawn("W \uf057 汉", "Symbol") == "Ω Ω 汉"
    assert as_drawn("W", "Arial") == "W"
    assert as_drawn("þ¨\uf0ff", "Wingdings") == "☒☐\ufffd"


@pytest.mark.parametrize(
    ("style", "written"),
    [
        (
            "chineseCountingThousand",
            {10: "十", 14: "十四", 20: "二十", 105: "一百零五", 110: "一百一十", 1002: "一千零二"},
        ),
        ("japaneseCounting", {11: "十一", 105: "百五"}),
        ("lowerLetter", {26: "z", 28: "bb"}),
        ("upperRoman", {49: "XLIX", 0: "0"}),
        ("ordinal", {1: "1st", 12: "12th", 23: "23rd"}),
        ("ordinalText", {2: "Second", 20: "Twentieth", 34: "Thirty-fourth"}),
        ("decimalEnclosedCircle", {20: "⑳", 21: "21"}),
    ],
)
def test_a_list_counts_in_its_own_numerals(style, written):
    assert {number: numeral(number, style) for number in written} == written
