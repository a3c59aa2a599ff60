import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from django.db import connection, transaction

from deerflow_site.sqlite import log
from projects.models import Project
from tests.client import eventually, ok
from tests.servers import Installation

pytestmark = pytest.mark.sqlite


def test_purged_text_leaves_the_database_files_of_a_running_server(tmp_path):
    def holds_the_text():
        found = False
        for name in ("db.sqlite3-wal", "db.sqlite3"):
            with suppress(FileNotFoundError):
                found |= b"quokka rendezvous" in (tmp_path / name).read_bytes()
        return found

    with Installation(tmp_path) as server, server.api() as api:
        project = api.new_project()
        document = api.upload(project, content="The quokka rendezvous is at noon.")
        assert holds_the_text()
        api.trash(project, document)
        ok(api.post("/api/trash/purge"))
        assert eventually(lambda: not holds_the_text())


@pytest.fixture
def database(installation):
    return connection.settings_dict["NAME"]


def test_no_connection_checkpoints_by_itself(database):
    with connection.cursor() as cursor, closing(log.connect(database)) as own:
        assert [each.execute("PRAGMA wal_autocheckpoint").fetchone() for each in (cursor, own)] == [(0,), (0,)]


def test_nobody_can_commit_while_a_checkpoint_starts(owner, database, monkeypatch):
    connect, outcomes = log.connect, []

    def try_to_commit(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(database, timeout=0)) as other:
                try:
                    other.executescript("UPDATE accounts_user SET first_name = 'Intruder'")
                    outcomes.append("committed")
                except sqlite3.OperationalError as error:
                    outcomes.append(str(error))

    def watched(path):
        (opened := connect(path)).set_trace_callback(try_to_commit)
        return opened

    monkeypatch.setattr(log, "connect", watched)
    log.checkpoint(database)
    assert (outcomes, log.size_of_log(database)) == (["database is locked"], log.ONE_PAGE_LOG_BYTES)


def test_the_log_stays_short_without_a_server(owner, database, monkeypatch):
    monkeypatch.setattr(log, "MAX_LOG_BYTES", 200_000)
    for _ in range(20):
        with transaction.atomic():
            Project.objects.create(owner=owner, name="Long", instructions="x" * 50_000)
        assert log.size_of_log(database) <= 200_000


def test_a_reader_such_as_a_backup_keeps_its_view_and_holds_up_no_checkpoint(owner, database):
    with closing(sqlite3.connect(database)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM projects_project").fetchall()
        Project.objects.create(owner=owner, name="Later")
        log.checkpoint(database)
        assert reader.execute("SELECT * FROM projects_project").fetchall() == []
    log.checkpoint(database)
    assert (log.size_of_log(database), Project.objects.count()) == (log.ONE_PAGE_LOG_BYTES, 1)


def test_the_text_of_a_transaction_that_failed_leaves_the_log_too(owner, database):
    log.checkpoint(database)
    with transaction.atomic():
        Project.objects.create(owner=owner, name="Long", instructions="quokka " * 500_000)  # More than SQLite caches.
        transaction.set_rollback(True)
    assert b"quokka" in Path(f"{database}-wal").read_bytes()
    log.checkpoint(database)
    assert b"quokka" not in Path(f"{database}-wal").read_bytes()
