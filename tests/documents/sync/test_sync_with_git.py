import subprocess

import pytest

from documents.sync.disk import scan
from tests.documents.sync.test_shelf_sync import write

FILES = ["a.md", "kept.log", "other.log", "build/kept.md", "build/other.md", "build/deep/kept.md", "out/a.md"]
WANTED = {"a.md", "kept.log", "build/kept.md", "build/deep/kept.md"}


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments], cwd=folder, check=True)


def repository(folder, *options):
    write(folder, dict.fromkeys(FILES, "text") | {".gitignore": "*.log\nbuild/\nout/\n!other.md\n"})
    git(folder, "init", "-q", *options)
    git(folder, "add", "-f", ".gitignore", *WANTED)


def synced(folder):
    found = scan(folder, "")
    assert not found.failed
    return set(found.files)


@pytest.mark.parametrize(
    ("options", "then"),
    [
        ([], ["status", "-s"]),
        ([], ["update-index", "--index-version", "4"]),
        ([], ["config", "extensions.preciousObjects", "true"]),
        (["--object-format=sha256"], ["status", "-s"]),
    ],
)
def test_a_tracked_file_is_never_ignored(tmp_path, options, then):
    repository(tmp_path, *options)
    git(tmp_path, *then)
    assert synced(tmp_path) == WANTED


def test_a_file_is_ignored_once_it_is_no_longer_tracked(tmp_path):
    repository(tmp_path)
    assert "kept.log" in synced(tmp_path)
    git(tmp_path, "rm", "-q", "--cached", "kept.log")
    assert "kept.log" not in synced(tmp_path)


def test_a_worktree_beneath_the_directory_has_its_own_tracked_files(tmp_path):
    repository(tmp_path / "main")
    git(tmp_path / "main", "commit", "-qm", "First")
    git(tmp_path / "main", "worktree", "add", "-q", "../all/second")
    write(tmp_path, {"all/second/new.log": "x", "all/second/private.md": "x", "main/.git/info/exclude": "private.md"})
    assert synced(tmp_path / "all") == {f"second/{path}" for path in WANTED}


@pytest.mark.parametrize(("setting", "paths"), [("true", {"KEPT.log"}), ("false", {"A.LOG", "Build/a.md"})])
def test_letter_case_counts_as_the_repository_says(tmp_path, setting, paths):
    write(tmp_path, {".gitignore": "*.log\nbuild/", "docs/A.LOG": "x", "docs/Build/a.md": "x", "docs/kept.log": "x"})
    git(tmp_path, "init", "-q")
    git(tmp_path, "config", "core.ignorecase", setting)
    git(tmp_path, "add", "-f", "docs/kept.log")
    (tmp_path / "docs/kept.log").rename(tmp_path / "docs/KEPT.log")
    assert synced(tmp_path / "docs") == paths


@pytest.mark.parametrize("state", ["damaged", "split"])
def test_with_an_unreadable_index_what_may_be_tracked_fails_and_so_is_not_pruned(tmp_path, state):
    repository(tmp_path)
    git(tmp_path, "update-index", "--split-index")
    if state == "damaged":
        (tmp_path / ".git/index").write_bytes(b"damaged")
    found = scan(tmp_path, "")
    assert (set(found.files), set(found.failed)) == ({"a.md"}, {"kept.log", "other.log", "build", "out"})


def test_a_sparse_index_is_read(tmp_path):
    repository(tmp_path)
    git(tmp_path, "commit", "-qm", "First")
    git(tmp_path, "clean", "-qfdx", "build")
    git(tmp_path, "sparse-checkout", "set", "--sparse-index", "elsewhere")
    assert synced(tmp_path) == {"a.md", "kept.log"}
