import pytest

from documents.models import Document
from documents.pages.snippets import readable, snippet
from documents.storage import store
from tests.background import run_tasks


@pytest.fixture
def shelf(project):
    return f"/workspace/projects/{project}/documents"


def test_a_row_without_its_content_can_only_be_trashed(pages, api, project, shelf):
    document = api.upload(project)
    store().delete_tree(Document.objects.get().namespace)
    for text in (pages.get(shelf).text, pages.get(shelf, {"q": "launch"}).text):
        assert "Content missing" in text
        assert f"{shelf}/{document}/menu" in text
    menu = pages.get(f"{shelf}/{document}/menu").text
    assert "Move to trash" in menu
    assert "Attach to a chat" not in menu
    assert "Content missing" in pages.get(f"{shelf}/{document}").text


def test_a_row_shows_scan_progress_then_a_failure_that_can_be_retried(pages, api, project, shelf):
    document = api.upload(project)
    Document.objects.update(text_status="pending", scan_total=9, scan_done=4)
    assert "4 of 9" in pages.get(f"{shelf}/progress", {"ids": document}).text
    Document.objects.update(text_status="failed", text_cause="crashed", scan_total=0)
    assert "stopped unexpectedly" in pages.get(shelf).text
    pages.post(f"{shelf}/{document}/read-again")
    run_tasks()
    assert "The launch is in May." in pages.get(f"{shelf}/{document}").text


def test_the_preview_of_a_damaged_pdf_opens_on_the_cause(pages, api, project, shelf):
    document = api.upload(project, "broken.pdf", "%PDF-1.7\n")
    run_tasks()
    assert "damaged or incomplete" in pages.get(f"{shelf}/{document}").text
    assert "<iframe" in pages.get(f"{shelf}/{document}", {"view": "original"}).text


def test_a_guessed_encoding_is_named_on_the_row_and_in_the_preview(pages, api, project, shelf):
    document = api.upload(project, "客户.csv", ("客户甲,北京,这是一个需要跟进的重要客户\n" * 20).encode("gbk"))
    run_tasks()
    for path in (shelf, f"{shelf}/{document}"):
        assert "Encoding guessed as gb18030" in pages.get(path).text


def test_the_search_box_goes_when_search_is_off(pages, api, project, shelf, configure):
    api.upload(project)
    assert "<mark>launch</mark>" in pages.get(shelf, {"q": "launch"}).text
    configure(projects={"search_enabled": False})
    text = pages.get(shelf, {"q": "launch"}).text
    assert "<mark>" not in text
    assert 'name="q"' not in text


def test_paging_through_a_preview_shows_every_character_once(pages, api, project, shelf):
    content = "".join(f"{number}字 " for number in range(9000))
    path, shown, offset = f"{shelf}/{api.upload(project, 'long.txt', content)}", "", 0
    while offset < len(content):
        context = pages.get(path, {"offset": offset}).context
        shown, offset = shown + context["before"] + context["passage"] + context["after"], context["end"]
    assert shown == content


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("The <b> Café is the best", "the cafe", "The &lt;b&gt; <mark>Café</mark> is the best"),
        ("合同的违约责任", "违约责任", "合同的<mark>违约责任</mark>"),
        ("a tax form", "tax", "a <mark>tax</mark> form"),
        ("word " * 100 + "needle", "needle", "…" + "word " * 18 + "<mark>needle</mark>"),
    ],
)
def test_a_snippet_marks_what_matched(text, query, expected):
    assert snippet(text, query, 100) == expected


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("The rent is ~~900~~ **950**.", "The rent is <s>900</s> 950."),
        (r"3\*4 and 5\*6, **** **** 4242, ______ x", "3*4 and 5*6, **** **** 4242, ______ x"),
        ("`f(*args, **kwargs)`\n```py\ng(**a) | h(**b)\n```", "f(*args, **kwargs) g(**a) | h(**b)"),
        ("## Runbook ##\nTerms\n-----\n![a heron](h.png) R&amp;D", "Runbook Terms a heron R&amp;D"),
        ("…of bold** words and **more of…", "…of bold words and more of…"),
    ],
)
def test_a_snippet_of_markdown_says_what_its_reader_sees(markdown, shown):
    assert snippet(readable(markdown, "a.md"), "", 100) == shown
