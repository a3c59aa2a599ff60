import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.models import Document, TextSource
from documents.search.passages import MAX_CHARS, PassageContext, split
from documents.text.headings import HeadingScanner

PROSE = "The tenant keeps the yard clean and the gate shut at night, and pays for the lamps that light it."
LONG = " ".join([PROSE] * 3)


def file_of(name, text):
    source = TextSource.CONVERTED if name.endswith(("pdf", "docx")) else TextSource.ORIGINAL
    return Document(name=name, text_source=source, text_pages=[at.start() for at in re.finditer(r"\[Page ", text)])


def joined(*paragraphs):
    return "\n\n".join(paragraphs).replace("]\n\n", "]\n") + "\n"


def with_bodies(*titles):
    return joined(*(f"{title}\n\n{LONG}" for title in titles))


def trails(text, name="a.pdf"):
    return [" / ".join(each.trail) for each in HeadingScanner(file_of(name, text)).scan(text, 0) if each.is_start]


def labelled(text, name="a.pdf"):
    """Return each passage as its section and its text."""
    file = file_of(name, text)
    context, passages = PassageContext(file, text, None), []
    for start, end in split(text, file.text_pages, context.headings):
        context.advance_to(start, end)
        passages.append((context.section, text[start:end].strip()))
    return passages


def label_of(words, text):
    return next(section for section, passage in labelled(text) if words in passage)


@pytest.mark.parametrize(
    "titles",
    [
        ["1. TERM", "2. SHIPMENT, RETURNS, TITLE, RISK OF LOSS AND SECURITY FOR THE GOODS", "3. FEES"],
        ["1. Term", "2. Rent", "4. Notice", "5. Law"],
        ["1.0 Term", "2.0 Rent", "3.0 Notice"],
        ["1.Term", "2.Rent", "3.Notice"],
        ["I. TERM", "II. RENT", "III. NOTICE", "IV. LAW", "V. COSTS"],
        ["I - TERM", "II - RENT"],
        ["ARTICLE ONE - TERM", "ARTICLE TWO - RENT"],
        ["§ 1 Mietsache", "§ 2 Miete und Nebenkosten"],
    ],
)
@pytest.mark.parametrize("name", ["a.pdf", "a.txt"])
def test_clauses_are_found_however_they_are_numbered_and_past_a_missing_one(titles, name):
    assert trails(with_bodies(*titles), name) == titles


def test_a_title_that_opens_a_paragraph_or_stands_under_its_number_names_the_section():
    text = joined(
        "**ARTICLE I**\n**THE YARD**",
        f"Section 1.01. Upkeep and Repair. {PROSE}",
        f"**Section 1.02** Lamps: {PROSE}",
        "**ARTICLE II**",
        "**RENT**",
        f"2.01 {PROSE}",
    )
    assert [trail.rpartition(" / ")[2] for trail in trails(text)] == [
        "ARTICLE I THE YARD",
        "Section 1.01. Upkeep and Repair",
        "Section 1.02 Lamps",
        "ARTICLE II RENT",
        "2.01 The tenant keeps the yard clean and the gate shut at n…",
    ]


def test_letters_and_sections_that_start_again_are_inside_their_clause():
    text = with_bodies("I. YARD", "A. Gates", "B. Lamps", "II. RENT", "A. Dates")
    assert trails(text) == ["I. YARD", "I. YARD / A. Gates", "I. YARD / B. Lamps", "II. RENT", "II. RENT / A. Dates"]
    text = with_bodies("Article I: Yard", "Section 1: Gates", "Article II: Rent", "Section 1: Dates")
    assert trails(text)[-1] == "Article II: Rent / Section 1: Dates"


@pytest.mark.parametrize(
    "inside",
    [
        "1. Rope\n2. Gloves\n3. Boots\n4. Lamps",
        joined(*(f"{number}. {LONG}" for number in range(1, 5))),
        "The rent is due as set out in\nSection 3. It is paid in cash.",
        "3 Harbour Road\nBergen",
        "The plan is attached as\n\nExhibit B",
        "|1.|Rope|4|\n|---|---|---|\n|2.|Gloves|5|\n|3.|Boots|6|",
    ],
    ids=["list", "list of paragraphs", "cross-reference", "address", "exhibit", "table"],
)
def test_other_numbers_inside_a_clause_do_not_end_it(inside):
    text = with_bodies("1. TERM", f"2. RENT\n\n{PROSE}\n\n{inside}", "3. NOTICE", "4. LAW")
    assert trails(text) == ["1. TERM", "2. RENT", "3. NOTICE", "4. LAW"]


