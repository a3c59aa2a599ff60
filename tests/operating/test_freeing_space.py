"""With a full disk and an empty trash, a user can still log in and make room."""

import errno
import os
import shutil
import subprocess
import threading
from contextlib import suppress

import httpx
import pytest
from django.db.backends.utils import CursorWrapper
from django.test import Client

from tests.client import ok
from tests.conftest import PASSWORD
from tests.servers import Installation
from trash import reserve


class SimulatedDisk:
    """Once it is full, the database can write only while the reserve is released."""

    def __init__(self, monkeypatch):
        self.is_full = False
        execute, usage = CursorWrapper._execute, shutil.disk_usage

        def write_if_there_is_room(cursor, sql, *rest):
            if sql.startswith(("INSERT", "UPDATE", "DELETE")) and self.is_full and reserve.path().exists():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return execute(cursor, sql, *rest)

        def reported_usage(path):
            is_seen_full = self.is_full and self.admits_it
            return usage(path)._replace(free=reserve.missing_bytes()) if is_seen_full else usage(path)

        self.admits_it = True
        monkeypatch.setattr(CursorWrapper, "_execute", write_if_there_is_room)
        monkeypatch.setattr(shutil, "disk_usage", reported_usage)
        reserve.refill()

    def fill(self):
        self.is_full = True


@pytest.fixture
def disk(owner, monkeypatch):
    simulated = SimulatedDisk(monkeypatch)
    yield simulated
    simulated.is_full = False


def free_space(api, fill):
    """The disk is filled again before each step, as by another program that keeps writing."""
    project, other = api.new_project(), api.new_project("Other")
    first, second, _third = (api.put_at(project, path) for path in ("1.txt", "2.txt", "old/3.txt"))
    api.upload(other)
    threads = [api.new_thread(project) for _ in range(2)]
    api.add_file(threads[0], "a.txt", "attached")

    with httpx.Client(base_url=api.base_url, trust_env=False, timeout=60) as browser:

        def post(path, **fields):
            return browser.post(path, data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})

        steps = [
            (507, lambda: api.send_file(project, "more.txt", "more")),
            (200, lambda: browser.get("/login")),
            (200, lambda: post("/login", username="owner", password="wrong")),
            (302, lambda: post("/login", username="owner", password=PASSWORD)),
            (200, lambda: browser.get(f"/workspace/projects/{project}/documents")),
            (None, lambda: post(f"/workspace/projects/{project}/documents/{first}/trash")),
            (204, lambda: api.delete(f"/api/projects/{project}/documents/{second}")),
            (200, lambda: api.post(f"/api/projects/{project}/folders/trash", json={"folder": "old"})),
            (None, lambda: post(f"/workspace/chats/{threads[0]}/delete")),
            (200, lambda: api.delete(f"/api/threads/{threads[1]}")),
            (None, lambda: post(f"/workspace/projects/{project}/delete")),
            (204, lambda: api.delete(f"/api/projects/{other}")),
            (204, lambda: api.post(f"/api/trash/documents/{first}/purge")),
            (204, lambda: api.post(f"/api/trash/threads/{threads[0]}/purge")),
            (200, lambda: api.post("/api/trash/purge")),
            (302, lambda: post("/logout")),
        ]
        for status, step in steps:
            fill()
            response = step()
            assert response.status_code == status if status else not response.is_error, response.url
    assert (ok(api.get("/api/projects"))["projects"], api.trashed()) == ([], [])
    assert ok(api.get("/api/trash/threads"))["threads"] == []


@pytest.mark.sqlite
@pytest.mark.disk
def test_a_user_logs_in_deletes_and_purges(installation, tmp_path, request):
    """On a real file system where one may be mounted, and else on the simulated one."""
    (small := tmp_path / "small").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", small]).returncode:
        free_space(request.getfixturevalue("api"), request.getfixturevalue("disk").fill)
        return
    request.addfinalizer(lambda: subprocess.run(["umount", "--lazy", small], check=True))

    def fill():
        with suppress(OSError), (small / "filler").open("ab", buffering=0) as filler:
            while filler.write(bytes(65536)):
                pass

    site = Installation(small / "data")
    site.log = tmp_path / "serve.log"
    with site, site.api() as api:
        site.manage("shell", "-c", f"user = User.objects.get(); user.set_password({PASSWORD!r}); user.save()")
        free_space(api, fill)
    # Once the last connection has closed, opening the database takes space too.
    site.manage("sweep_trash")
    fill()
    assert site.manage("check_shelf").stdout == "checked: 0, damaged: 0\n"


def test_that_also_works_where_the_disk_reports_space_that_it_does_not_give(api, disk):
    disk.admits_it = False
    free_space(api, disk.fill)
    assert reserve.missing_bytes() == 0


def test_an_operator_deletes_in_the_admin(owner, project, disk):
    owner.is_superuser = True
    owner.save()
    (operator := Client()).force_login(owner)
    disk.fill()
    form = {"action": "delete_selected", "_selected_action": project, "post": "yes"}
    assert "Deleted: 1" in operator.post("/admin/projects/project/", form, follow=True).text


def test_nothing_else_gets_the_reserves_space(api, project, disk):
    disk.fill()
    ok(api.post("/api/projects", json={"name": "New"}), 507)
    with reserve.released():
        assert "disk is full" in ok(api.send_file(project, "a.txt", "text"), 507)["detail"]
    assert reserve.missing_bytes() == 0


def test_the_reserve_is_renewed_only_when_its_last_user_has_finished(disk):
    def use():
        with reserve.released():
            pass

    with reserve.released():
        (other := threading.Thread(target=use)).start()
        other.join()
        reserve.refill()
        assert not reserve.path().exists()
    assert reserve.missing_bytes() == 0


def test_the_reserve_grows_and_shrinks_with_the_number_of_documents(disk):
    sizes = []
    for documents in (2500, 0):
        reserve.size_for(documents)
        reserve.refill()
        sizes.append(reserve.path().stat().st_size // 2**20)
    assert sizes == [12, 8]
