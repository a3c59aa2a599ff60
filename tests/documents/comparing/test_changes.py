import io
import random
import re

import docx
import pytest
from docx.oxml.ns import qn

from documents.comparing.changes import MAX_CHANGE_CHARS, Comparison, Text
from documents.comparing.layout import Syntax
from documents.comparing.redline import as_docx


def converted(text):
    return Text(text, Syntax.CONVERTED)


def paged(*pages):
    text = "".join(f"[Page {number}]\n{page}\n\n" for number, page in enumerate(pages, 1))
    return Text(text, Syntax.CONVERTED, [mark.start() for mark in re.finditer(r"\[Page", text)])


def compared(old, new):
    return Comparison(*(Text(each) if isinstance(each, str) else each for each in (old, new)))


def marked(old, new):
    found = compared(old, new)
    spans = [(found.old.span(each.old), found.new.span(each.new)) for each in found.differences]
    return [(found.old.text[was.start : was.stop], found.new.text[now.start : now.stop]) for was, now in spans]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The fee is\ndue  in May.", "The fee\n\nis due in\u00a0May."),
        ("on termi-\nnation", "on termination"),
        ("on termi-\nnation", "on ter-\nmination"),
        ("on termi\u00adnation", "on termination"),
        ("a non-\nbinding offer", "a non-binding offer"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("short-\nand long-term", "short- and long-term"),
        ("the fee\n- which is due - rises", "the fee - which is due - rises"),
        ("the “Seller’s” ofﬁce, 10–20", 'the "Seller\'s" office, 10-20'),
        ("Cafe\u0301", "Café"),
        ("Name: ______\n-------\nFees ........ 4", "Name: ____________\nFees 4"),
        ("• One\n• 30 days", converted("- One\n- 30 days")),
        ("Fees\nThe fee is due.", converted("## Fees\n\nThe **fee** is <u>due</u>.")),
        ("Fee of [***] to [***].", converted("**Fee of [***] to [***].**")),
        ("Item Cost\nTea 5", converted("| Item | Cost |\n| --- | --- |\n| Tea | 5 |\n")),
        ("See the terms.", converted("See [the terms](https://example.org/terms).")),
        ("The fee\n\nPage 1 of 2\n\nis due.", "The fee is due."),
        ("Acme\nThe fee\n1\fAcme\nis due.\n2", "The fee is due."),
        (paged("Acme\nOn termi-\nLease, 7", "Acme\nnation, pay.\nLease, 8"), "On termination, pay."),
        (paged("The fee\n1\nSource: Acme", "is due.\n2\nSource: Acme"), "The fee 1 Source: Acme is due."),
        (converted("[Header]\nAcme\n\nThe fee.\n\n[Footer]\nPage 1\n"), "The fee."),
        (paged("租金为每月\n第 1 页 共 2 页", "五千元。\n第 2 页 共 2 页"), converted("租金为**每月**五千元。")),
        ("期限为30天", "期限为 ３０ 天"),
    ],
)
def test_layout_is_no_change(old, new):
    assert marked(old, new) == marked(new, old) == []


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        ("pay 1,000.00 now", "pay 1.000,00 now", "1,000.00", "1.000,00"),
        ("pay 1.5", "pay 15", "1.5", "15"),
        ("a gain of 500", "a gain of -500", "", "-"),
        ("a gain of\n500", "a gain of\n- 500", "", "-"),
        (converted("a gain of\n$500"), converted("a gain of\n> $500"), "", ">"),
        ("pay $5", "pay €5", "$", "€"),
        ("if x < 5", "if x ≤ 5", "<", "≤"),
        ("10-\n20 days", "1020 days", "10-\n20", "1020"),
        ("10² m", "102 m", "10²", "102"),
        ("packing, or delivery", "packing or delivery", ",", ""),
        ("shall re-sign", "shall resign", "re-sign", "resign"),
        ("the Goods", "the goods", "Goods", "goods"),
        ("is now here", "is nowhere", "now here", "nowhere"),
        (converted("Price* and tax*"), converted("Price and tax*"), "*", ""),
        (converted("2*3*4"), converted("2*3 4"), "*", ""),
        (converted("☐ Renew"), converted("☒ Renew"), "☐", "☒"),
        (converted("[Terms](a.org/v1)"), converted("[Terms](a.org/v2)"), "v1", "v2"),
        (converted("| Tea | 5 |  |"), converted("| Tea | 5 | 0 |"), "|", "0"),
        (paged("Tea\nTotal 500", "Rice\nTotal 700"), paged("Tea\nTotal 500", "Rice\nTotal 800"), "700", "800"),
        (paged("The fee is\n500", "a month."), paged("The fee is\n600", "a month."), "500", "600"),
        ("see\npage 3\nbelow", "see\npage 4\nbelow", "3", "4"),
        (Text("- a\n- b", Syntax.LITERAL), Text("- a\nb", Syntax.LITERAL), "-", ""),
        ("乙方应于三十日内付款。", "乙方应于六十日内付款。", "三", "六"),
        ("甲方、乙方", "甲方，乙方", "、", "，"),
    ],
)
def test_a_change_to_a_figure_a_sign_or_punctuation_shows(old, new, was, now):
    assert marked(old, new) == [(was, now)]


