"""Serving from an older database, and from the newer one again."""

import os
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from conversations.models import ThreadFile
from deerflow_site.accounts.deleting import delete_user
from documents.models import Document
from documents.storage import store
from tests.client import ok
from tests.documents.stored import WIDE, bytes_at, content, keys, path_of, put, row, with_text
from tests.servers import Installation
from trash import reconcile, set_aside, sweep


@pytest.fixture
def forgotten(api, project, monkeypatch):
    """The rows of a document with a text file and of a chat's file, which the database no longer has."""
    monkeypatch.setattr(reconcile, "MIN_AGE", timedelta(minutes=-1))
    api.add_file(api.new_thread(), "a.txt", "attached")
    rows = [row(with_text(api, project)), ThreadFile.objects.get()]
    for each in rows:
        type(each).rows().delete()
    return rows


def aside(owner):
    return {entry.key for entry in store().walk(f"set-aside/{owner.pk}")}


def sweep_after(days, monkeypatch):
    monkeypatch.setattr(sweep, "retention_cutoff", lambda: timezone.now() + timedelta(days=days - 30))
    sweep.sweep_everyone()


def remember(rows):
    for each in rows:
        each.save(force_insert=True)


def test_unknown_files_are_kept_for_the_retention_period(owner, forgotten, monkeypatch):
    files = keys()
    sweep.sweep_everyone()
    sweep_after(29.9, monkeypatch)
    assert (keys(), aside(owner), len(files)) == (set(), set(map(set_aside.aside_key, files)), 3)
    assert bytes_at(set_aside.aside_key(forgotten[0].key)) == WIDE
    sweep_after(30.1, monkeypatch)
    assert aside(owner) == set()


@pytest.mark.disk
def test_the_period_starts_when_a_file_is_set_aside_however_old_it_is(owner, forgotten):
    for key in keys():
        os.utime(path_of(key), (0, 0))
    sweep.sweep_everyone()
    sweep.sweep_everyone()
    assert len(aside(owner)) == 3


def test_check_shelf_names_each_unknown_original_and_where_it_is(api, project, forgotten, capsys):
    def named():
        call_command("check_shelf")
        *lines, summary = capsys.readouterr().out.splitlines()
        assert summary == "checked: 1, damaged: 0"
        return set(lines)

    api.upload(project, content="known")
    assert named() == {f"unknown\tin place\towner\t-\t{each.key!r}" for each in forgotten}
    sweep.sweep_everyone()
    place = f"set aside until {timezone.now() + timedelta(days=30):%Y-%m-%d}"
    assert named() == {f"unknown\t{place}\towner\t-\t{set_aside.aside_key(each.key)!r}" for each in forgotten}


def test_files_return_with_their_rows_even_after_the_period(
    api, owner, project, forgotten, capsys, monkeypatch, caplog
):
    files = keys()
    sweep.sweep_everyone()
    remember(forgotten)
    with pytest.raises(CommandError, match="return by themselves"):
        call_command("check_shelf")
    assert [line.split("\t")[0] for line in capsys.readouterr().out.splitlines()[:-1]] == ["set aside"] * 2

    sweep_after(31, monkeypatch)

    assert (keys(), aside(owner), "content_missing" in caplog.text) == (files, set(), False)
    assert content(api, project, forgotten[0].pk, download="true").content == WIDE
    call_command("check_shelf", "--hash")


def test_a_file_that_was_made_again_meanwhile_is_not_overwritten(forgotten):
    sweep.sweep_everyone()
    remember(forgotten)
    text = put(Document.objects.get().text_key, b"read anew")
    reconcile.put_back_known_files()
    assert (bytes_at(text), bytes_at(forgotten[0].key)) == (b"read anew", WIDE)


def test_deleting_a_user_erases_what_was_set_aside(owner, forgotten):
    sweep.sweep_everyone()
    delete_user(owner)
    assert aside(owner) == set()


@pytest.mark.sqlite
@pytest.mark.disk
def test_the_newer_database_has_its_files_from_the_first_request(tmp_path):
    def copy(source, target):
        with closing(sqlite3.connect(tmp_path / source)) as old, closing(sqlite3.connect(tmp_path / target)) as new:
            old.backup(new)

    site = Installation(tmp_path)
    with site:
        api = site.api()
        project = api.new_project()
        copy("db.sqlite3", "older")
        document = api.upload(project, content="Only the newer database knows this.")
    copy("db.sqlite3", "newer")
    copy("older", "db.sqlite3")
    os.utime(next(tmp_path.rglob("notes.txt")), (0, 0))
    assert site.manage("sweep_trash").stdout.endswith("set aside: 1\n")
    copy("newer", "db.sqlite3")
    (tmp_path / "config.yaml").write_text("projects: {trash_retention_days: never}")  # No sweep runs now.
    with site, closing(api):
        assert ok(api.text(project, document))["content"] == "Only the newer database knows this."
