import io
from urllib.parse import urlsplit

import docx
import pytest
from bs4 import BeautifulSoup

from tests import samples
from tests.background import run_tasks
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import footnote_links, footnotes, paragraphs, stored
from tests.conversations.writing.test_downloading_answers import downloads
from tests.documents.stored import purge
from tests.scripted_model import says
from tests.transfer.archives import export, imported

INVENTED = 'It says "all disputes go to Paris", and the rent is $900 [{}].'


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.fixture
def ref_to(api, model, thread):
    return lambda document: use_tool(api, model, thread, "read_project_document", document_id=document)["ref"]


def address_of(link):
    return "{0.path}?{0.query}".format(urlsplit(link))


def test_footnotes_tell_two_versions_apart_and_link_to_both(api, model, pages, project, thread, write):
    old = api.upload(project, "lease.txt", "The term is three years.")
    new = api.upload(project, "lease.txt", "The term is five years.", replace=True)
    [change] = use_tool(api, model, thread, "compare_documents", new=new)["changes"]
    write("a.docx", f"It grew [{change['old']['ref']}][{change['new']['ref']}].")
    word = stored(api, thread, "a.docx")
    to_old, to_new = map(address_of, footnote_links(word))

    assert footnotes(word) == ["lease.txt, earlier version; lease.txt"]
    assert "three" in pages.get(to_old, follow=True).text
    assert new in to_new

    purge(api, old)
    shown = pages.get(to_old, follow=True).text
    assert "five" in shown and "no longer kept" in shown


def test_a_link_still_marks_its_passage_after_the_source_was_replaced(api, pages, project, thread, write, ref_to, join):
    ref = ref_to(api.upload(project, "lease.txt", "Three years."))
    write("a.docx", f"So [{ref}].")
    [link] = map(address_of, footnote_links(stored(api, thread, "a.docx")))
    api.upload(project, "lease.txt", "Five years.", replace=True)
    write("b.docx", f"So [{ref}].")

    assert BeautifulSoup(pages.get(link, follow=True).text, "lxml").mark.text == "Three years."
    assert join("olga").pages.get(link).status_code == 404
    assert footnotes(stored(api, thread, "b.docx")) == ["lease.txt, earlier version"]


def test_a_source_without_pages_is_cited_by_its_heading(api, model, project, thread, write):
    contract = docx.Document()
    for heading, text in [("1. Term", "It lasts. "), ("2. Law", "Texas governs. ")]:
        contract.add_heading(heading)
        contract.add_paragraph(text * 70)
    contract.save(data := io.BytesIO())
    document = api.upload(project, "lease.docx", data.getvalue())
    run_tasks()
    hit = use_tool(api, model, thread, "search_project_documents", query="Texas")["results"][0]
    whole = use_tool(api, model, thread, "read_project_document", document_id=document)
    write("a.docx", f"Texas [{hit['ref']}]. All of it [{whole['ref']}].")

    assert footnotes(stored(api, thread, "a.docx")) == ["lease.docx, 2. Law", "lease.docx"]


def test_a_chinese_report_names_pages_in_chinese(api, project, thread, write, ref_to):
    write("a.docx", f"租期为五年 [{ref_to(api.upload(project, 'a.pdf', samples.pdf(['Five years'])))}]。")
    assert footnotes(stored(api, thread, "a.docx")) == ["a.pdf, 第 1 页"]


@pytest.mark.parametrize("name", ["a.pdf", "a.md"])
def test_the_agent_and_the_user_are_told_what_a_files_sources_lack(api, pages, project, thread, write, ref_to, name):
    ref = ref_to(api.upload(project, "lease.txt", "All disputes go to Austin. The rent is $800."))
    assert "not_in_sources" not in write(f"true-{name}", f'It says "all disputes go to Austin", for $800 [{ref}].')
    told = write(name, INVENTED.format(ref))["not_in_sources"]
    imported(api, export(api, project))
    page = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml")

    assert told == {"quotations": ["all disputes go to Paris"], "figures": ["900"]}
    assert [each.text for each in page.select(".outputs [role=note]")] == [
        "“all disputes go to Paris” is not in the source",
        "(not in the passage: 900)",
    ]


def test_a_downloaded_answer_keeps_its_flags(api, model, pages, project, thread, ref_to):
    model.will(says(INVENTED.format(ref_to(api.upload(project, "lease.txt", "Disputes go to Austin.")))))
    api.ask(thread)
    assert paragraphs(downloads(pages, thread)[-3].content)[1:4] == [
        "To check",
        "“all disputes go to Paris” is not in the source",
        "not in the passage: 900",
    ]


@pytest.mark.parametrize(("text", "start"), [("Name\nMüller", b"\xef\xbb\xbfName"), ("Name\nMiller", b"Name")])
def test_a_csv_has_a_byte_order_mark_if_excel_needs_one(api, thread, write, text, start):
    write("a.csv", text)
    assert stored(api, thread, "a.csv").startswith(start)
