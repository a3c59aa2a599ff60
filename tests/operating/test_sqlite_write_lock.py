import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from django.db import OperationalError, connection, transaction

from deerflow_site.sqlite.base import retry_lock
from projects.models import Project
from tests.client import eventually
from tests.trash import races

pytestmark = pytest.mark.sqlite


@contextmanager
def locked_by_another_program():
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_writers_wait_for_the_lock_and_each_writes_once_while_readers_go_on(owner):
    def write():
        return Project.objects.create(owner=owner, name="Waited")

    with ThreadPoolExecutor(4) as pool:
        with locked_by_another_program():
            writes = [pool.submit(races.closing, each) for each in [write, transaction.atomic(write)] * 2]
            eventually(retry_lock.locked)
            assert Project.objects.count() == 0
        assert {write.result() for write in writes} == set(Project.objects.all())
    assert Project.objects.count() == 4


def test_a_writer_gives_up_in_the_end_and_leaves_the_line(owner, monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    with locked_by_another_program(), pytest.raises(OperationalError, match="locked"):
        Project.objects.create(owner=owner, name="Too late")
    assert not retry_lock.locked()
