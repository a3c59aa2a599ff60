import hashlib
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
from django.core.management import CommandError, call_command

from deerflow_site import backup
from documents.models import Document
from documents.storage import store
from tests.client import Api, ok
from tests.operating import work
from tests.servers import Installation


def embedded(test):
    return pytest.mark.sqlite(pytest.mark.disk(test))


def names_and_files(folder):
    with closing(sqlite3.connect(folder / "db.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        names = sorted(name for (name,) in database.execute("SELECT name FROM documents_document"))
    return names, sorted(path.name for path in (folder / "files").rglob("*") if path.is_file())


@embedded
def test_a_backup_taken_amid_uploads_and_purges_can_be_served(tmp_path):
    with Installation(tmp_path / "live") as live:
        (live.folder / "config.yaml").write_text("projects: {trash_retention_days: 7}")
        api, done = live.api(), threading.Event()
        project = api.new_project()
        converted = work.upload_for_the_cluster(api, project, "backups")
        work.wait_until_searchable(api, project, "backups")
        thread = api.new_thread(project)
        attachment = api.add_file(thread, "a.txt", "Attached.")

        def churn():
            recent = []
            for number in count():
                recent.append(api.upload(project, f"{number}.txt", f"Note {number}"))
                if len(recent) > 5:
                    api.trash(project, recent.pop(0))
                    ok(api.post("/api/trash/purge"))
                if done.is_set():
                    return

        with ThreadPoolExecutor() as pool:
            churning = pool.submit(churn)
            try:
                live.manage("backup", str(tmp_path / "backup"))
            finally:
                done.set()
            churning.result()
    key = (live.folder / "secret_key").read_text()
    shutil.rmtree(live.folder)

    shutil.copytree(tmp_path / "backup", tmp_path / "restored")
    restored = Installation(tmp_path / "restored")
    restored.manage("check_shelf", "--hash")
    with restored:
        api = Api(restored.url, api.token)
        assert (restored.folder / "secret_key").read_text() == key
        assert ok(api.get("/api/projects/config"))["trash_retention_days"] == 7
        for document in api.trashed():
            ok(api.post(f"/api/trash/documents/{document['id']}/restore"))
        assert len(api.shelf(project)) > 1
        for document in api.shelf(project):
            content = api.get(f"/api/projects/{project}/documents/{document['id']}/content?download=true").content
            assert hashlib.sha256(content).hexdigest() == document["sha256"]
        assert api.search(project, "backups")["results"][0]["document_id"] == converted
        assert api.get(attachment["artifact_url"]).text == "Attached."
    assert list((tmp_path / "backup").rglob("converted.md"))


@embedded
def test_rows_and_files_are_of_one_moment(api, project, tmp_path, monkeypatch):
    """An upload and a purge follow each pass over the files, and another precedes the copy of the database."""
    numbers, documents = count(), [api.upload(project, "first.txt", "First")]

    def replace_the_document():
        documents.append(api.upload(project, f"{(number := next(numbers))}.txt", f"Note {number}"))
        api.trash(project, documents.pop(0))
        ok(api.post("/api/trash/purge"))

    catch_up, connect = backup.Mirror.catch_up, sqlite3.connect

    def catch_up_then_change(mirror, keys):
        catch_up(mirror, keys)
        if not backup.connection.in_atomic_block:
            replace_the_document()

    def change_then_connect(path, **options):
        if str(path).endswith(".partial"):
            replace_the_document()
        return connect(path, **options)

    monkeypatch.setattr(backup.Mirror, "catch_up", catch_up_then_change)
    monkeypatch.setattr(sqlite3, "connect", change_then_connect)
    call_command("backup", str(tmp_path / "backup"))
    assert [document["name"] for document in api.shelf(project)] == ["2.txt"]
    assert names_and_files(tmp_path / "backup") == (["1.txt"], ["1.txt"])


@embedded
def test_a_lost_original_is_reported_and_the_rest_is_kept(api, project, tmp_path):
    api.upload(project, "kept.txt", "Kept")
    store().delete(Document.objects.get(pk=api.upload(project, "lost.txt", "Lost")).key)
    with pytest.raises(CommandError, match=r"already lost or damaged:\n.*lost\.txt$"):
        call_command("backup", str(tmp_path / "backup"))
    assert names_and_files(tmp_path / "backup") == (["kept.txt", "lost.txt"], ["kept.txt"])


@embedded
def test_a_backup_never_overwrites_and_a_failed_one_is_removed(api, project, tmp_path, monkeypatch):
    api.upload(project)
    (tmp_path / "precious").touch()
    with pytest.raises(CommandError, match="Name a new folder"):
        call_command("backup", str(tmp_path))
    monkeypatch.setattr(shutil, "copyfile", lambda source, target: target.parent.write_bytes(b""))
    with pytest.raises(CommandError, match="failed and was removed"):
        call_command("backup", str(tmp_path / "backup"))
    assert [path.name for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.postgres
def test_postgresql_is_left_to_its_own_tools(tmp_path):
    with pytest.raises(CommandError, match="pg_dump"):
        call_command("backup", str(tmp_path / "backup"))
    assert not list(tmp_path.iterdir())
