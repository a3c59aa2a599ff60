import io

import docx
import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from documents.comparing import stored
from documents.models import Document
from tests import samples
from tests.background import run_tasks
from tests.client import ok
from tests.documents.comparing.test_changes import CLAUSE, TERMS, settled

OLD = "# Lease\n\nThe flat is in Leeds.\n\n## Rent\n\nThe rent is <b>500</b> pounds a month."
NEW = OLD.replace("500", "650")


@pytest.fixture
def versions(api, project):
    return api.upload(project, "lease.md", OLD), api.upload(project, "lease.md", NEW, replace="true")


def compare(api, project, new, old="", **query):
    return api.get(f"/api/projects/{project}/documents/{new}/compare", params={"with": old, **query})


def page_url(project, document):
    return reverse("compare_document", args=[project, document])


def test_a_document_is_compared_with_the_version_in_the_trash(api, viewer, project, versions):
    old, new = versions
    reply = ok(compare(viewer.api, project, new))
    assert reply == ok(compare(api, project, new, old))
    [change] = reply["changes"]
    assert (reply["old"]["document_id"], reply["total"], change["section"]) == (old, 1, "Rent")
    for side, text, figure in [(change["old"], OLD, "500"), (change["new"], NEW, "650")]:
        assert text[side["offset"] :].startswith(side["text"])
        assert [side["text"][start:stop] for start, stop in side["changed"]] == [figure]


def test_changes_come_in_pages(api, project):
    old, new = (
        api.upload(
            project,
            f"{fee}.txt",
            "".join(f"In year {n} of the lease, the fee is {fee} pounds in all.\n\n" for n in range(5)),
        )
        for fee in (70, 80)
    )
    reply = ok(compare(api, project, new, old, offset=3, limit=1))
    assert (reply["total"], len(reply["changes"])) == (5, 1)
    assert "year 3" in reply["changes"][0]["new"]["text"]


def test_one_contract_as_pdf_word_and_text_has_no_changes(api, project):
    clauses = ["The Tenant pays 500 pounds.", "The Landlord mends the roof.", "English law governs."]
    text = api.upload(project, "lease.txt", "\r\n".join(clauses))
    word = api.upload(project, "lease.docx", samples.docx(clauses))
    pdf = api.upload(project, "lease.pdf", samples.pdf([f"Acme Ltd\n{each}\n{n}" for n, each in enumerate(clauses, 1)]))
    for old, new in [(text, word), (word, pdf), (pdf, text)]:
        assert ok(compare(api, project, new, old))["changes"] == []


def test_the_word_file_has_tracked_changes(api, pages, project, versions):
    reply = compare(api, project, versions[1], **{"as": "docx"})
    assert reply.headers["Content-Disposition"].endswith("lease%20%28changes%29.docx")
    for data in (reply.content, pages.get(page_url(project, versions[1]), {"as": "docx"}).content):
        assert (settled(data, "ins"), settled(data, "del")) == tuple(
            text.replace("## ", "").replace("# ", "") for text in (OLD, NEW)
        )


def test_another_projects_document_is_out_of_reach(api, pages, project, versions):
    foreign = api.upload(api.new_project())
    assert compare(api, project, versions[1], foreign).status_code == 404
    assert pages.get(page_url(project, versions[1]), {"with": foreign}).status_code == 404


def test_what_cannot_be_compared_is_refused_with_its_cause(api, pages, project, versions, monkeypatch):
    alone, binary = api.upload(project), api.upload(project, "data.bin", bytes(range(256)) * 9 + bytes(99))
    assert "no earlier version" in ok(compare(api, project, alone), 404)["detail"]
    assert "no earlier version" in pages.get(page_url(project, alone)).text
    assert ok(compare(api, project, alone, binary), 415)["detail"].startswith("data.bin: ")

    monkeypatch.setattr(stored, "MAX_CHARS", len(OLD) - 1)
    assert "too long to compare" in ok(compare(api, project, versions[1]), 422)["detail"]
    assert "too long to compare" in pages.get(page_url(project, versions[1])).text

    monkeypatch.undo()
    Document.objects.filter(pk=versions[0]).update(text_status="pending")
    assert "once it is restored" in ok(compare(api, project, versions[1]), 415)["detail"]


def test_the_page_marks_both_sides_and_keeps_their_text_as_text(viewer, project, versions):
    for document in versions:
        html = viewer.pages.get(page_url(project, document)).text
        assert "&lt;b&gt;<del>500</del>&lt;/b&gt;" in html
        assert "&lt;b&gt;<ins>650</ins>&lt;/b&gt;" in html
        assert "The flat is in Leeds." in html


