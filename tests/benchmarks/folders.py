"""Syncing a large tree, opening its folders, and moving and trashing them."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks.measure import medians_in_turn, ms, print_table, prose, seconds
from tests.benchmarks.scaling import browser_of, fetch
from tests.client import ok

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


FILL_SHELF = """
from documents.models import Document
from projects.models import Project
project = Project.objects.get()
rows = (
    Document(
        owner_id=project.owner_id, project=project, folder=f"all/{n // 20}", name=f"page-{n % 20}.md", size_bytes=1,
        sha256=f"{n:064}", stored_relpath=f"{project.pk}/{n:0100}/original/a", text_status="none", indexed=True,
    )
    for n in range(100_000)
)
Document.objects.bulk_create(rows, 1000)
"""


def write_times(api, is_over):
    project, times = api.new_project(), []
    while not times or not is_over():
        times.append(seconds(lambda: ok(api.patch(f"/api/projects/{project}", json={"name": "Light"}))))
        time.sleep(0.05)
    return times


def beside_bulk_changes(site):
    """The 100,000 documents are rows without files, which none of these jobs would touch."""
    heavy, light = site.api("heavy"), site.api("light")
    route = f"/api/projects/{heavy.new_project()}"
    site.manage("shell", "-c", FILL_SHELF)
    send = partial(heavy.request, timeout=900)
    jobs = {
        "Moving a folder": lambda: ok(send("POST", f"{route}/folders/move", json={"folder": "all", "to": "moved"})),
        "Trashing it": lambda: ok(send("POST", f"{route}/folders/trash", json={"folder": "moved"})),
        "Deleting the project": lambda: ok(send("DELETE", route), 204),
    }
    rows = []
    with ThreadPoolExecutor(1) as pool:
        usual = max(write_times(light, pool.submit(time.sleep, 10).done))
        for name, job in jobs.items():
            site.manage("shell", "-c", "Document.objects.update(trashed_at=None, label_due=False)")
            took = pool.submit(seconds, job)
            slowest = max(write_times(light, took.done))
            rows.append((name, f"{took.result():.0f} s", f"{ms(slowest)} ({slowest / usual:.1f}×)"))
    print_table(("With 100,000 documents", "It took", "Another user's slowest write"), rows)