def test_a_clause_that_was_joined_to_a_paragraph_or_a_table_fills_its_gap():
    text = with_bodies("1. TERM", f"{PROSE} 2. RENT. It is due monthly.", "3. LAW", "|4.|COSTS|\n|---|---|", "5. END")
    assert trails(text) == ["1. TERM", "2. RENT", "3. LAW", "4. COSTS", "5. END"]


def test_an_exhibit_has_its_own_numbers_but_the_contracts_own_filing_name_is_no_section():
    text = with_bodies("EXHIBIT 10.4", "1. TERM", "2. RENT", "EXHIBIT A\nPRICES", "1. Rope", "2. Gloves")
    assert trails(text)[1:4] == ["2. RENT", "EXHIBIT A PRICES", "EXHIBIT A PRICES / 1. Rope"]


@pytest.mark.parametrize(
    "contents",
    ["**1. Term 2**\n**2. Rent 3**", "1. Term\n2. Rent", "1. Term ........ 2\n2. Rent\t3"],
)
def test_the_contents_are_not_the_sections(contents):
    text = joined(contents, PROSE, with_bodies("**1. Term**", "**2. Rent**"))
    assert [each.offset for each in HeadingScanner(file_of("a.pdf", text)).scan(text, 0)] == [
        text.rindex("**1. Term"),
        text.rindex("**2. Rent"),
    ]


@pytest.mark.parametrize(
    "listed", ["**Exhibit A Prices**\n**Exhibit B Plans**", "These are attached:\n\nAnnex 1 Plans"]
)
def test_a_list_of_exhibits_opens_none_of_them(listed):
    text = with_bodies(listed, "1. TERM", "2. RENT")
    assert trails(text) == ["1. TERM", "2. RENT"]


def test_clauses_count_on_after_several_are_left_out():
    text = with_bodies("1. TERM", *(f"1.{number} {PROSE}" for number in (1, 2, 5, 6)), "2. RENT")
    assert len(trails(text)) == 6


def test_a_large_title_that_wraps_is_one_heading():
    assert trails(with_bodies("## 1 When and How\n## Many?", "## 2 Results")) == ["1 When and How Many?", "2 Results"]


def test_a_report_numbers_its_notes_inside_an_item_of_a_part():
    text = with_bodies(
        "**PART II**\n\n**Item 8. Accounts**", "**Note 1. Quays**", "**Cranes**", "**ITEM 9 - Disputes**"
    )
    assert trails(text)[-2:] == ["PART II / Item 8. Accounts / Note 1. Quays / Cranes", "PART II / ITEM 9 - Disputes"]


@pytest.mark.parametrize(
    "lookalike",
    [
        "### Reads per second\n\n0 5 10\n\nFigure 2: Reads over time.",
        "**Latency**\n\n|a|b|\n|---|---|\n\n**Fig. 3.** Our design",
        "### Tonnes\n\n10\n\n20\n\n30\n\n40",
        "**Table 2: Results**",
        "**27 else**",
        "## 2 Unsmoothed",
        "**Harbour Ltd**\n\nBy: Ann Lee",
        f"### Ann Lee\n\nBergen University\n\nand so on. {PROSE}",
    ],
)
def test_a_figures_label_or_a_signers_name_is_no_section(lookalike):
    text = with_bodies("## 1 Aims", "## 2 Design", "## 3 Trials", lookalike, "## 4 Results")
    assert trails(text) == ["1 Aims", "2 Design", "3 Trials", "4 Results"]


@pytest.mark.parametrize("footer", ["### Harbour Ltd Annual Report", "{} Annual Report"])
def test_a_footer_is_no_section_on_its_first_page_either(footer):
    text = joined(*(f"[Page {page}]\n{LONG}\n\n{footer.format(page)}" for page in range(1, 5)))
    assert trails(text) == []


def test_references_stand_outside_the_last_section_and_their_entries_are_none():
    entries = [f"{number}. Lee, A. Tides and Quays. {PROSE}" for number in range(1, 9)]
    text = with_bodies("## 1 Aims", "## 2 Results") + "\n" + joined("REFERENCES", *entries)
    assert trails(text) == ["1 Aims", "2 Results", "REFERENCES"]


def test_a_title_as_large_as_the_numbered_ones_ends_the_last_of_them():
    text = with_bodies("## 1 Aims", "## 2 Results", "### Costs", "## Glossary")
    assert trails(text)[2:] == ["2 Results / Costs", "Glossary"]