@pytest.mark.parametrize("cell", ["5", "✓"])
def test_what_moves_to_another_column_shows(cell):
    assert marked(converted(f"| Tea | {cell} |  |"), converted(f"| Tea |  | {cell} |"))


def test_rows_that_repeat_at_the_edges_of_pages_are_no_headers():
    assert marked(paged(*["Tea 5\n" * 20] * 2), paged("Tea 5\n" * 20, "Tea 5\n" * 19)) == [("Tea 5", "")]


def test_a_header_that_differs_is_named_once_and_apart():
    found = compared(*(paged(f"Price ${price}\nOne\n1", f"Price ${price}\nTwo\n2") for price in (500, 600)))
    assert (found.changes, found.old_margins, found.new_margins) == ([], ["Price $500"], ["Price $600"])


def test_an_added_clause_is_marked_whole():
    first, last = "The Tenant pays the rent in May.\n", "The Tenant keeps the garden and the paths in order."
    added = "The Tenant keeps no dog in the garden."
    assert marked(first + last, f"{first}{added}\n{last}") == [("", added)]
    assert marked("Old terms apply.", f"New terms apply.\n{added}") == [("Old", "New"), ("", added)]


@pytest.mark.parametrize(
    ("clause", "numbers"),
    [("{}. The Supplier {}.", "1234"), ("({}) The Supplier {};", "abcd"), ("第{}条 乙方{}。", "一二三四")],
)
def test_an_added_clause_is_marked_apart_from_the_numbers_that_it_raises(clause, numbers):
    duties = ["mends the roof", "pays for all repairs", "keeps a spare key"]
    old, new = ("\n\n".join(map(clause.format, numbers, each)) for each in (duties, [duties[0], "may go", *duties[1:]]))
    expected = [("", clause.format(numbers[1], "may go")), (numbers[1], numbers[2]), (numbers[2], numbers[3])]
    assert marked(old, new) == expected
    assert marked(new, old) == [pair[::-1] for pair in expected]
    data = as_docx(compared(old, new))
    assert (settled(data, "ins"), settled(data, "del")) == (old, new)


TERMS = "".join(f"Term {n} holds.\n\n" for n in range(300))
CLAUSE = "The Supplier shall procure a unique number for users of the card.\n\n"


def moves(old, new):
    """Return each move's new text, and its edits."""
    found = compared(f"Lease\n\n{old}Signed", f"Lease\n\n{new}Signed")

    def text(words, span):
        return words.text[words.span(span).start : words.span(span).stop]

    return [
        (text(found.new, extent.new), [(text(found.old, was), text(found.new, now)) for was, now in edits])
        for extent, edits in ((change.extent, change.differences) for change in found.changes if change.is_move)
    ]


def test_a_clause_that_only_moved_is_one_change_without_edits():
    assert moves(CLAUSE + TERMS, TERMS + CLAUSE) == [(CLAUSE.strip(), [])]
    assert len(compared(CLAUSE + TERMS, TERMS + CLAUSE).changes) == 1


@pytest.mark.parametrize("beside", ["", "Pets are forbidden in every room, at any hour, whoever may own them.\n\n"])
@pytest.mark.parametrize(
    ("clause", "was", "now"), [(CLAUSE, "unique", "shared"), ("乙方应于三十日内向甲方支付全部租金。\n\n", "三", "六")]
)
def test_the_edit_within_a_moved_clause_is_marked(clause, was, now, beside):
    edited = clause.replace(was, now)
    assert moves(clause + TERMS, TERMS + beside + edited) == [(edited.strip(), [(was, now)])]
    assert len(compared(clause + TERMS, TERMS + beside + edited).changes) == 1 + bool(beside)


