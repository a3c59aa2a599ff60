from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from documents.models import Document
from documents.storage import store
from tests.client import ok
from tests.documents.stored import archive, content, ids, in_trash, keys, purge, restore, row
from tests.trash.races import held, race


@pytest.fixture
def upload(api, project):
    return partial(api.send_file, project, "notes.txt", "The launch is in May.")


@pytest.fixture
def delete_project(api, project):
    return partial(api.delete, f"/api/projects/{project}")


def statuses(responses):
    return [response.status_code for response in responses]


def test_an_upload_just_before_its_project_is_deleted_lands_in_the_trash(api, upload, delete_project):
    added, deleted = race(upload, delete_project)

    assert statuses([added, deleted]) == [201, 204]
    assert ids(api.trashed()) == [added.json()["document"]["id"]]


def test_an_upload_just_after_its_project_is_deleted_leaves_nothing(upload, delete_project):
    assert statuses(race(delete_project, upload)) == [204, 404]
    assert (Document.objects.count(), keys()) == (0, set())


def test_an_upload_just_after_archiving_leaves_nothing(api, project, upload):
    assert statuses(race(partial(archive, api, project), upload)) == [200, 404]
    assert (Document.objects.count(), keys()) == (0, set())


def test_the_first_of_two_identical_uploads_names_the_document(api, project, upload):
    first, second = race(upload, partial(api.send_file, project, "later.txt", "The launch is in May."))

    assert statuses([first, second]) == [201, 200]
    assert first.json()["document"] == second.json()["document"]
    assert keys() == {Document.objects.get(name="notes.txt").key}


def test_many_identical_uploads_make_one_row_and_one_file(upload):
    with ThreadPoolExecutor(8) as pool:
        assert sorted(statuses(pool.map(lambda _: upload(), range(8)))) == [200] * 7 + [201]
    assert keys() == {Document.objects.get().key}


@pytest.mark.parametrize("into_origin", [True, False])
@pytest.mark.parametrize("restore_first", [True, False])
def test_a_restore_into_a_project_being_deleted_ends_in_the_trash(
    api, project, delete_project, restore_first, into_origin
):
    origin = project if into_origin else api.new_project("Origin")
    document = in_trash(api, origin)
    restoring = partial(restore, api, document, None if into_origin else project)

    if restore_first:
        assert statuses(race(restoring, delete_project)) == [200, 204]
    else:
        assert statuses(race(delete_project, restoring)) == [204, 404]

    assert [entry["trash_origin"]["project_id"] for entry in api.trashed()] == [project if restore_first else origin]
    assert keys() == {row(document).key}


@pytest.mark.parametrize("restore_first", [True, False])
def test_a_restore_and_an_identical_upload_leave_one_document(api, project, upload, restore_first):
    restoring = partial(restore, api, in_trash(api, project))

    if restore_first:
        assert statuses(race(restoring, upload)) == [200, 200]
    else:
        assert ok(race(upload, restoring)[1])["outcome"] == "merged"

    assert keys() == {Document.objects.get(trashed_at=None).key}


def test_an_upload_outlives_a_purge_that_prunes_the_folders_they_share(api, project, upload):
    old = in_trash(api, project)

    with held(upload, (store(), "place")) as added:
        ok(purge(api, old), 204)

    assert content(api, project, ok(added.result(), 201)["document"]["id"]).text == "The launch is in May."
