import threading
from datetime import timedelta
from unittest import mock

import pytest
from django.conf import settings
from django.utils import timezone

from documents.models import Document
from documents.storage import store
from tests.client import ok
from tests.documents.stored import failing, ids, in_trash, keys, restore, row, wait_for_sweeps
from tests.trash.races import held
from trash import purge, sweep


def test_listing_purges_only_your_own_expired_documents(api, outsider_api, project):
    _expired, kept = in_trash(api, project, days=30.01), in_trash(api, project, days=29.99)
    theirs = in_trash(outsider_api, outsider_api.new_project(), days=31)

    assert ids(api.trashed()) == [kept]
    assert keys() == {row(kept).key, row(theirs).key}


def test_a_document_expires_at_exactly_the_configured_age(api, owner, project, configure):
    configure(projects={"trash_retention_days": 7})
    end = row(in_trash(api, project)).trashed_at + timedelta(days=7)

    for now, count in [(end - timedelta(microseconds=1), 0), (end, 1)]:
        with mock.patch.object(timezone, "now", return_value=now):
            assert len(list(sweep.purge_expired(owner))) == count


@pytest.mark.parametrize("text", ["projects: [", "projects: {trash_retention_days: 0}", "trash_retention_days: 90"])
def test_nothing_is_swept_while_the_setting_is_unreadable(api, project, configure, text):
    document = in_trash(api, project, days=400)
    settings.CONFIG.path.write_text(text)

    sweep.sweep_everyone()
    assert ids(api.trashed()) == [document]

    configure(projects={"trash_retention_days": 365})
    assert api.trashed() == []


def test_a_document_restored_and_trashed_again_during_the_sweep_gets_a_new_window(api, project):
    document = in_trash(api, project, days=31)

    with held(api.trashed, (purge, "purge_document")) as listing:
        ok(restore(api, document))
        api.trash(project, document)

    assert ids(listing.result()) == [document]


def test_raising_the_retention_stops_a_sweep_under_way(api, project, configure):
    _first, second = in_trash(api, project, days=50), in_trash(api, project, days=40)

    with held(api.trashed, (purge, "purge_document")):
        configure(projects={"trash_retention_days": 90})

    assert ids(api.trashed()) == [second]


def test_a_backlog_is_hidden_at_once_and_purged_in_the_background(api, project, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_LISTING_DELAY_SECONDS", 0)
    *_expired, kept = (in_trash(api, project, days=days) for days in (33, 32, 31, 1))
    go_on, run = threading.Event(), sweep.sweep
    monkeypatch.setattr(sweep, "sweep", lambda user: go_on.wait(20) and run(user))

    for _listing in range(2):
        page = ok(api.get("/api/trash/documents"))
        assert (ids(page["documents"]), page["total"], Document.objects.count()) == ([kept], 1, 3)
    go_on.set()
    wait_for_sweeps()

    assert keys() == {row(kept).key}


def test_expired_documents_that_cannot_be_erased_stay_listed(api, project, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_LISTING_DELAY_SECONDS", 0)
    stuck = [in_trash(api, project, days=days) for days in (31, 32)]

    with failing(store(), "delete_tree"):
        assert ids(api.trashed()) == stuck
        wait_for_sweeps()
