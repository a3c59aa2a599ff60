import io
import json
import re

import pytest

from tests.background import run_tasks
from tests.client import message, ok
from tests.conversations.talking import CHAT_TOOLS, after_the_rules, block, texts, tool_names, use_tool


@pytest.fixture
def shelf(api, project):
    paths = ["lease.txt", "legal/2026/nda.txt", "legal-old/secret.txt", "secret.txt"]
    return {path: api.put_at(project, path, f"The rent is in {path}.") for path in paths}


@pytest.fixture
def limited(api, project, shelf):
    return api.new_thread(project, sources={"document_ids": [shelf["lease.txt"]], "folder": "legal"})


def indexed(api, model, thread, **options):
    api.ask(thread, **options)
    return sorted(re.findall(r"^- id=\w+ \| (\S+)", block(model), re.M))


def start(api, thread, sources):
    return api.post(f"/api/threads/{thread}/runs/wait", json=message("Hi") | {"sources": sources})


def test_a_runs_sources_hold_for_later_runs_until_they_are_lifted(api, model, project, shelf):
    thread = api.new_thread(project)
    assert indexed(api, model, thread, sources={"folder": "legal/"}) == ["legal/2026/nda.txt"]
    assert '<documents count="1" shown="1">\nThe user has limited' in block(model)
    assert api.thread(thread)["sources"] == {"document_ids": [], "folders": ["legal"]}
    assert indexed(api, model, thread) == indexed(api, model, thread, sources=None) == ["legal/2026/nda.txt"]
    assert indexed(api, model, thread, sources={}) == sorted(shelf)
    assert "sources" not in api.thread(thread)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("search_project_documents", {"query": "rent", "per_document": 1}),
        ("find_in_project_documents", {"text": "rent"}),
        ("list_project_documents", {}),
        ("read_project_document", {"document_id": "secrets"}),
    ],
)
def test_results_and_hints_name_only_the_sources(api, model, limited, tool, arguments):
    result = json.dumps(use_tool(api, model, limited, tool, **arguments))
    assert ("lease.txt" in result, "nda.txt" in result, "secret" in result) == (True, True, False)


def test_no_tool_reaches_another_document_by_its_id_path_or_folder(api, model, shelf, limited, configure):
    configure(model={"vision": True})
    asked = {"read_project_document": {}, "outline_project_document": {}, "view_page": {}}
    asked |= {"search_project_documents": {"query": "rent"}, "find_in_project_documents": {"text": "rent"}}
    for tool, arguments in asked.items():
        for name in (shelf["secret.txt"], "legal-old/secret.txt"):
            assert "limited this chat" in use_tool(api, model, limited, tool, document_id=name, **arguments)["error"]
    assert "no such folder" in use_tool(api, model, limited, "list_project_documents", folder="legal-old")["error"]


def test_only_the_sources_tables_can_be_queried(api, model, project):
    sales = api.upload(project, "sales.csv", "item,amount\na,1\nb,2\n")
    api.upload(project, "wages.csv", "person,wage\na,5\nb,6\n")
    run_tasks()
    thread = api.new_thread(project, sources={"document_ids": [sales]})
    assert "wages" not in json.dumps(use_tool(api, model, thread, "describe_tables"))
    assert use_tool(api, model, thread, "query_tables", sql="SELECT sum(amount) FROM sales")["rows"] == [[3]]
    assert "error" in use_tool(api, model, thread, "query_tables", sql="SELECT * FROM wages")


def test_other_chats_are_out_of_reach_and_the_chats_own_files_are_not(api, model, project, limited):
    api.ask(api.new_thread(project))
    api.add_file(limited, "own.txt", "Mine.")
    assert use_tool(api, model, limited, "read_conversation_file", name="own.txt")["content"] == "Mine."
    assert not CHAT_TOOLS & tool_names(model.requests[-1])


def test_search_first_obeys_them(api, model, limited, configure):
    configure(model={"search_first": True})
    api.ask(limited, "secret rent")
    assert "lease.txt" in block(model, "passages")
    assert "secret.txt" not in after_the_rules(model.requests[-1])


