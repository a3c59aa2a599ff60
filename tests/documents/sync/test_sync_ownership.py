"""A sync touches only what it put there."""

import pytest

from documents.api import sync as sync_api
from documents.models import Document
from documents.sync.syncing import Sync
from tests.client import ok
from tests.documents.stored import restore
from tests.documents.sync.test_shelf_sync import held, write


def id_of(api, project, name):
    return api.shelf(project, name=name)[0]["id"]


def test_what_was_filed_by_hand_is_neither_moved_nor_replaced_nor_pruned(api, project, disk, sync, monkeypatch):
    monkeypatch.setattr(sync_api, "PAGE_SIZE", 2)
    by_hand = {"Legal/Signed.md": "signed", "notes.md": "mine", "other.md": "other"}
    for path, text in by_hand.items():
        api.put_at(project, path, text)
    write(disk, {"copy (3).md": "signed", "notes.md": "from the disk", "a.md": "a"})

    output = sync("--prune")

    assert (held(api, project), api.trashed()) == (by_hand | {"a.md": "a"}, [])
    assert "skipped  copy (3).md: The same content is at Legal/Signed.md" in output
    assert "skipped  notes.md: A document that was put there by hand" in output
    assert "not synced from this directory: 2" in output

    write(disk, {"a.md": "other"})
    assert "trashed  a.md: The same content is at other.md" in sync("--prune")
    assert held(api, project) == by_hand


def test_a_document_that_a_person_moved_replaced_or_restored_is_theirs(api, project, disk, sync):
    write(disk, {name: name for name in ("renamed.md", "dir/moved.md", "replaced.md", "restored.md", "stays.md")})
    sync()
    ok(api.change(project, id_of(api, project, "renamed"), name="mine.md"))
    ok(api.post(f"/api/projects/{project}/folders/move", json={"folder": "dir", "to": "filed"}))
    api.put_at(project, "replaced.md", "corrected", replace=True)
    api.trash(project, restored := id_of(api, project, "restored"))
    ok(restore(api, restored))
    (disk / "restored.md").unlink()
    before = held(api, project)

    sync("--prune")
    assert held(api, project) == before


def test_a_restored_document_follows_its_file_again_unless_it_was_swapped_back(api, project, disk, sync):
    write(disk, {"restored.md": "r1", "swapped.md": "s1"})
    sync()
    restored, swapped = id_of(api, project, "restored"), id_of(api, project, "swapped")
    write(disk, {"swapped.md": "s2"})
    sync()
    api.trash(project, restored)
    api.trash(project, by_hand := api.put_at(project, "mine.md", "mine"))
    ok(api.post("/api/trash/restore", json={"ids": [restored, swapped, by_hand], "replace": True}))

    write(disk, {"restored.md": "r2", "mine.md": "from the disk"})
    sync()
    assert held(api, project) == {"restored.md": "r2", "swapped.md": "s1", "mine.md": "mine"}


def test_a_document_from_before_the_upgrade_is_adopted_only_at_its_files_path(api, project, disk, sync):
    for path in ("same.md", "changed.md", "no file.md", "elsewhere.md"):
        api.put_at(project, path)
    Document.objects.update(synced_from=None)
    write(disk, {"same.md": "same.md", "changed.md": "new", "moved.md": "elsewhere.md"})
    others = {"no file.md": "no file.md", "elsewhere.md": "elsewhere.md"}

    sync("--prune", "--dry-run")
    assert not Document.objects.filter(synced_from__isnull=False)
    sync("--prune")
    assert held(api, project) == others | {"same.md": "same.md", "changed.md": "new"}
    (disk / "same.md").unlink()
    sync("--prune")
    assert held(api, project) == others | {"changed.md": "new"}


def test_of_two_at_one_path_it_adopts_one_and_leaves_the_other(api, project, disk, sync):
    first, second = (api.put_at(project, "a.md", text) for text in ("first", "second"))
    Document.objects.update(synced_from=None)
    for text in ("first", "changed", "changed again"):
        write(disk, {"a.md": text})
        sync("--prune")
    assert first in [entry["id"] for entry in api.trashed()]
    assert [(row["id"] == second, row["name"]) for row in api.shelf(project)] == [(False, "a.md"), (True, "a.md")]


def test_a_folder_that_was_uploaded_can_be_kept_in_step_from_then_on(api, project, disk, sync):
    api.put_at(project, "a.md", "one")
    for text in ("one", "two"):
        write(disk, {"a.md": text})
        sync()
    assert held(api, project) == {"a.md": "two"}


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs a change after the sync has listed the shelf."""

    def arrange(change):
        steps = Sync.steps
        monkeypatch.setattr(Sync, "steps", lambda self, **options: (change(), steps(self, **options))[1])

    return arrange


def test_what_a_person_changes_during_a_run_stays_as_they_left_it(api, project, disk, sync, meanwhile):
    write(disk, {"gone.md": "gone", "old.md": "renamed", "edited.md": "v1", "also gone.md": "also"})
    sync("--folder", "docs")
    api.put_at(project, "docs/uploaded.md", "uploaded")
    for name in ("gone.md", "old.md", "also gone.md"):
        (disk / name).unlink()
    write(disk, {"new.md": "renamed", "edited.md": "v2", "late.md": "late", "uploaded.md": "uploaded"})

    def by_hand():
        for name in ("docs/gone", "old", "uploaded"):
            ok(api.change(project, id_of(api, project, name), folder="Legal"))
        api.put_at(project, "docs/edited.md", "corrected", replace=True)
        api.put_at(project, "docs/late.md", "mine")

    meanwhile(by_hand)
    sync("--folder", "docs", "--prune")

    assert held(api, project) == {
        "Legal/gone.md": "gone",
        "Legal/old.md": "renamed",
        "Legal/uploaded.md": "uploaded",
        "docs/edited.md": "corrected",
        "docs/late.md": "mine",
    }
    assert set(Document.live().values_list("synced_from", flat=True)) == {""}


def test_two_directories_share_a_folder_without_pruning_each_other(api, project, disk, sync):
    write(disk, {"one/a.md": "a", "two/b.md": "b"})
    for name in ("one", "two", "one"):
        sync("--prune", directory=disk / name)
    assert (api.paths(project), api.trashed()) == (["a.md", "b.md"], [])


@pytest.mark.parametrize(("flags", "left"), [([], ["a.md", "b.md"]), (["--source", "handbook"], ["a.md"])])
def test_a_fresh_checkout_replaces_but_prunes_only_under_the_same_name(api, project, disk, sync, flags, left):
    write(disk, {"first/a.md": "v1", "first/b.md": "b", "second/a.md": "v2"})
    for name in ("first", "second"):
        sync("--prune", *flags, directory=disk / name)
    assert (api.paths(project), held(api, project)["a.md"]) == (left, "v2")
