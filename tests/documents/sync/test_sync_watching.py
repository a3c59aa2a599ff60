"""Each `yield` in these tests is one pause of the watcher, which counts as a second."""

import pytest

from documents.management.commands import shelf_sync
from documents.sync.debouncing import Debouncer
from documents.sync.disk import DiskFile, Scan
from tests.client import ok
from tests.documents.sync.test_shelf_sync import held, write


@pytest.fixture
def watch(sync, monkeypatch):
    def run(steps, *flags, **options):
        def pause(_seconds):
            if next(steps, "end") == "end":
                raise KeyboardInterrupt

        monkeypatch.setattr(shelf_sync, "sleep", pause)
        monkeypatch.setattr(shelf_sync, "monotonic", lambda: 0)
        return sync("--watch", *flags, **options)

    return run


def test_watching_follows_changes_and_outlasts_a_missing_folder(api, project, disk, watch):
    write(disk, {"a.md": "one", "b.md": "two"})

    def between_looks():
        write(disk, {"a.md": "changed"})
        yield from range(2)
        assert held(api, project) == {"a.md": "changed", "b.md": "two"}
        disk.rename(away := disk.with_name("away"))
        yield
        (away / "b.md").unlink()
        away.rename(disk)
        yield from range(2)

    assert "cannot be read" in watch(between_looks(), "--prune")
    assert held(api, project) == {"a.md": "changed"}


def test_a_busy_file_holds_up_no_other_and_its_last_version_arrives(api, project, disk, watch):
    write(disk, {"busy.log": "start"})

    def between_looks():
        for second in range(60):
            write(disk, {"busy.log": "x" * (second + 1)} | ({"calm.md": "calm"} if second == 20 else {}))
            yield
            assert second != 21 or "calm.md" in api.paths(project)
        assert len(api.trashed()) == 2
        yield from range(5)

    watch(between_looks(), "--prune")
    assert held(api, project) == {"busy.log": "x" * 60, "calm.md": "calm"}


def test_a_file_that_moves_between_two_watched_directories_stays_on_the_shelf(api, project, disk, sync, watch):
    write(disk, {"one/a.md": "a", "one/moves.md": "moves", "two/b.md": "b"})
    sync("--folder", "one", directory=disk / "one")

    def between_looks():
        (disk / "one/moves.md").rename(disk / "two/moves.md")
        yield from range(5)
        sync("--folder", "one", "--prune", directory=disk / "one")
        yield from range(4)

    watch(between_looks(), "--folder", "two", "--prune", directory=disk / "two")
    assert api.paths(project) == ["one/a.md", "two/b.md", "two/moves.md"]


def test_a_file_is_added_once_a_person_has_cleared_its_path(api, project, disk, watch):
    by_hand = api.put_at(project, "a.md", "mine")
    write(disk, {"a.md": "from the disk"})

    def between_looks():
        ok(api.change(project, by_hand, name="mine.md"))
        yield from range(4)

    watch(between_looks())
    assert held(api, project) == {"mine.md": "mine", "a.md": "from the disk"}


def scan_of(**versions):
    return Scan({path: DiskFile(path, (version,), 1) for path, version in versions.items()})


@pytest.mark.parametrize("period", [1, 2, 5, 20, 45])
def test_a_file_that_keeps_changing_is_stored_a_few_times_and_then_hourly(period):
    debouncer, synced = Debouncer(scan_of(log=0)), []
    for second in range(1, 6 * 3600):
        if due := debouncer.due(scan_of(log=second // period), second):
            debouncer.note_synced(due, second)
            synced.append(second)
    assert sum(second < 3600 for second in synced) <= 7
    assert 4 <= sum(second >= 3600 for second in synced) <= 6


def test_a_file_that_has_gone_waits_for_a_new_one_that_it_may_have_become():
    debouncer = Debouncer(scan_of(old=1))
    assert [debouncer.due(found, now) for now, found in enumerate([scan_of(), scan_of(new=1), scan_of(new=1)])] == [
        set(),
        set(),
        {"old", "new"},
    ]
