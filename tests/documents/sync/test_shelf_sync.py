import random
import shutil
import subprocess
import unicodedata

import pytest
from django.core.management import CommandError, call_command

from documents.storage import store
from documents.sync.disk import scan
from tests.client import path_of
from tests.documents.stored import archive, content, failing


def write(disk, files):
    for path, text in files.items():
        (disk / path).parent.mkdir(parents=True, exist_ok=True)
        (disk / path).write_bytes(text.encode())


def held(api, project):
    return {path_of(document): content(api, project, document["id"]).text for document in api.shelf(project)}


def changes_nothing(api, project, sync, *flags):
    before = api.shelf(project), api.trashed()
    with failing(type(store()), "read"):
        output = sync(*flags)
    return "added: 0, replaced: 0, moved: 0, trashed: 0" in output and (api.shelf(project), api.trashed()) == before


def test_it_adds_replaces_and_moves_and_a_second_run_changes_nothing(api, project, disk, sync):
    write(disk, {"index.md": "top", "api/index.md": "v1", "old/guide.md": "guide", "gone.md": "gone"})
    sync("--folder", "docs")
    [guide] = [document["id"] for document in api.shelf(project, folder="docs/old")]
    write(disk, {"api/index.md": "v2", "new.md": "new"})
    (disk / "old/guide.md").rename(disk / "manual.md")
    (disk / "gone.md").unlink()

    assert "added: 1, replaced: 1, moved: 1, trashed: 0, unchanged: 1" in sync("--folder", "docs")
    expected = {"index.md": "top", "api/index.md": "v2", "manual.md": "guide", "new.md": "new", "gone.md": "gone"}
    assert held(api, project) == {f"docs/{path}": text for path, text in expected.items()}
    assert [document["id"] for document in api.shelf(project, name="manual")] == [guide]
    assert changes_nothing(api, project, sync, "--folder", "docs")


def test_pruning_and_moving_stay_inside_the_folder(api, project, disk, sync):
    outside = {"top.md": "top", "docs-old/a.md": "old", "Docs/a.md": "other case"}
    write(disk, outside | {"docs/gone.md": "gone"})
    sync()
    shutil.rmtree(disk)
    write(disk, {"kept.md": "kept", "twin.md": "top"})

    sync("--folder", "docs", "--prune")
    assert held(api, project) == outside | {"docs/kept.md": "kept"}
    assert [entry["name"] for entry in api.trashed()] == ["gone.md"]


def test_empty_files_and_twins_are_skipped_and_a_twin_is_added_once_its_original_changes(api, project, disk, sync):
    write(disk, {"b.md": "same", "c.md": "same", "empty.py": ""})
    output = sync()
    assert "skipped  c.md: The same content is at b.md" in output
    assert "skipped  empty.py: The file is empty" in output
    write(disk, {"a.md": "same"})
    assert changes_nothing(api, project, sync, "--prune")

    write(disk, {"b.md": "changed"})
    assert "added: 1, replaced: 1" in sync()
    assert held(api, project) == {"a.md": "same", "b.md": "changed"}


def test_a_missing_or_empty_folder_never_prunes(api, project, disk, sync):
    api.put_at(project, "a.md")
    with pytest.raises(CommandError, match="cannot be read, so nothing was changed"):
        sync("--prune", directory=disk / "unmounted")
    assert "nothing was pruned" in sync("--prune")
    write(disk, {".DS_Store": "x", "sub/empty": ""})
    assert "nothing was pruned" in sync("--prune")
    assert api.paths(project) == ["a.md"]


def test_a_file_that_cannot_be_taken_keeps_its_document_and_fails_the_run(api, project, disk, sync, configure):
    write(disk, {"grows.md": "small", "emptied.md": "text", "linked/a.md": "a"})
    sync()
    configure(uploads={"max_file_size": 10})
    write(disk, {"grows.md": "x" * 11, "emptied.md": "", "CON.txt": "device", "fine.md": "fine"})
    (disk / "linked").rename(disk.parent / "linked")
    (disk / "linked").symlink_to(disk.parent / "linked")

    with pytest.raises(CommandError, match="not synced"):
        sync("--prune")
    assert held(api, project) == {"grows.md": "small", "emptied.md": "text", "linked/a.md": "a", "fine.md": "fine"}


