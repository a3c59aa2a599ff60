import os
import zipfile

import httpx
import pytest
from django.core.management import CommandError, call_command

from conversations.models import ThreadFile
from deerflow_site.accounts.models import User
from documents.models import Document
from documents.storage import CHUNK_BYTES, StorageUnavailable, store
from documents.storage.staging import stage
from projects.models import Project
from tests.background import run_tasks
from tests.client import ok
from tests.transfer.archives import export, imported, manifest_of, originals, send, unzipped
from transfer import exporting


def overwrite(file, content):
    with stage([content]) as staged:
        store().place(staged.path, file.key)


def test_an_export_can_be_read_without_the_product(api, busy_project):
    response = api.get(f"/api/projects/{busy_project}/export")
    assert response.headers["Content-Type"] == "application/zip"
    assert response.headers["Content-Disposition"] == "attachment; filename*=UTF-8''Launch%20%E5%8F%91%E5%B8%83.zip"
    files, folder = unzipped(response.content), "conversations/When is the launch_"
    assert {name for name in files if name.startswith("documents/")} == {
        f"documents/{name}" for name in ("plan.txt", "résumé 预算.bin", "Invitation.md")
    }
    assert files["memory.md"] == b"- The venue is booked.\n"
    assert files[f"{folder}/outputs/invitation.md"] == b"Come in May."
    assert "INCOMPLETE.txt" not in files
    transcript = files[f"{folder}/conversation.md"].decode()
    assert transcript.startswith("# When is the launch?\n\n## You (")
    assert "It is in **May**.\n\nSources: [plan.txt](../../documents/plan.txt), [guests.csv](" in transcript
    assert "Attached: [guests.csv](../../conversations/When%20is%20the%20launch_/uploads/guests.csv)" in transcript
    assert "Half an\n\n*This answer was not finished.*" in transcript


def test_only_the_owner_exports_and_tokens_need_both_scopes(api, api_for, owner, outsider_api, project):
    assert ok(outsider_api.get(f"/api/projects/{project}/export"), 404) == {"detail": "Project not found"}
    narrow = api_for(owner, ["projects:read", "projects:write"])
    assert "threads:read" in ok(narrow.get(f"/api/projects/{project}/export"), 403)["detail"]
    assert "threads:write" in ok(send(narrow, export(api, project)), 403)["detail"]


def test_an_archived_project_is_exported_and_comes_back_archived(api, project):
    api.upload(project)
    ok(api.post(f"/api/projects/{project}/archive"))
    copy = imported(api, export(api, project))
    assert ok(api.get(f"/api/projects/{copy}"))["status"] == "archived"
    assert originals(api, copy) == originals(api, project)


def test_damaged_originals_are_named_and_the_rest_is_exported(api, project, tmp_path):
    ids = [api.upload(project, f"{name}.bin", os.urandom(600_000)) for name in ("gone", "flipped", "whole")]
    api.add_file(api.new_thread(project), "cut.txt", "Cut short.")
    store().delete(Document.objects.get(pk=ids[0]).key)
    overwrite(Document.objects.get(pk=ids[1]), bytes(600_000))
    overwrite(ThreadFile.objects.get(), b"Cut")

    files = unzipped(export(api, project))
    lost = ["documents/gone.bin", "documents/flipped.bin", "conversations/New chat/uploads/cut.txt"]
    assert files["INCOMPLETE.txt"].decode().splitlines()[2:] == lost
    assert "documents/whole.bin" in files and not files.keys() & set(lost)

    copy = imported(api, files)
    run_tasks()
    missing = {document["name"]: document["content_missing"] for document in api.shelf(copy)}
    assert missing == {"gone.bin": True, "flipped.bin": True, "whole.bin": False}
    assert api.get(ThreadFile.objects.get(thread__project_id=copy).artifact_url).status_code in (404, 409)
    assert api.search(copy, "gone")["pending"] == 0
    with pytest.raises(CommandError, match=r"without these damaged files:\ndocuments/gone\.bin"):
        call_command("export_project", project, str(tmp_path / "out.zip"))
    assert zipfile.is_zipfile(tmp_path / "out.zip")


def test_what_is_purged_during_an_export_is_left_out_without_alarm(api, project):
    api.upload(project, "first.bin", os.urandom(1_000_000))
    second, thread = api.upload(project, "second.txt"), api.new_thread(project)
    chunks = exporting.Export(User.objects.get(), Project.objects.get()).archive()
    start = next(chunks)
    api.trash(project, second)
    ok(api.post("/api/trash/purge"))
    ok(api.delete(f"/api/threads/{thread}"))
    files = unzipped(start + b"".join(chunks))
    assert [document["name"] for document in manifest_of(files)["documents"]] == ["first.bin"]
    assert "INCOMPLETE.txt" not in files


@pytest.mark.parametrize("reads_that_work", [0, 2])
def test_an_outage_gives_503_or_breaks_the_download_off(api, project, monkeypatch, reads_that_work):
    for name in ("a.bin", "b.bin"):
        api.upload(project, name, os.urandom(1_000_000))
    read, left = store().read, [None] * reads_that_work

    def failing(*arguments):
        if not left:
            raise StorageUnavailable
        left.pop()
        return read(*arguments)

    monkeypatch.setattr(store(), "read", failing)
    if reads_that_work:
        with pytest.raises(httpx.RemoteProtocolError):
            export(api, project)
    else:
        ok(api.get(f"/api/projects/{project}/export"), 503)


def test_a_large_file_leaves_in_small_chunks(api, project):
    api.upload(project, "large.bin", os.urandom(5_000_000))
    sizes = [len(chunk) for chunk in exporting.Export(User.objects.get(), Project.objects.get()).archive()]
    assert sum(sizes) > 5_000_000 and max(sizes) < 3 * CHUNK_BYTES


def test_sizes_past_the_classic_zip_limit_use_zip64(api, project, monkeypatch):
    api.upload(project, "large.bin", os.urandom(200_000))
    api.upload(project, "after.txt")
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100_000)
    archive = export(api, project)
    assert zipfile.stringEndArchive64 in archive[-200:]
    assert originals(api, imported(api, archive)) == originals(api, project)
