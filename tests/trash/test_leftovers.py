import os
import time
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from documents.models import Document
from documents.storage import store
from documents.storage.staging import staging_area
from projects.models import Project
from tests.client import ok
from tests.documents import stored
from tests.documents.stored import in_trash, keys, lose, path_of, put, resize, restore, row, wait_for_sweeps, with_text
from trash import reconcile, set_aside, sweep


@pytest.fixture
def a_day_later(monkeypatch):
    """An S3 object cannot be backdated, so the guard is moved instead."""
    monkeypatch.setattr(reconcile, "MIN_AGE", timedelta(minutes=-1))


@pytest.fixture
def folder(owner, project):
    return f"users/{owner.pk}/projects/{project}/documents"


def leave_files(owner, folder):
    return {
        put(f"{folder}/ab/abc/lost/original/a.txt"),
        put(f"users/{owner.pk}/threads/ab/lost/original/a.txt"),
        put(f"{folder}/.staging/cut-off", storage=staging_area()),
    }


def test_fresh_leftovers_survive(owner, folder):
    leftovers = leave_files(owner, folder)

    sweep.sweep_everyone()

    assert keys() == leftovers


@pytest.mark.disk
def test_the_guard_is_24_hours(folder):
    young, old = put(f"{folder}/.staging/young"), put(f"{folder}/.staging/old")
    for key, hours in [(young, 23.9), (old, 24.1)]:
        os.utime(path_of(key), (0, time.time() - hours * 3600))

    sweep.sweep_everyone()

    assert keys() == {young}


def test_old_leftovers_go_and_every_rows_folder_stays(api, owner, project, folder, a_day_later):
    in_trash(api, project)
    moved = with_text(api, project)
    api.add_file(api.new_thread(), "a.txt", "attached")
    ok(api.delete(f"/api/projects/{project}"), 204)
    ok(restore(api, moved, api.new_project("Other")))
    put(f"{row(moved).namespace}/derived/extra")
    put(f"users/{owner.pk}/operators-note.txt")
    wanted = keys()
    leave_files(owner, folder)
    shared = put(".staging/cut-off", storage=staging_area())

    sweep.sweep_everyone()

    assert (keys(), len(wanted), staging_area().sizes([shared])) == (wanted, 6, [None])


def test_listing_scans_storage_at_most_once_an_hour(api, owner, folder, a_day_later):
    def left_after_listing():
        api.trashed()
        wait_for_sweeps()
        return keys()

    leave_files(owner, folder)
    assert left_after_listing() == set()
    assert leave_files(owner, folder) == left_after_listing()
    sweep.last_scans[owner.pk] -= 3601
    assert left_after_listing() == set()


@pytest.mark.parametrize("damage", [lose, resize])
def test_damaged_rows_are_reported_and_kept(api, project, a_day_later, caplog, damage):
    damaged, sound = [in_trash(api, project), api.upload(project)], api.upload(project, content="sound")
    for document in damaged:
        damage(document)
    files = keys()

    sweep.sweep_everyone()

    assert [document in caplog.text for document in [*damaged, sound]] == [True, True, False]
    assert (Document.objects.count(), keys()) == (3, files)


@pytest.mark.parametrize("database", ["empty", "another installation's"])
def test_a_database_without_these_users_removes_nothing(api, owner, project, a_day_later, database):
    with_text(api, project)
    files, users = keys(), type(owner).objects
    for rows in (Document.objects, Project.objects, users):
        rows.all().delete()
    if database != "empty":
        users.create_user("owner")

    sweep.sweep_everyone()
    call_command("sweep_trash", "--force")

    assert keys() == files


def test_an_old_copy_of_the_database_moves_nothing_until_forced(api, owner, project, a_day_later, capsys):
    known = api.upload(project)
    for number in range(reconcile.MAX_PLAUSIBLE_ORPHANS + 1):
        api.upload(project, content=str(number))
    files = keys()
    Document.objects.exclude(pk=known).delete()

    sweep.sweep_everyone()
    call_command("sweep_trash")
    assert (keys(), capsys.readouterr().out.splitlines()[-1]) == (files, "withheld: 21")

    call_command("sweep_trash", "--force")
    assert (keys(), len(list(store().walk(set_aside.aside_key(f"users/{owner.pk}"))))) == ({row(known).key}, 21)


def test_a_dry_run_names_what_the_command_then_removes(api, owner, project, folder, a_day_later, capsys):
    expired, leftovers = in_trash(api, project, days=31), leave_files(owner, folder)
    files = keys()

    call_command("sweep_trash", "--dry-run")
    plan = capsys.readouterr().out
    assert keys() == files
    assert all(name in plan for name in [expired, *leftovers, "would purge: 1, would remove: 1, would set aside: 2"])

    call_command("sweep_trash")
    assert (keys(), capsys.readouterr().out.splitlines()[-1]) == (set(), "purged: 1, removed: 1, set aside: 2")


def test_the_command_fails_when_it_cannot_do_its_job(api, project):
    document = in_trash(api, project, days=31)

    with stored.failing(store(), "delete_tree"), pytest.raises(CommandError, match="could not be removed"):
        call_command("sweep_trash")
    settings.CONFIG.path.write_text("projects: [")
    with pytest.raises(CommandError, match="trash_retention_days"):
        call_command("sweep_trash", "--force")
    assert keys() == {row(document).key}
