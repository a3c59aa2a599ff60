import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connection
from django.utils import timezone

from documents.models import Document
from documents.sandbox import client
from documents.text import claims, extraction, reading, scanning
from tests import samples
from tests.background import queued, run_tasks
from tests.client import eventually, ok


@pytest.fixture
def conversions(monkeypatch):
    """The real converter, held at a gate and counted."""
    seen, convert = SimpleNamespace(in_transaction=[], gate=threading.Event()), client.convert

    def held(*arguments):
        seen.in_transaction.append(connection.in_atomic_block)
        assert seen.gate.wait(30)
        return convert(*arguments)

    monkeypatch.setattr(client, "convert", held)
    yield seen
    seen.gate.set()


@pytest.fixture
def report(api, project):
    return api.upload(project, "report.docx", samples.docx(["Terms of hire"]))


def test_conversion_starts_in_the_background_and_runs_once(api, project, report, conversions):
    conversions.gate.set()
    [before], [(task, arguments)] = api.shelf(project), queued()
    task(*arguments)
    run_tasks()
    [after] = api.shelf(project)
    assert (before["text_status"], after["text_status"]) == ("pending", "ready")
    assert after["updated_at"] == before["updated_at"]
    assert conversions.in_transaction == [False]


def test_simultaneous_readers_share_one_conversion(api, project, report, conversions):
    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(api.text, project, report) for _ in range(6)]
        eventually(lambda: conversions.in_transaction)
        run_tasks()
        conversions.gate.set()
    assert all("Terms of hire" in ok(reader.result())["content"] for reader in readers)
    assert len(conversions.in_transaction) == 1


def test_a_long_conversion_answers_202_and_goes_on(api, project, report, conversions, monkeypatch):
    monkeypatch.setattr(reading, "MAX_WAIT_SECONDS", 0)
    waiting = api.text(project, report)
    assert (waiting.status_code, waiting.headers["Retry-After"]) == (202, "2")
    conversions.gate.set()
    eventually(lambda: api.shelf(project)[0]["text_status"] == "ready")


def test_a_dead_workers_claim_is_taken_over(api, project, report):
    Document.objects.update(text_claim="dead", text_claimed_until=timezone.now())
    assert "Terms of hire" in ok(api.text(project, report))["content"]


def test_a_worker_whose_claim_lapsed_on_a_busy_machine_still_publishes(api, project, report):
    for _lapse in range(5):
        Document.objects.update(text_claim="slow", text_claimed_until=timezone.now())
        with claims.claim(Document, report) as file:
            Document.objects.update(text_claim="the next one")
    extraction.convert_and_publish(file)
    assert api.shelf(project)[0]["text_status"] == "ready"


def test_a_failed_file_can_be_read_again_from_its_row_and_its_preview(api, pages, project, report):
    extraction.refuse(Document.objects.get(), "crashed")
    shelf = f"/workspace/projects/{project}/documents"
    assert all("Read again" in pages.get(path).text for path in (shelf, f"{shelf}/{report}"))
    pages.post(f"{shelf}/{report}/read-again")
    run_tasks()
    [listed] = api.shelf(project)
    assert (listed["text_status"], listed["text_error"]) == ("ready", None)
    assert api.search(project, "hire")["results"]


def test_a_document_trashed_before_it_was_read_is_read_after_its_restore(api, project, report):
    api.trash(project, report)
    run_tasks()
    ok(api.post(f"/api/trash/documents/{report}/restore"))
    run_tasks()
    assert api.shelf(project)[0]["text_status"] == "ready"


def test_a_long_scan_shows_progress_and_lets_other_files_through(api, project, monkeypatch):
    monkeypatch.setattr(scanning, "TASK_SECONDS", 0)
    monkeypatch.setattr(reading, "SCAN_PAGES_WORTH_WAITING_FOR", 0)
    scan = api.upload(project, "scan.pdf", samples.scanned_pdf(["Seven crates arrived", "Nine barrels left"]))
    assert "0 of 2" in ok(api.text(project, scan), 202)["detail"]

    extraction.scan()
    assert "1 of 2" in ok(api.text(project, scan), 202)["detail"]
    other = api.upload(project, "report.docx", samples.docx(["Terms of hire"]))
    assert "Terms of hire" in ok(api.text(project, other))["content"]

    run_tasks()
    text = ok(api.text(project, scan))["content"]
    assert text.index("Seven crates") < text.index("Nine barrels")
    assert api.search(project, "barrels")["results"][0]["page"] == 2
    assert Document.objects.get(pk=scan).scanned_pages == {}
