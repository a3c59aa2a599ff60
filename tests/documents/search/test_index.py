import io

from django.core.management import call_command

from documents.models import Passage
from documents.search import index
from tests.background import queued, run_tasks
from tests.client import ok


def test_a_document_leaves_with_the_trash_and_returns_wherever_it_is_restored(api, project):
    document, other = api.upload(project), api.new_project("Other")
    api.trash(project, document)
    assert api.search(project, "launch") == {"results": [], "pending": 0}
    ok(api.post(f"/api/trash/documents/{document}/restore", json={"project_id": other}))
    assert api.search(project, "launch")["results"] == []
    assert api.search(other, "launch")["results"][0]["document_id"] == document


def test_a_long_text_is_indexed_in_batches_without_gap_or_repeat(api, project, monkeypatch):
    monkeypatch.setattr(index, "BATCH_CHARS", 5000)
    text = "".join(f"Entry {number} of the harbour log.\n" for number in range(2000))
    ok(api.text(project, api.upload(project, "log.txt", text.replace("\n", "\r\n"))))
    for task, arguments in queued() * 2:
        task(*arguments)
    assert api.search(project, "1999")["pending"] == 1
    run_tasks()
    assert "".join(Passage.objects.order_by("offset").values_list("text", flat=True)) == text
    assert "Entry 1999" in api.search(project, "1999")["results"][0]["text"]


def test_reindex_builds_it_again(api, project):
    api.upload(project)
    before = api.search(project, "launch")
    Passage.objects.update(text="garbled", terms="")
    assert api.search(project, "launch") != before
    call_command("reindex", stdout=(out := io.StringIO()))
    assert api.search(project, "launch") == before
    assert "1 of 1" in out.getvalue()
