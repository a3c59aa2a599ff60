import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.tools.shelf import ShelfTools
from documents.pages import shelf_tab
from documents.search import finding
from projects.models import Project
from tests import samples
from tests.background import run_tasks
from tests.client import ok


def find(api, project, text, **query):
    return ok(api.get(f"/api/projects/{project}/find", params={"text": text, **query}))


def test_every_occurrence_is_counted_and_listed_in_order_with_its_line(api, project):
    source = "import yaml\n\nrows = load_all(a) + LOAD_ALL(b)\nload_all_rows()\n"
    second, first = api.upload(project, "b.py", source), api.upload(project, "a.py", "load_all(c)")
    api.upload(project, "c.py", "load(d)")

    found = find(api, project, "load_all(")
    assert found["total"] == 3
    assert found["documents"] == [
        {"document_id": first, "name": "a.py", "count": 1},
        {"document_id": second, "name": "b.py", "count": 2},
    ]
    assert [(match["name"], match["page"], match["line"], match["offset"]) for match in found["matches"]] == [
        ("a.py", None, 1, 0),
        ("b.py", None, 3, 20),
        ("b.py", None, 3, 34),
    ]
    assert found["matches"][1]["text"] == "rows = load_all(a) + LOAD_ALL(b)"

    later = find(api, project, "load_all(", offset=1, limit=1)
    assert (later["total"], later["documents"], later["matches"]) == (3, found["documents"], found["matches"][1:2])
    assert find(api, project, "load_all(", document_id=second)["total"] == 2
    api.trash(project, second)
    assert find(api, project, "load_all(")["total"] == 1


@pytest.mark.parametrize(
    ("text", "asked", "matched"),
    [
        ("İ ß vor der Hauptstraße 5", "HAUPTSTRASSE", "Hauptstraße"),
        ("в Москве", "москве", "Москве"),
        ("a cafe\u0301 here", "CAFÉ", "cafe\u0301"),
        ("the notice\nperiod is", "notice period", "notice\nperiod"),
        ("本季度的预算", "度的预", "度的预"),
        ("a.c abc 50% [x]*", "a.c", "a.c"),
        ("a.c abc 50% [x]*", "% [x]*", "% [x]*"),
        ("ask O’Brien", "o'brien", "O’Brien"),
        ('the "Tenant" e-mails', "“tenant” e\u2011mails", '"Tenant" e-mails'),
        ("tin in", " in", " in"),
        ("本季度的\n预算为\n90万，\n已批准", "的预算为90万，已", "的\n预算为\n90万，\n已"),
        ("IBAN GB33 BUKB 2020 1555 5555 55.", "gb33bukb20201555555555", "GB33 BUKB 2020 1555 5555 55"),
        ("IBAN DE89370400440532013000.", "DE89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        ("GB29 NWBK 6016\n1331 9268 19", "GB29NWBK60161331926819", "GB29 NWBK 6016\n1331 9268 19"),
        ("the \ufffdrst office", "First Office", "\ufffdrst office"),
        ("Invoice 0006342, page 63 42", "6342", "6342"),
    ],
)
def test_a_match_is_literal_in_any_case_and_its_offset_is_exact(api, project, text, asked, matched):
    api.upload(project, content=text)
    [match] = find(api, project, asked)["matches"]
    assert text[match["offset"] :][: match["length"]] == matched


@pytest.mark.parametrize(
    "written",
    [
        "notice period of **ninety days",
        "notice *period of* ninety days",
        "notice _period of_ ***ninety*** days",
        "notice [period **of**](https://example.org/a) ninety days",
        'notice [period](<https://example.org/a_(b)> "Title") [of][terms] <b>ninety</b> days',
        "notice `period` <u>of</u><br>ninety days",
        "not**ice period\nof** ~~ninety~~ days",
        "notice period of ninety days",
    ],
)
def test_a_phrase_is_found_once_through_its_formatting(api, project, written):
    text = f"# **Terms**\n\nA {written}{'**' if written.count('**') == 1 else ''} applies."
    api.upload(project, "terms.md", text)
    [match] = find(api, project, "notice period of ninety days")["matches"]
    assert text[match["offset"] :][: match["length"]] == written


def test_marks_are_still_found_as_they_are_written_and_count_in_code(api, project):
    text = (
        "See [the list](https://example.org/list).\n\nx**2 + y**3, 2*3*4, a_b_c\n\n```\nside ** 2\nf(**a, **b)\n```\n"
    )
    api.upload(project, "notes.md", text)
    api.upload(project, "plain.txt", "one **two** three")
    for asked in ("side ** 2", "example.org/list", "x**2", "f(**a", "See the list."):
        assert find(api, project, asked)["total"] == 1
    for asked in ("side 2", "x2", "234", "abc", "f(a", "one two"):
        assert find(api, project, asked)["total"] == 0


def test_snippets_show_words_and_no_markdown_except_in_code(api, pages, project):
    api.upload(project, "a.md", "## Fees\n\nThe **late fee** is due.\n\n| Item | Sum |\n|---|---|\n| Late fee | 40 |\n")
    api.upload(project, "b.py", "## late fee\nfee = days ** 2")

    def snippets(query):
        page = BeautifulSoup(pages.get(f"/workspace/projects/{project}/documents", {"q": query}).text, "lxml")
        return sorted(each.text for each in page.select(".snippet"))

    assert snippets("fee") == ["## late fee fee = days ** 2", "Fees The late fee is due. Item · Sum; Late fee · 40"]
    assert snippets('"late fee"') == ["## late fee", "Late fee · 40", "The late fee is due."]


def test_a_match_has_its_page_and_our_remarks_do_not_match(api, project):
    api.upload(project, "a.pdf", samples.pdf(["First", "See page nine."]))
    assert find(api, project, "page") == {"total": 0, "documents": [], "matches": [], "pending": 1}
    run_tasks()
    assert [(match["page"], match["text"].lstrip("# ")) for match in find(api, project, "page")["matches"]] == [
        (2, "See page nine.")
    ]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("aAb\n", max_size=30), max_size=30), st.text("ab", min_size=1, max_size=4))
