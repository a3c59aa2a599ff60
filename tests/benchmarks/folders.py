"""Syncing a large tree, and opening its folders."""

from functools import partial

from tests.benchmarks.measure import medians_in_turn, ms, print_table, prose, seconds
from tests.benchmarks.scaling import browser_of, fetch

FILES_A_FOLDER = 20


def tree(root, count):
    """Ten folders at the top. With 10,000 files, 500 folders hold them."""
    for number in range(count):
        leaf = number // FILES_A_FOLDER
        folder = root / f"part-{leaf % 10}" / f"chapter-{leaf // 10}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"page-{number % FILES_A_FOLDER}.md").write_text(prose(2000, f"needle{number:05}", number))
    return root


def synced_trees(site):
    shelves = []
    for name, count in (("few", 1000), ("many", 10_000)):
        project = site.api(name).new_project()
        sync = partial(site.manage, "shelf_sync", name, project, tree(site.folder.with_name(name), count), "--prune")
        first = seconds(sync)
        shelves.append((browser_of(site, name), f"/workspace/projects/{project}/documents"))

    # Without its stored files, a sync that read one would fail or add it again.
    stored, hidden = site.folder / "files", site.folder / "hidden"
    is_on_disk = stored.exists() and stored.rename(hidden)
    done = []
    again = seconds(lambda: done.append(sync()))
    assert "added: 0, replaced: 0, moved: 0, trashed: 0, unchanged: 10000" in done[0].stdout
    if is_on_disk:
        hidden.rename(stored)
    print_table(
        ("First sync of 10,000 files", "With nothing to do"),
        [(f"{first:.0f} s", f"{again:.1f} s, 1/{first / again:.0f}")],
    )

    rows = []
    for name, folder in {
        "The top": "",
        "A folder of 5 folders, and then of 50": "part-3",
        "A folder of 20 files": "part-3/chapter-2",
    }.items():
        few, many = medians_in_turn([partial(fetch, client, f"{url}?folder={folder}") for client, url in shelves], 51)
        rows.append((name, ms(few), f"{many / few:.2f}×"))
    print_table(("Opening", "Among 1,000 documents", "Among 10,000"), rows)