def test_both_versions_lead_to_the_page_until_the_old_one_is_purged(api, pages, project, versions):
    old, new = versions
    api.trash(project, api.upload(project, "unrelated.txt", "Trashed"))
    alone = api.upload(project)

    def links(name, *args):
        soup = BeautifulSoup(pages.get(reverse(name, args=args)).text, "html.parser")
        return [link["href"] for link in soup.select("a[href$='/compare']")]

    assert links("trash") == links("trashed_document", old) == [page_url(project, old)]
    assert links("document_menu", project, new) == links("document", project, new) == [page_url(project, new)]
    assert links("document", project, alone) == []
    pages.post(reverse("purge_document", args=[old]))
    assert links("document_menu", project, new) == links("document", project, new) == []


def test_a_selection_of_two_leads_to_the_page_with_the_earlier_upload_as_old(api, pages, project):
    first, second, third = (api.upload(project, f"{name}.txt", name) for name in "cba")
    url = reverse("compare_selection", args=[project])
    assert pages.get(url, {"ids": [second, first]})["HX-Redirect"] == f"{page_url(project, second)}?with={first}"
    for ids in ([first], [first, second, third]):
        assert "Select two documents" in pages.get(url, {"ids": ids})["HX-Trigger"]


FEES = "# Terms\n\n| Service | Fee |\n|---|---|\n"
FEES += "".join(f"| Service number {n} | {n}00 |\n" for n in range(1, 20))


def shown(api, pages, project, name, old, new):
    api.upload(project, name, old)
    run_tasks()
    document = api.upload(project, name, new, replace="true")
    run_tasks()
    return BeautifulSoup(pages.get(page_url(project, document)).text, "html.parser").select_one("#comparison")


def test_a_table_shows_as_one_under_its_header_row(api, pages, project):
    page = shown(api, pages, project, "fees.md", FEES, FEES.replace("1500", "<i>950"))
    rows = [[cell.text for cell in row.select("td")] for row in page.select(".change .side")[1].select("tr")]
    assert rows[0] == ["Service", "Fee"]
    assert ["Service number 15", "<i>950"] in rows
    assert {len(row) for row in rows} == {2}
    assert page.select_one("td > ins").text == "<i>950"
    assert "|" not in page.text


def test_a_numbered_sentence_does_not_head_the_table_after_it(api, project):
    old = (
        "# Terms\n\n1. The Supplier shall provide the Services with reasonable care and in good time.\n\n"
        "2. The Customer shall pay each invoice within 30 days.\n\n3. Notices must be in writing.\n\n"
        "4. Each party shall keep the information of the other confidential for five years.\n\n"
        "5. This Agreement is governed by the laws of Ireland.\n\n| Service | Fee |\n|---|---|\n| Support | 800 |"
    )
    api.upload(project, "fees.md", old)
    new = api.upload(project, "fees.md", old.replace("800", "950").replace("care", "skill"), replace="true")
    clause, fee = (change["section"] for change in ok(compare(api, project, new))["changes"])
    assert clause.startswith("1. The Supplier")
    assert "Ireland" not in fee


def test_a_clause_that_was_moved_and_edited_is_labelled_and_its_edit_marked(api, pages, project):
    page = shown(
        api,
        pages,
        project,
        "terms.md",
        f"Lease\n\n{CLAUSE}{TERMS}",
        f"Lease\n\n{TERMS}" + CLAUSE.replace("unique", "shared"),
    )
    assert [each.text for each in page.select(".tag, del, ins")] == ["Moved and edited", "unique", "shared"]
    assert "After “…Lease”" in page.text


def test_files_whose_headers_differ_are_not_called_the_same(api, pages, project):
    def headed(number):
        document = docx.Document()
        document.sections[0].header.paragraphs[0].text = f"合同编号：{number}"
        document.add_paragraph("甲方向乙方出租房屋。")
        document.save(saved := io.BytesIO())
        return saved.getvalue()

    page = shown(api, pages, project, "lease.docx", headed("HT-2025-018"), headed("HT-2026-018"))
    expected = ["合同编号：HT-2025-018", "合同编号：HT-2026-018"]
    assert [each.text for each in page.select("del, ins")] == expected
    assert "are the same" not in page.text
    header = docx.Document(io.BytesIO(pages.get(page.select_one("a[download]")["href"]).content)).sections[0].header
    assert header.part.element.xpath(".//w:del//w:delText/text() | .//w:ins//w:t/text()") == expected