def test_no_match_is_lost_or_doubled_where_two_windows_meet(passages, asked):
    text = "".join(passages)
    with pytest.MonkeyPatch.context() as patch:
        for name, chars in {"WINDOW_CHARS": 20, "MARGIN_CHARS": 5, "CHARS_KEPT_BEFORE": 3}.items():
            patch.setattr(finding, name, chars)
        found = list(finding.occurrences(finding.pattern_for(asked), passages, finding.Reading()))
    assert len(found) == text.lower().count(asked)
    for window, start, end in found:
        assert text[window.offset + start : window.offset + end].lower() == asked
        assert window.line == 1 + text.count("\n", 0, window.offset)


def test_the_shelfs_search_box_finds_a_quoted_phrase(api, pages, project):
    document = api.upload(project, "a.txt", "One.\nThe <b>notice period</b> is short.")
    api.upload(project, "b.txt", "A period of notice.")
    for query in ('"notice period"', "“notice period”"):
        page = pages.get(f"/workspace/projects/{project}/documents", {"q": query}).text
        assert "Exact matches: 1. Documents: 1." in page
        assert "&lt;b&gt;<mark>notice period</mark>&lt;/b&gt;" in page
        assert f"{document}?offset=12&amp;length=13" in page
        assert "line 2" in page
    assert "b.txt" in pages.get(f"/workspace/projects/{project}/documents", {"q": '"notice" "period"'}).text


@pytest.mark.parametrize("query", ["", "text=", "text=a&limit=0", "text=a&offset=-1", "text=a%00", f"text={'a' * 501}"])
def test_a_bad_request_is_a_422(api, project, query):
    assert api.get(f"/api/projects/{project}/find?{query}").status_code == 422


def test_a_reply_lists_only_so_many_documents_and_always_those_of_its_matches(api, pages, project, monkeypatch):
    monkeypatch.setattr(finding, "MIN_DOCUMENTS_LISTED", 2)
    monkeypatch.setattr(shelf_tab, "MAX_MATCHES", 2)
    for name in "abcde":
        api.upload(project, name, f"{name} kiwi kiwi")

    def listed(**query):
        found = find(api, project, "kiwi", **query)
        assert (found["total"], len(found["documents"]) + found["documents_left_out"]) == (10, 5)
        return tuple("".join(entry["name"] for entry in found[key]) for key in ("documents", "matches"))

    assert listed(limit=1) == ("ab", "a")
    assert listed(limit=3, offset=3) == ("bcd", "bcc")
    assert listed(limit=1, offset=9) == ("de", "e")
    assert listed(limit=1, offset=10) == ("de", "")
    tool = ShelfTools(Project.objects.get()).find(None, "", text="kiwi", limit=1, offset=0)
    assert (len(tool["documents"]), tool["documents_left_out"]) == (2, 3)
    page = pages.get(f"/workspace/projects/{project}/documents", {"q": '"kiwi"'}).text
    assert "Exact matches: 10. Documents: 5." in page
    assert "Only the first are listed" in page