def test_text_has_no_label_where_its_section_may_have_ended_unseen():
    text = with_bodies(
        "1. TERM", "2. RENT", PROSE, PROSE, "Unseen.", "4. LAW", "5. COSTS", "IN WITNESS WHEREOF we sign."
    )
    assert [label_of(words, text) for words in ("2. RENT", "Unseen", "4. LAW", "we sign")] == [
        "2. RENT",
        "",
        "4. LAW",
        "",
    ]
    for titles in (["**Abstract**"], ["**1. Term**", "**2. Rent**"]):
        assert label_of("Far on", with_bodies(*titles, *[PROSE] * 30, "Far on.")) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Parties\n\nWe two.\n\n2. Payment\nIt is monthly.\n", ["1. Parties", "2. Payment"]),
        ("Bring:\n1. Rope\n2. Gloves\n\nBe early.\n", []),
        (joined(*[LONG] * 9, f"1. {PROSE} Yes.", f"2. {PROSE} No.", *[LONG] * 9), []),
        ("第1章\n第1条\n制定本办法。\n", ["第1章", "第1章 / 第1条"]),
        ("第一章 总则\n第一条 制定本办法。\n", ["第一章 总则", "第一章 总则 / 第一条 制定本办法。"]),
    ],
)
def test_plain_text_has_numbered_sections_and_clauses_but_a_list_is_none(text, expected):
    assert trails(text, "terms.txt") == expected


def test_a_list_in_markdown_leaves_the_authors_headings_alone():
    text = with_bodies("# Guide", "## Setup", "1. **Install** it.", "2. **Run** it.", "### Linux", "## References")
    assert trails(text, "a.md") == ["Guide", "Guide / Setup", "Guide / Setup / Linux", "Guide / References"]


def test_a_passage_starts_with_its_headings_and_holds_one_sections_text():
    text = joined("[Page 1]\nHarbour Ltd", "1. TERM", "One year.", "2. RENT", "2.1 Dates", LONG, "3. LAW", "Ours.", "7")
    assert labelled(text) == [
        ("1. TERM", "[Page 1]\nHarbour Ltd\n\n1. TERM\n\nOne year."),
        ("2. RENT › 2.1 Dates", f"2. RENT\n\n2.1 Dates\n\n{LONG}"),
        ("3. LAW", "3. LAW\n\nOurs.\n\n7"),
    ]


@pytest.mark.parametrize("rows", [3, 59, 60, 61, 200])
@pytest.mark.parametrize("lead", [PROSE, LONG])
def test_a_caption_stays_with_its_table_whether_above_or_below(rows, lead):
    table = "|Quay|Depth|\n|---|---|\n" + "\n".join(["|North quay|12.5|"] * rows)
    caption = f"Table 2: Depths. {PROSE}"
    for parts, together in (([caption, table], f"{caption}\n\n|Quay"), ([table, caption], f"5|\n\n{caption}")):
        assert any(together in passage for _section, passage in labelled(joined(lead, *parts, LONG)))


PIECES = ["1. ", "2. ", "1.1 ", "A. ", "I. ", "Title", "\n", "\n\n", "**", "## ", "|", "[Page 1]\n", PROSE, "x" * 700]
PIECES += ["Exhibit A", "Part I", "Article 2", "References", "第1条 ", "Table 1: ", "---", "0.0 ", "0. ", "```"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=80), st.sampled_from(["a.pdf", "a.md", "a.txt"]))
def test_passages_cover_any_text_with_headings(parts, name):
    text = "".join(parts)
    file = file_of(name, text)
    spans = list(split(text, file.text_pages, PassageContext(file, text, None).headings))
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(0 < end - start <= MAX_CHARS for start, end in spans)


def test_a_bold_cross_reference_and_an_amount_in_a_chart_are_no_sections():
    fees = f"2. FEES. {LONG} They are set out in this\n**Section 2 [FEES].** {PROSE} See also Section\n**4.6 [Users]**"
    text = joined(f"1. TERM. {LONG}", fees, "<u>14.2 MB</u>", LONG, f"3. LAW. {LONG}")
    assert [(each.trail, text[each.offset]) for each in HeadingScanner(file_of("a.pdf", text)).scan(text, 0)] == [
        (("1. TERM",), "1"),
        (("2. FEES",), "2"),
        (("3. LAW",), "3"),
    ]