def test_an_answer_without_a_model_obeys_them(api, limited):
    answer = texts(api.ask(limited, "secret rent"))[-1]
    assert ("lease.txt" in answer, "secret" in answer) == (True, False)


def test_a_replaced_source_is_followed_and_a_trashed_one_widens_nothing(api, pages, model, project, shelf):
    thread = api.new_thread(project, sources={"document_ids": [shelf["lease.txt"]]})
    newer = api.put_at(project, "lease.txt", "The new rent.", replace="true")
    assert indexed(api, model, thread) == ["lease.txt"]
    assert newer in block(model)
    assert f'name="ids" value="{newer}"' in pages.get(f"/workspace/chats/{thread}").text

    api.trash(project, newer)
    assert use_tool(api, model, thread, "search_project_documents", query="rent")["results"] == []
    assert "no longer on the shelf" in block(model)
    assert "not on the shelf" in pages.get(f"/workspace/chats/{thread}").text

    ok(api.post(f"/api/trash/documents/{newer}/restore"))
    assert indexed(api, model, thread) == ["lease.txt"]


def test_a_move_to_another_project_widens_nothing(api, model, limited):
    api.upload(other := api.new_project("Other"))
    api.move(limited, other)
    assert indexed(api, model, limited) == []


def test_unusable_sources_are_refused_and_nothing_is_stored(api, outsider_api, model, shelf, limited):
    foreign, elsewhere = (client.upload(client.new_project("Other")) for client in (outsider_api, api))
    before = api.thread(limited)
    for unknown in ({"document_ids": [foreign]}, {"document_ids": [elsewhere]}, {"folder": "Legal"}):
        ok(start(api, limited, unknown), 404)
    for empty in ({"document_ids": []}, {"folder": ""}, {"documents": [shelf["lease.txt"]]}, []):
        ok(start(api, limited, empty), 422)
    ok(start(api, limited, {"folder": "./"}), 400)
    ok(start(api, api.new_thread(), {"folder": "legal"}), 404)
    assert (api.thread(limited), model.requests) == (before, [])


def test_a_branch_keeps_them(api, model, limited):
    answer = api.ask(limited)["messages"][-1]
    branch = ok(api.post(f"/api/threads/{limited}/branches", json={"message_id": answer["id"]}))["thread_id"]
    assert api.thread(branch)["sources"] == api.thread(limited)["sources"]


@pytest.mark.parametrize("trashed", [[], ["lease.txt", "legal/2026/nda.txt"]])
def test_an_export_keeps_them(api, model, project, shelf, limited, trashed):
    for path in trashed:
        api.trash(project, shelf[path])
    archive = io.BytesIO(api.get(f"/api/projects/{project}/export").content)
    imported = ok(api.post("/api/projects/import", files={"file": ("export.zip", archive)}), 201)["id"]
    [copy] = ok(api.post("/api/threads/search", json={"project_id": imported}))
    assert indexed(api, model, copy["thread_id"]) == sorted({"lease.txt", "legal/2026/nda.txt"} - {*trashed})


def test_a_page_that_shows_other_sources_sends_nothing(api, pages, model, limited):
    url = f"/workspace/chats/{limited}"
    [shown] = re.findall(r'name="shown_sources"\s+value="(\w+)"', pages.get(url).text)
    pages.post(f"{url}/sources")
    refused = pages.post(f"{url}/send", {"text": "Hi", "shown_sources": shown}, headers={"HX-Request": "true"})
    assert (refused.status_code, model.requests) == (409, [])


@pytest.mark.parametrize(
    ("listed", "chosen"), [({}, ""), ({"folder": "legal"}, "?folders=legal"), ({"name": "lease"}, "?ids={}")]
)
def test_asking_about_all_of_a_folder_chooses_the_folder(pages, project, shelf, listed, chosen):
    url = f"/workspace/projects/{project}"
    response = pages.get(f"{url}/ask", {"all": "on", **listed}, headers={"HX-Request": "true"})
    assert response.headers["HX-Redirect"] == url + chosen.format(shelf["lease.txt"])