def test_a_dry_run_says_what_the_real_one_does(api, project, disk, sync):
    write(disk, {"a": "1", "b": "2", "c": "3", "d": "4"})
    sync()
    write(disk, {"a": "2", "b": "1", "e": "5", "f": "5"})
    (disk / "c").rename(disk / "g")
    (disk / "d").unlink()
    before = api.shelf(project)

    rehearsed = sync("--prune", "--dry-run")
    assert api.shelf(project) == before
    assert rehearsed == sync("--prune") + "This was a dry run: nothing was changed.\n"
    assert held(api, project) == {"a": "2", "b": "1", "g": "3", "e": "5"}


def test_it_ignores_what_git_ignores(api, project, disk, sync):
    names = ["a.log", "keep.log", "build/a.md", "src/build", "src/b.log", "src/gen/x.md", "src/deep/only.md", "only.md"]
    write(disk, {f"docs/{name}": name for name in [*names, "vendor/keep.log", "geheim-ü.md"]})
    rules = {
        ".gitignore": "\ufeff*.log\r\n!keep.log\r\nbuild/\r\nvendor\r\n",
        "docs/.gitignore": "/only.md\ngeheim-ü.md\n",
    }
    write(disk, rules | {"docs/src/.gitignore": "!b.log\ngen/\nends-badly\\\n"})
    subprocess.run(["git", "init", "-q", disk], check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=disk / "docs", text=True)

    sync(directory=disk / "docs")
    assert api.paths(project) == sorted(path for path in listed.split() if not path.endswith(".gitignore"))
    assert api.paths(project) == ["keep.log", "src/b.log", "src/build", "src/deep/only.md"]


def test_a_name_spelt_as_on_a_mac_is_the_same_path(api, project, disk, sync):
    api.put_at(project, "Verträge/Café.md", "text")
    write(disk, {unicodedata.normalize("NFD", "Verträge/Café.md"): "text"})
    assert changes_nothing(api, project, sync, "--prune")


def test_after_any_changes_the_shelf_holds_each_content_at_one_of_its_paths(api, project, disk, sync):
    chance = random.Random(18)
    for _round in range(12):
        shutil.rmtree(disk)
        paths = chance.sample(["a", "b", "c", "x/a", "x/b", "x/y/a"], chance.randint(2, 6))
        write(disk, files := {path: chance.choice("12345") for path in paths})
        sync("--prune")

        assert held(api, project).items() <= files.items()
        assert sorted(held(api, project).values()) == sorted(set(files.values()))
        assert changes_nothing(api, project, sync, "--prune")


def test_an_archived_project_or_a_bad_folder_is_explained(api, project, sync):
    with pytest.raises(CommandError, match="cannot contain"):
        sync("--folder", "../up")
    archive(api, project)
    with pytest.raises(CommandError, match="archived"):
        sync()


def test_a_server_that_refuses_the_token_is_explained(api_for, owner, site, project, disk, monkeypatch):
    write(disk, {"a.md": "one"})
    monkeypatch.setenv("no_proxy", "*")
    reader = api_for(owner, ["projects:read"]).token
    for token, complaint in [("", "Set DEERFLOW_TOKEN"), ("wrong", "401"), (reader, "Permission denied")]:
        monkeypatch.setenv("DEERFLOW_TOKEN", token)
        with pytest.raises(CommandError, match=complaint):
            call_command("shelf_sync", site, project, disk)


def test_random_patterns_leave_out_what_git_leaves_out(tmp_path):
    chance = random.Random(7)
    patterns = "* */ *.md *.log a a/ /a b/ a/b a/* a/** **/b a/**/x.md x.md /x.md [[:digit:]].md ?.log".split()  # noqa: SIM905
    folders = ["", "a/", "b/", "a/b/", "a/b/a/"]
    write(tmp_path, {folder + name: "text" for folder in folders for name in ("x.md", "1.md", "y.log")})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for _round in range(150):
        lines = {
            folder: [chance.choice(["", "!"]) + chance.choice(patterns) for _ in range(3)] for folder in folders[:2]
        }
        write(tmp_path, {f"{folder}.gitignore": "\n".join(chosen) for folder, chosen in lines.items()})
        listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path, text=True)
        assert set(scan(tmp_path, "").files) == {path for path in listed.split() if ".gitignore" not in path}, lines


@pytest.mark.parametrize("rules", [{".gitignore": "build/"}, {"build/.gitignore": "*"}])
def test_a_directory_that_is_named_is_synced_though_git_ignores_it(api, project, disk, sync, rules):
    write(disk, rules | {"build/html/index.html": "<p>Hello</p>", ".git/HEAD": "ref"})
    sync(directory=disk / "build/html")
    assert api.paths(project) == ["index.html"]
