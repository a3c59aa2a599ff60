import pytest

from documents.storage import store
from tests.background import run_tasks
from tests.client import ok
from tests.documents import stored
from tests.documents.stored import WIDE, archive, content, ids, in_trash, keys, lose, resize, restore, row, with_text


def test_a_document_returns_to_the_top_of_its_shelf_without_moving(api, project):
    document, newer = in_trash(api, project), api.upload(project, content="newer")
    files = keys()

    restored = ok(restore(api, document))

    assert (restored["outcome"], restored["document"]) == ("restored", api.shelf(project)[0])
    assert (ids(api.shelf(project)), api.trashed(), keys()) == ([document, newer], [], files)
    assert row(document).trash_origin is None


@pytest.mark.parametrize("leave", [archive, lambda api, project: api.delete(f"/api/projects/{project}")])
def test_without_its_origin_it_needs_an_active_project_of_the_owners(api, outsider_api, project, leave):
    document, other = in_trash(api, project, "wide.txt", WIDE), api.new_project("Other")
    files = keys()
    leave(api, project)

    for target in (None, project, outsider_api.new_project(), "0" * 32):
        ok(restore(api, document, target), 404)
    assert ok(restore(api, document, other))["outcome"] == "restored"

    assert (content(api, other, document).content, keys()) == (WIDE, files)
    run_tasks()
    assert [hit["document_id"] for hit in api.search(other, "launch")["results"]] == [document]


def test_identical_content_merges_into_the_document_on_the_shelf(api, project):
    old = with_text(api, project, "old.txt")
    api.trash(project, old)
    new = with_text(api, project, "new.txt")

    merged = ok(restore(api, old))

    assert (merged["outcome"], merged["document"]["id"], merged["document"]["name"]) == ("merged", new, "new.txt")
    assert (api.trashed(), keys()) == ([], {row(new).key, row(new).text_key})


def test_a_merge_succeeds_although_its_cleanup_fails(api, project, caplog):
    old, new = in_trash(api, project), api.upload(project)

    with stored.failing(store(), "delete_tree"):
        assert ok(restore(api, old))["outcome"] == "merged"

    assert (api.trashed(), ids(api.shelf(project))) == ([], [new])
    assert old in caplog.text


@pytest.mark.parametrize("damage", [lose, resize])
def test_a_damaged_document_stays_in_the_trash(api, project, damage):
    document = in_trash(api, project)
    damage(document)

    assert ok(restore(api, document), 409) == {"detail": "content_missing"}
    assert (ids(api.trashed()), api.shelf(project)) == ([document], [])


def test_the_only_sound_copy_is_not_merged_into_a_damaged_one(api, project):
    sound, damaged = in_trash(api, project), api.upload(project)
    lose(damaged)

    ok(restore(api, sound), 409)

    assert (ids(api.trashed()), keys()) == ([sound], {row(sound).key})


@pytest.mark.parametrize("restored_elsewhere_first", [False, True])
def test_purging_an_earlier_copy_leaves_the_later_one_whole(api, project, restored_elsewhere_first):
    old = with_text(api, project)
    api.trash(project, old)
    new = with_text(api, project)
    if restored_elsewhere_first:
        other = api.new_project("Other")
        ok(restore(api, old, other))
        api.trash(other, old)
    assert len(keys()) == 4

    ok(stored.purge(api, old), 204)

    assert keys() == {row(new).key, row(new).text_key}
    assert content(api, project, new).content == WIDE