def test_a_long_move_comes_in_parts_and_unlike_clauses_are_no_move():
    long = "".join(f"Rule r{n} binds. " for n in range(150)) + "\n\n"
    found = moves(long + TERMS, TERMS + long.replace("r140", "none"))
    assert " ".join(text for text, _edits in found) == long.replace("r140", "none").strip()
    assert max(len(text) for text, _edits in found) <= MAX_CHANGE_CHARS
    assert [edit for _text, edits in found for edit in edits] == [("r140", "none")]
    assert moves(CLAUSE + TERMS, TERMS + "The Supplier shall never be liable for any loss of profit.\n\n") == []


def test_a_long_difference_comes_in_parts_that_hold_all_of_it():
    found = compared("Start. End.", "Start. " + "".join(f"Clause {n} is new. " for n in range(1000)) + "End.")
    assert [word for change in found.changes for each in change.differences for word in each.new] == [*range(2, 5002)]
    assert max(len(found.new.span(change.extent.new)) for change in found.changes) < MAX_CHANGE_CHARS + 300


def settled(data, dropped):
    """Return a Word file's text once every change is accepted ("del" is dropped) or rejected ("ins" is)."""
    text = ""
    for paragraph in docx.Document(io.BytesIO(data)).element.body.iter(qn("w:p")):
        for part in paragraph.xpath(f".//w:r[not(parent::w:{dropped})]/*"):
            text += {qn("w:br"): "\n", qn("w:tab"): "\t"}.get(part.tag, part.text or "")
        text += "" if paragraph.xpath(f"w:pPr/w:rPr/w:{dropped}") else "\n\n"
    return text.strip()


def test_accepting_all_gives_the_new_text_and_rejecting_all_the_old():
    old = "Lease\n\nThe rent is $500 & <due>.\n\nNo pets.\n\n租期为三年。\n\nSigned"
    new = "Lease\n\nDeposit first.\n\nThe net rent is $600 & <due>.\n\n租期为五年。\n\nSigned\n\nWitness"
    data = as_docx(compared(old, new))
    assert (settled(data, "ins"), settled(data, "del")) == (old, new)


def test_tracked_changes_hold_both_texts_whatever_was_edited():
    chance, parts = random.Random(1), ["a ", "bc ", "5 ", "字", ", ", ". ", "\n", "\n\n", "\t"]
    for _ in range(40):
        old = chance.choices(parts, k=chance.randrange(60))
        new = [chance.choice(["", *parts]) if chance.random() < 0.2 else part for part in old]
        data = as_docx(compared(old := "".join(old), new := "".join(new)))
        assert marked(settled(data, "ins"), old) == marked(settled(data, "del"), new) == []


def table(rows):
    lines = [f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]]
    return converted("Fees\n\n" + "\n".join(lines) + "\n\nSigned")


def settled_rows(data, dropped):
    rows = docx.Document(io.BytesIO(data)).element.body.xpath(f".//w:tr[not(w:trPr/w:{dropped})]")
    return [
        ["".join(cell.xpath(f".//w:r[not(parent::w:{dropped})]/*/text()")).strip() for cell in row.tc_lst]
        for row in rows
    ]


def test_a_table_is_a_word_table_whose_cells_and_rows_are_tracked():
    old = [["Service", "Fee"], ["Hosting", "1,200"], ["Advice", "50"], ["Support", "800"], ["Training", "300"]]
    new = [["Service", "Fee"], ["Hosting", "1,200"], ["Support", "950"]]
    data = as_docx(compared(table(old), table(new)))
    assert (settled_rows(data, "ins"), settled_rows(data, "del")) == (old, new)
    assert len(docx.Document(io.BytesIO(data)).tables[0].rows) == len(old)


def test_a_tracked_table_holds_both_versions_whatever_was_edited():
    chance = random.Random(1)

    def row(width):
        return [f"item{chance.randrange(9)}", *chance.choices(["", "5", "70", "per day", "押金"], k=width)]

    for _ in range(60):
        width = chance.randrange(1, 4)
        old = [row(width) for _ in range(chance.randrange(1, 6))]
        new = [[chance.choice([cell] * 5 + ["9"]) for cell in each] for each in old if chance.random() < 0.8]
        new.insert(chance.randrange(len(new) + 1), row(width))
        new = [[*each, "more"] for each in new] if chance.random() < 0.2 else new
        data = as_docx(compared(table(old), table(new)))
        assert (settled_rows(data, "ins"), settled_rows(data, "del")) == (old, new)


def test_a_character_that_xml_forbids_does_not_spoil_the_file():
    assert settled(as_docx(compared("a", "a \x01 b")), "del") == "a \ufffd b"
