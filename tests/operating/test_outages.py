import errno
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.conf import settings

from documents.storage import store
from tests.client import eventually, ok
from tests.operating import work
from tests.operating.services import PrivatePostgres, Relay
from tests.scripted_model import Gate, says
from tests.servers import Installation, fresh_backends


def open_many_connections(api, url):
    """Requests that wait for a lock each take a connection, which the pool then keeps."""
    with ThreadPoolExecutor(10) as pool, psycopg.connect(url) as holder:
        holder.execute("LOCK TABLE projects_project")
        for _ in range(10):
            pool.submit(api.get, "/api/projects")
        eventually(lambda: holder.execute("SELECT count(*) >= 10 FROM pg_locks WHERE NOT granted").fetchone()[0])


@pytest.mark.postgres
def test_both_sides_recover_from_a_database_restart(tmp_path, scripted_model):
    with (
        PrivatePostgres() as database,
        Installation(tmp_path, model=scripted_model, backends={"DEERFLOW_DATABASE_URL": database.url}) as site,
    ):
        api = site.api()
        project, thread = api.new_project(), api.new_thread()
        scripted_model.will(says("Before", gate := Gate(), " and after."))
        run = api.start(thread)
        gate.wait_until_reached()
        open_many_connections(api, database.url)
        database.stop()
        database.start()
        assert api.shelf(project) == []
        gate.open()
        assert api.join(thread, run)["messages"][-1]["content"] == "Before and after."

        database.stop()
        with ThreadPoolExecutor() as pool:
            health = pool.submit(api.get, "/health")
            assert "database is unavailable" in ok(api.send_file(project, "a.txt", "A"), 503)["detail"]
            ok(health.result(), 503)
        database.start()
        eventually(site.is_healthy)
        work.upload_for_the_cluster(api, project, "restarts")
        work.wait_until_searchable(api, project, "restarts")


@pytest.mark.s3
def test_nothing_is_lost_while_storage_is_down_and_work_resumes(tmp_path):
    with Relay() as relay:
        shared = fresh_backends() | {"AWS_ENDPOINT_URL": relay.url}
        web, tasks = Installation(tmp_path, backends=shared), Installation(tmp_path, backends=shared)
        try:
            api = web.start("--only", "web").api()
            project = api.new_project()
            kept, trashed = api.upload(project, "kept.txt", "Kept."), api.upload(project, "old.txt", "Old.")
            api.trash(project, trashed)
            work.upload_for_the_cluster(api, project, "outages")

            relay.cut()
            tasks.start("--only", "tasks")
            for response in [
                api.send_file(project, "new.txt", "New."),
                api.get(f"/api/projects/{project}/documents/{kept}/content"),
                api.get(f"/api/projects/{project}/export"),
                api.post(f"/api/trash/documents/{trashed}/purge"),
                api.post(f"/api/trash/documents/{trashed}/restore"),
            ]:
                assert "storage is unavailable" in ok(response, 503)["detail"]
            work.wait_for_log(tasks, "will be tried again")

            relay.mend()
            ok(api.post(f"/api/trash/documents/{trashed}/restore"))
            work.wait_until_searchable(api, project, "outages")
            texts = {ok(api.text(project, document["id"]))["content"] for document in api.shelf(project)}
            assert texts == {"Kept.", "Old.", "All about outages."}
        finally:
            web.stop()
            tasks.stop()


@pytest.fixture
def small_disk(installation, monkeypatch):
    """Stored files have 1 MB: on a real file system where one may be mounted, and else by a failing fsync."""
    folder, fsync = settings.DATA_DIR / "files", os.fsync
    folder.mkdir(exist_ok=True)

    def bounded_fsync(descriptor):
        if os.fstat(descriptor).st_size > 1_000_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    mounted = not subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]).returncode
    if not mounted:
        monkeypatch.setattr(os, "fsync", bounded_fsync)
    yield folder
    if mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_is_named_and_leaves_no_half_written_file(small_disk, api, owner, project):
    thread, large = api.new_thread(project), os.urandom(2_000_000)
    files = [("files", ("small.txt", b"Small.")), ("files", ("large.bin", large))]
    for response in [
        api.send_file(project, "large.bin", large),
        api.post(f"/api/threads/{thread}/uploads", files=files),
    ]:
        assert "disk is full" in ok(response, 507)["detail"]
    assert api.shelf(project) == []
    assert ok(api.get(f"/api/threads/{thread}/uploads/list"))["files"] == []
    assert not [*store().walk("users"), *(path for path in small_disk.rglob("*") if path.is_file())]
    assert ok(api.text(project, api.upload(project, content="It fits.")))["content"] == "It fits."
