import unicodedata

import pytest

from documents import move
from tests.background import run_tasks
from tests.client import ok
from tests.documents.stored import archive, keys, restore

TREE = ["top.md", "docs/index.md", "docs/api/index.md", "docs/api/v2/auth.md", "docs-old/index.md", "Docs/other.md"]


@pytest.fixture
def tree(api, project):
    return {path: api.put_at(project, path, f"The wombat of {number}") for number, path in enumerate(TREE)}


def move_folder(api, project, folder, to):
    return api.post(f"/api/projects/{project}/folders/move", json={"folder": folder, "to": to})


def found(api, project, q, **query):
    return [hit.get("path", hit["name"]) for hit in api.search(project, q, **query)["results"]]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("docs/api", "docs/api"),
        (" docs/api/ ", "docs/api"),
        ("./docs//api", "docs/api"),
        ("docs\\api", "docs/api"),
        (".", ""),
        (unicodedata.normalize("NFD", "Verträge"), "Verträge"),
        ("a..b/Q1: plans", "a..b/Q1: plans"),
    ],
)
def test_a_folder_is_stored_alike_however_it_is_typed(api, project, typed, stored):
    assert ok(api.send_file(project, "a.txt", "text", folder=typed), 201)["document"]["folder"] == stored


@pytest.mark.parametrize(
    "folder",
    [
        "..",
        "a/../b",
        "a\\..\\b",
        "/etc",
        "\\\\host\\share",
        "C:\\Users",
        "a\nb",
        "a\0",
        "a/" * 33,
        "文" * 86,
        ("x" * 200 + "/") * 5,
    ],
    ids=range(11),
)
def test_a_folder_outside_the_rules_is_refused_on_every_route(api, project, folder):
    document = api.put_at(project, "docs/a.txt")
    assert api.send_file(project, "b.txt", "other", folder=folder).status_code == 400
    assert api.change(project, document, folder=folder).status_code == 400
    assert move_folder(api, project, "docs", folder).status_code == 400
    assert api.get(f"/api/projects/{project}/documents", params={"folder": folder}).status_code == 400
    assert api.paths(project) == ["docs/a.txt"]


def test_a_folder_covers_what_lies_beneath_it_and_no_lookalike(api, project, tree):
    beneath = ["docs/api/index.md", "docs/api/v2/auth.md", "docs/index.md"]
    matches = ok(api.get(f"/api/projects/{project}/find", params={"text": "wombat", "folder": "docs/"}))["matches"]

    assert api.paths(project, folder="docs") == beneath
    assert sorted(found(api, project, "wombat", folder="docs")) == beneath
    assert [match["path"] for match in matches] == beneath
    assert api.paths(project, folder="d%") == api.paths(project, folder="do_s") == []


def test_folders_are_listed_with_all_that_they_hold(api, project, tree):
    folders = ok(api.get(f"/api/projects/{project}/folders"))["folders"]
    counts = {"Docs": 1, "docs": 3, "docs/api": 2, "docs/api/v2": 1, "docs-old": 1}
    assert {folder["path"]: folder["documents"] for folder in folders} == counts


def test_the_list_is_sorted_and_filtered(api, project):
    for path, size in {"b/Übersicht.PDF": 3, "a/zebra.csv": 9, "b/apple.pdf": 5}.items():
        api.put_at(project, path, "x" * size)

    def names(**query):
        return [document["name"] for document in api.shelf(project, **query)]

    assert names(sort="size") == ["zebra.csv", "apple.pdf", "Übersicht.PDF"]
    assert names(sort="oldest", type="pdf") == ["Übersicht.PDF", "apple.pdf"]
    assert names(sort="name")[0] == "apple.pdf"
    assert names(name="übers") == ["Übersicht.PDF"]
    assert names(name="b/app") == names(name="pdf apple") == ["apple.pdf"]
    assert names(name=".*") == []


def test_a_word_of_its_folder_tells_one_index_from_the_others(api, project):
    for topic in ("billing", "authentication", "webhooks"):
        api.put_at(project, f"docs/{topic}/index.md", f"Rate limit: {len(topic)} requests.")
    assert found(api, project, "authentication rate limit")[0] == "docs/authentication/index.md"


def test_a_rename_changes_only_the_label_and_search_follows_at_once(api, project):
    document = api.put_at(project, "drafts/walrus.txt", "Plain text about tariffs.")
    before, stored = api.shelf(project)[0], keys()

    after = ok(api.change(project, document, name="pelican.txt", folder="final"))

    assert after == before | {"name": "pelican.txt", "folder": "final"}
    assert keys() == stored
    assert [found(api, project, word) for word in ("pelican", "final", "tariffs")] == [["final/pelican.txt"]] * 3
    assert found(api, project, "walrus") == found(api, project, "drafts") == []
    ok(api.change(project, document, name="heron.txt"))
    assert (found(api, project, "pelican"), found(api, project, "heron")) == ([], ["final/heron.txt"])


