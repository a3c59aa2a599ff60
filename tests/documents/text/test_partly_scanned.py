from datetime import timedelta

import pypdfium2 as pdfium
import pytest
from django.utils import timezone

from documents.models import Document
from documents.readers.pdf.scans import with_scan
from documents.storage import store
from documents.text import claims, extraction, reading
from tests import samples
from tests.background import run_tasks
from tests.client import ok
from tests.scripted_model import calls


def partly_scanned():
    document = pdfium.PdfDocument(samples.pdf(["The rent is due in May."]))
    document.import_pages(pdfium.PdfDocument(samples.scanned_pdf(["Seven crates arrived"])))
    return samples.saved(document)


@pytest.fixture
def lease(api, project, monkeypatch):
    """Its own text is published and indexed, and its scan has not begun."""
    monkeypatch.setattr(reading, "SCAN_PAGES_WORTH_WAITING_FOR", 0)
    document = api.upload(project, "lease.pdf", partly_scanned())
    with monkeypatch.context() as patch:
        patch.setattr(extraction, "scan", lambda: None)
        run_tasks()
    return document


def test_text_is_read_and_searched_before_its_scans_and_says_what_is_missing(api, pages, project, lease):
    read, found = ok(api.text(project, lease)), api.search(project, "rent crates")
    assert read["pages_being_scanned"] == [2]
    assert read["content"].index("due in May") < read["content"].index("has not been scanned yet")
    assert (found["pending"], found["scanning"], [hit["page"] for hit in found["results"]]) == (0, 1, [1])
    shelf = f"/workspace/projects/{project}/documents"
    assert "Reading scanned pages: 0 of 1" in pages.get(shelf).text
    assert "In 1 document, pages are still being scanned" in pages.get(shelf, {"q": "rent"}).text
    assert "still being scanned: 2" in pages.get(f"{shelf}/{lease}", {"view": "text"}).text

    extraction.scan()
    read, found = ok(api.text(project, lease)), api.search(project, "crates")
    assert "pages_being_scanned" not in read
    assert "scanned yet" not in read["content"]
    assert ("scanning" in found, [hit["page"] for hit in found["results"]]) == (False, [2])


@pytest.mark.parametrize("sees", [True, False])
def test_only_a_model_that_sees_is_pointed_to_the_page(api, model, project, lease, configure, sees):
    configure(model={"vision": sees})
    model.will(calls("read_project_document", document_id=lease), calls("search_project_documents", query="rent"))
    api.ask(api.new_thread(project))
    assert ("call view_page" in str(model.last_messages)) == sees
    assert "still being scanned were not searched" in model.last_result["note"]


def test_the_scan_lets_a_file_that_is_being_read_go_first_but_not_for_ever(api, project, lease):
    other = api.upload(project, "report.docx", samples.docx(["Terms of hire"]))
    with claims.claim(Document, other):
        extraction.scan()
        assert Document.objects.get(pk=lease).is_scanning
        Document.objects.filter(pk=lease).update(text_read_at=timezone.now() - timedelta(minutes=11))
        extraction.scan()
    assert not Document.objects.get(pk=lease).is_scanning


def test_the_scan_goes_on_after_a_restore(api, project, lease):
    api.trash(project, lease)
    ok(api.post(f"/api/trash/documents/{lease}/restore"))
    run_tasks()
    assert "Seven crates" in ok(api.text(project, lease))["content"]


def test_the_scan_goes_on_after_a_restart(api, project, lease):
    extraction.resume_unfinished()
    run_tasks()
    assert "Seven crates" in ok(api.text(project, lease))["content"]


def test_a_lost_original_leaves_the_queue_of_scans(lease):
    store().delete(Document.objects.get().key)
    extraction.scan()
    assert not Document.objects.get().is_scanning


def test_a_figures_labels_stand_apart_from_the_pages_last_sentence():
    text = with_scan("Latency falls as the", "Node A\nNode B", garbled=False)
    assert text.startswith("Latency falls as the\n\n[Text in this page's figures]\n")
    assert text.endswith("Node B\n[End of the figures]")
