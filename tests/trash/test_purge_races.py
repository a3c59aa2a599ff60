from functools import partial
from unittest import mock

import pytest

from documents.models import Document, Passage
from documents.storage import store
from documents.text import extraction, publishing
from tests.background import run_tasks
from tests.client import ok
from tests.documents.stored import WIDE, content, failing, ids, in_trash, keys, purge, restore, row
from tests.trash.races import COMMIT, held, race
from trash import restore as restoring


@pytest.fixture
def document(api, project):
    return in_trash(api, project)


def statuses(responses):
    return [response.status_code for response in responses]


@pytest.mark.parametrize("moment", ["unlink", "commit"])
def test_a_restore_waits_for_a_purge_and_then_finds_nothing(api, document, moment):
    at = (store(), "delete_tree") if moment == "unlink" else COMMIT

    assert statuses(race(partial(purge, api, document), partial(restore, api, document), at)) == [204, 404]
    assert (Document.objects.count(), keys()) == (0, set())


@pytest.mark.parametrize("at", [(restoring, "check_content"), COMMIT], ids=["check", "commit"])
def test_a_purge_waits_for_a_restore_and_then_erases_nothing(api, project, document, at):
    assert statuses(race(partial(restore, api, document), partial(purge, api, document), at)) == [200, 404]
    assert content(api, project, document).text == "The launch is in May."


def test_a_restore_behind_a_purge_that_erased_nothing_succeeds(api, document):
    with failing(store(), "delete_tree"):
        outcomes = race(partial(purge, api, document), partial(restore, api, document), (store(), "delete_tree"))
    assert statuses(outcomes) == [500, 200]


def test_a_restore_behind_a_purge_that_failed_halfway_is_refused(api, document):
    key = row(document).key

    def erase_then_fail(prefix):
        store().delete(key)
        raise OSError("injected")

    with mock.patch.object(store(), "delete_tree", erase_then_fail):
        outcomes = race(partial(purge, api, document), partial(restore, api, document), (store(), "delete_tree"))

    assert (statuses(outcomes), ids(api.trashed())) == ([500, 409], [document])


def test_of_two_restores_into_different_projects_one_wins(api, project, document):
    other = api.new_project("Other")

    assert statuses(race(partial(restore, api, document, other), partial(restore, api, document))) == [200, 404]
    assert (ids(api.shelf(other)), api.shelf(project)) == ([document], [])


def test_emptying_the_trash_skips_a_document_being_restored(api, project, document):
    _restored, emptied = race(partial(restore, api, document), partial(api.post, "/api/trash/purge"))

    assert (ok(emptied), keys()) == ({"purged": 0}, {row(document).key})


def test_a_conversion_that_ends_after_the_purge_publishes_nothing(api, project):
    document = api.upload(project, "wide.txt", WIDE)

    with held(run_tasks, (publishing, "settle")) as conversion:
        assert not any("derived" in key for key in keys())
        api.trash(project, document)
        ok(purge(api, document), 204)

    conversion.result()
    assert (keys(), Document.objects.count(), Passage.objects.count()) == (set(), 0, 0)


def test_a_purge_waits_for_a_conversion_that_is_publishing_and_erases_its_text(api, project):
    document = api.upload(project, "wide.txt", WIDE)

    def trash_and_purge():
        api.trash(project, document)
        return purge(api, document)

    convert = partial(extraction.extract, Document._meta.label, document)
    ok(race(convert, trash_and_purge, (store(), "place"))[1], 204)

    run_tasks()
    assert (keys(), Document.objects.count(), Passage.objects.count()) == (set(), 0, 0)