def test_a_word_of_the_old_name_is_still_found_in_the_text(api, project):
    document = api.upload(project, "walrus.txt", "A walrus sleeps.")
    ok(api.change(project, document, name="animal.txt"))
    assert found(api, project, "walrus") == ["animal.txt"]


def test_a_file_renamed_before_it_is_read_is_found_by_its_new_name(api, project):
    document = api.upload(project, "walrus.txt", "Tariffs".encode("utf-16"))
    ok(api.change(project, document, name="pelican.txt"))
    run_tasks()
    assert (found(api, project, "walrus"), found(api, project, "pelican")) == ([], ["pelican.txt"])


def test_a_file_given_another_extension_is_read_as_that_type(api, project):
    document = api.upload(project, "sales.md", "Item,Amount\nTea,2\nJam,3\n")
    ok(api.change(project, document, name="sales.csv"))
    run_tasks()
    query = {"sql": "SELECT sum(amount) FROM sales"}
    assert ok(api.post(f"/api/projects/{project}/query", json=query))["rows"] == [[5]]
    assert found(api, project, "jam") == ["sales.csv"]


def test_a_rename_never_takes_a_path_unless_told_to_replace(api, project, tree):
    assert api.change(project, tree["docs/index.md"], folder="docs/api").status_code == 409
    assert api.change(project, tree["top.md"], name="a/b.md").status_code == 400
    assert api.paths(project) == sorted(TREE)

    ok(api.change(project, tree["docs/index.md"], folder="docs/api", replace=True))
    assert [entry["id"] for entry in api.trashed()] == [tree["docs/api/index.md"]]


def test_a_folder_moves_whole_and_search_follows(api, project, tree):
    assert ok(move_folder(api, project, "docs", "manual/current")) == {"moved": 3}
    moved = ["manual/current/api/index.md", "manual/current/api/v2/auth.md", "manual/current/index.md"]
    assert api.paths(project) == ["Docs/other.md", "docs-old/index.md", *moved, "top.md"]
    run_tasks()
    assert sorted(found(api, project, "manual")) == moved


def test_what_a_move_has_no_time_to_relabel_is_left_to_a_task(api, project, tree, monkeypatch):
    monkeypatch.setattr(move, "RELABEL_AT_ONCE_SECONDS", -1)
    ok(move_folder(api, project, "docs", "manual"))
    assert found(api, project, "manual") == []
    run_tasks()
    assert len(found(api, project, "manual")) == 3


def test_folders_merge_only_if_no_path_is_taken(api, project, tree):
    assert "docs/index.md" in ok(move_folder(api, project, "docs-old", "docs"), 409)["detail"]
    assert api.paths(project) == sorted(TREE)
    ok(move_folder(api, project, "Docs", "docs"))
    assert "docs/other.md" in api.paths(project)


def test_a_move_that_would_nest_too_deep_moves_nothing(api, project, tree):
    assert move_folder(api, project, "docs", "/".join("x" * 31)).status_code == 400
    assert api.paths(project) == sorted(TREE)


def test_a_trashed_folder_comes_back_where_it_was(api, project, tree):
    assert ok(api.post(f"/api/projects/{project}/folders/trash", json={"folder": "docs/api"})) == {"trashed": 2}
    assert sorted(entry["folder"] for entry in api.trashed()) == ["docs/api", "docs/api/v2"]
    for entry in api.trashed():
        ok(restore(api, entry["id"]))
    assert api.paths(project) == sorted(TREE)


def test_the_top_an_unknown_folder_and_an_archived_project_are_refused(api, project, tree):
    def trash(folder):
        return api.post(f"/api/projects/{project}/folders/trash", json={"folder": folder}).status_code

    assert (trash(""), trash("./"), trash("nowhere")) == (400, 400, 404)
    archive(api, project)
    assert trash("docs") == move_folder(api, project, "docs", "x").status_code == 404
    assert api.change(project, tree["top.md"], name="x.md").status_code == 404
    assert api.paths(project) == sorted(TREE)


def test_a_refused_rename_leaves_a_long_document_searchable(api, project):
    api.put_at(project, "long.md")
    long = api.put_at(project, "sub/long.txt", "Some words of filler.\n" * 20_000 + "Walrus")
    run_tasks()
    assert api.change(project, long, name="long.md", folder="").status_code == 409
    assert found(api, project, "walrus") == ["sub/long.txt"]
