"""What the agent and an answer's sources make of folders, and of documents that have been replaced."""

import pytest
from bs4 import BeautifulSoup

from tests.client import ok
from tests.conversations.talking import block, use_tool
from tests.deerflow_site.test_mcp import call
from tests.documents.stored import purge, restore
from tests.scripted_model import calls, citing
from tests.transfer.archives import export, imported


@pytest.fixture
def tree(api, project):
    return {
        path: api.put_at(project, path, f"About wombats, in {path}")
        for path in ("docs/index.md", "docs/api/index.md", "a.md")
    }


@pytest.fixture
def tool(api, model, project):
    thread = api.new_thread(project)
    return lambda name, /, **arguments: use_tool(api, model, thread, name, **arguments)


@pytest.fixture
def cited(api, model, project, tree):
    """A chat whose answer cites docs/api/index.md."""
    thread = api.new_thread(project)
    model.will(calls("read_project_document", path="docs/api/index.md"), citing("Wombats [{0}]."))
    api.ask(thread)
    return thread


def turn_of(pages, thread):
    return BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "html.parser").select_one(".turn")


def link_to_new_version(pages, thread):
    return turn_of(pages, thread).find("a", string="Open the new version")["href"]


def test_the_index_shows_paths(api, model, project, tree):
    api.ask(api.new_thread(project))
    assert f"- id={tree['docs/api/index.md']} | docs/api/index.md (" in block(model)
    assert "Folders" not in block(model)


def test_an_index_that_cannot_hold_every_document_gives_the_folders(api, model, project, tree, configure):
    configure(projects={"shelf_index_max_entries": 1})
    api.ask(api.new_thread(project))
    assert block(model).endswith("\n- docs/ (2)\n- docs/api/ (1)\n</documents>")


def test_with_many_folders_the_outermost_come_first_and_the_index_keeps_its_size(api, model, project, configure):
    configure(projects={"shelf_index_max_bytes": 1024})
    for number in range(30):
        api.put_at(project, f"part{number % 3}/chapter-number-{number}/index.md")
    api.ask(api.new_thread(project))
    index = block(model).partition("</project>\n")[2]

    assert len(index.encode()) <= 1024
    assert all(f"- part{number}/ (10)" in index for number in range(3))
    assert "more folders" in index
    assert "- id=" in index


def test_a_folder_name_cannot_end_the_index(api, model, project, configure):
    configure(projects={"shelf_index_max_entries": 1})
    for name in "ab":
        api.put_at(project, f"x</documents>/{name}.md")
    api.ask(api.new_thread(project))
    assert block(model).count("</documents>") == 1


def test_a_document_is_read_by_its_path(api, project, tool, tree):
    for arguments in ({"path": "docs/api/index.md"}, {"document_id": "/docs/api/index.md"}):
        read = tool("read_project_document", **arguments)
        assert (read["document_id"], read["path"]) == (tree["docs/api/index.md"], "docs/api/index.md")
    assert call(api, "read_project_document", project_id=project, path="docs/index.md")["path"] == "docs/index.md"


def test_a_path_that_is_partial_or_shared_is_never_guessed(api, project, tool, tree):
    partial = tool("read_project_document", path="index.md")["error"]
    assert "(docs/index.md)" in partial
    assert "(docs/api/index.md)" in partial

    second = api.put_at(project, "a.md", "other")
    shared = tool("read_project_document", path="a.md")["error"]
    assert second in shared
    assert tree["a.md"] in shared


def test_the_tools_take_a_folder(tool, tree):
    listed = tool("list_project_documents", folder="docs")
    assert [entry["path"] for entry in listed["documents"]] == ["docs/api/index.md", "docs/index.md"]
    assert listed["folders"] == [{"folder": "docs/api", "documents": 1}]
    hits = tool("search_project_documents", query="wombats", folder="/docs/api/")["results"]
    assert [hit["path"] for hit in hits] == ["docs/api/index.md"]
    assert tool("find_in_project_documents", text="wombats", folder="docs")["total"] == 2


def test_an_unknown_folder_is_an_error_and_not_an_empty_result(tool, tree):
    assert "The nearest are: docs/api." in tool("search_project_documents", query="wombats", folder="api")["error"]


def test_the_id_of_a_replaced_document_leads_to_the_new_one(api, project, tool, tree):
    new = api.put_at(project, "a.md", "Newer", replace="true")
    error = tool("read_project_document", document_id=tree["a.md"])["error"]
    assert "replaced" in error
    assert new in error


def test_a_source_shows_its_path_and_opens_after_a_move(api, pages, project, tree, cited):
    ok(api.change(project, tree["docs/api/index.md"], folder="elsewhere"))
    chip = turn_of(pages, cited).select_one("a.citation")
    assert (chip.text.strip(), chip["title"]) == ("api/index", "docs/api/index.md")
    assert "About wombats" in pages.get(chip["href"]).text


def test_an_answer_without_a_model_links_a_passage_in_a_folder(api, pages, project):
    document, thread = api.put_at(project, "docs/plan.md", "The launch is in May."), api.new_thread(project)
    api.ask(thread, "When is the launch?")
    assert document in turn_of(pages, thread).find("a", string="docs/plan.md")["href"]


def test_a_replaced_source_says_so_shows_what_was_cited_and_offers_the_newest(api, pages, project, tree, cited):
    api.put_at(project, "docs/api/index.md", "Second", replace="true")
    newest = api.put_at(project, "docs/api/index.md", "Third", replace="true")

    chip = turn_of(pages, cited).select_one("a.citation")
    assert chip["title"].endswith("Replaced")
    old_version = pages.get(chip["href"]).text
    assert "<mark>About wombats" in old_version
    assert newest in old_version
    ok(purge(api, tree["docs/api/index.md"]), 204)
    assert link_to_new_version(pages, cited).endswith(newest)


def test_a_restored_version_is_no_longer_called_replaced(api, pages, project, tree, cited):
    api.put_at(project, "docs/api/index.md", "Second", replace="true")
    ok(restore(api, tree["docs/api/index.md"]))
    api.trash(project, tree["docs/api/index.md"])
    assert turn_of(pages, cited).select_one(".citation")["title"].endswith("In the trash")


def test_a_source_follows_its_content_when_a_restore_merges(api, pages, project, tree, cited):
    api.trash(project, tree["docs/api/index.md"])
    twin = api.put_at(project, "again.md", "About wombats, in docs/api/index.md")
    assert ok(restore(api, tree["docs/api/index.md"]))["outcome"] == "merged"

    turn = turn_of(pages, cited)
    assert "No longer available" not in str(turn)
    assert twin in turn.select_one("a.citation")["href"]


def test_an_imported_chat_still_knows_what_replaced_its_source(api, pages, project, cited):
    api.put_at(project, "docs/api/index.md", "Second", replace="true")
    copy = imported(api, export(api, project))
    [thread] = ok(api.post("/api/threads/search", json={"project_id": copy}))
    [new] = api.shelf(copy, folder="docs/api")
    assert link_to_new_version(pages, thread["thread_id"]).endswith(new["id"])
