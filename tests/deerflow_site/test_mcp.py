import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from deerflow_site.mcp import server
from projects.models import Fact
from tests.client import Api, eventually, ok
from tests.conversations.talking import SHELF_TOOLS
from tests.reviews.finishing import reviewed
from tests.reviews.reviewing import TEXAS, knowing
from tests.scripted_model import Gate, says


def through_the_official_client(api, work, **options):
    async def connect():
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {api.token}"}, trust_env=False, timeout=60
        ) as http:
            transport = streamable_http_client(str(api.base_url.join("/mcp")), http_client=http)
            async with Client(transport, **options) as client:
                return await work(client)

    return asyncio.run(connect())


def call(api, tool, **arguments):
    result = through_the_official_client(api, lambda client: client.call_tool(tool, arguments))
    return {"error": result.content[0].text} if result.is_error else json.loads(result.content[0].text)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_offers_the_agents_shelf_tools_with_the_same_arguments(api, model, project, mode):
    tools = through_the_official_client(api, lambda client: client.list_tools(), mode=mode).tools
    api.upload(project, "sales.csv", "Item,Amount\nTea,2\n")
    api.upload(project)
    api.ask(api.new_thread(project))
    agents = {tool["function"]["name"]: tool["function"]["parameters"] for tool in model.requests[-1]["tools"]}
    assert {tool.name: set(tool.input_schema["properties"]) for tool in tools} == {
        "list_projects": set(),
        "get_project": {"project_id"},
        "list_reviews": {"project_id"},
        "read_review": {"project_id", "review_id", "limit", "offset"},
        **{
            name: {"project_id", *agents[name]["properties"]}
            for name in {*SHELF_TOOLS, "compare_documents", "describe_tables", "query_tables"}
        },
    }
    assert all(tool.annotations.read_only_hint for tool in tools)


def test_a_client_queries_a_table(api, project):
    api.upload(project, "sales.csv", "Item,Amount\nTea,0.10\nJam,0.20\n")
    assert call(api, "query_tables", project_id=project, sql="SELECT sum(amount) FROM sales")["rows"] == [[0.3]]


def test_a_client_reads_a_review_but_only_its_owners(api, outsider_api, project, model):
    model.otherwise = knowing()
    api.upload(project, "lease.txt", TEXAS)
    review = reviewed(api, project)
    assert [each["id"] for each in call(api, "list_reviews", project_id=project)["reviews"]] == [review.id]
    assert call(api, "read_review", project_id=project, review_id=review.id) == review.get(limit=20)
    assert "Project not found" in call(outsider_api, "list_reviews", project_id=project)["error"]
    own = outsider_api.new_project()
    assert "Review not found" in call(outsider_api, "read_review", project_id=own, review_id=review.id)["error"]


def test_a_client_finds_and_reads_a_document(api, api_for, owner):
    project = api.new_project("Harbour", instructions="Use metric units.")
    document = api.upload(project, "crane.md", "The crane lifts 40 tonnes.")
    Fact.objects.create(owner=owner, project_id=project, content="The quay opens in May.")
    reader = api_for(owner, ["projects:read"])

    assert call(reader, "list_projects") == {"projects": [{"id": project, "name": "Harbour", "status": "active"}]}
    described = call(reader, "get_project", project_id=project)
    assert (described["instructions"], described["facts"]) == ("Use metric units.", ["The quay opens in May."])
    assert call(reader, "list_project_documents", project_id=project)["documents"][0]["id"] == document
    assert call(reader, "search_project_documents", project_id=project, query="crane") == api.search(project, "crane")
    read = call(reader, "read_project_document", project_id=project, document_id=document, offset=4, limit=5)
    assert read["content"] == "crane"
    found = call(reader, "find_in_project_documents", project_id=project, text="40 TONNES", regex=True)
    assert "no argument named status" in call(reader, "list_projects", status="archived")["warning"]
    assert (found["total"], "no argument named regex" in found["warning"]) == (1, True)
    assert (
        "has no pages"
        in call(reader, "read_project_document", project_id=project, document_id=document, page=1)["error"]
    )

    api.trash(project, document)
    gone = call(reader, "read_project_document", project_id=project, document_id=document)
    assert "no longer on the shelf" in gone["error"]


def test_an_outsiders_token_sees_nothing(api, outsider_api, project):
    document = api.upload(project)
    assert call(outsider_api, "list_projects") == {"projects": []}
    for tool, arguments in {
        "get_project": {},
        "list_project_documents": {},
        "search_project_documents": {"query": "launch"},
        "find_in_project_documents": {"text": "launch"},
        "read_project_document": {"document_id": document},
        "outline_project_document": {"document_id": document},
    }.items():
        assert "Project not found" in call(outsider_api, tool, project_id=project, **arguments)["error"]
    own = outsider_api.new_project()
    assert "error" in call(outsider_api, "read_project_document", project_id=own, document_id=document)


def test_search_can_be_turned_off(api, project, configure):
    api.upload(project)
    configure(projects={"search_enabled": False})
    assert "turned off" in call(api, "search_project_documents", project_id=project, query="launch")["error"]


def test_it_needs_a_token_that_reads_projects(site, api_for, owner):
    assert Api(site).post("/mcp", json={}).status_code == 401
    assert Api(site, "dfp_wrong").post("/mcp", json={}).status_code == 401
    assert api_for(owner, ["threads:read"]).post("/mcp", json={}).status_code == 403


def test_slow_calls_do_not_hold_up_another_users_answer(outsider_api, api, pages, thread, model, monkeypatch):
    calls = 33  # asyncio's default pool has at most 32 threads.
    waiting, released, gate = [], threading.Event(), Gate()

    def slow_answer(*call):
        waiting.append(call)
        return {"was_released": released.wait(60)}

    monkeypatch.setattr(server, "answer", slow_answer)
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "query_tables", "arguments": {}}}
    model.will(says("The first words ", "of many ", gate, "more."))
    with ThreadPoolExecutor(calls) as pool:
        replies = [pool.submit(outsider_api.post, "/mcp", json=body) for _ in range(calls)]
        try:
            eventually(lambda: len(waiting) == calls)
            url = api.base_url.join(f"/workspace/chats/{thread}/runs/{api.start(thread)}")
            login = {"sessionid": pages.session.session_key}
            with httpx.stream("GET", url, cookies=login, trust_env=False, timeout=20) as stream:
                assert "event: draft" in stream.iter_lines()
        finally:
            released.set()
            gate.open()
    assert all(ok(reply.result())["result"]["structuredContent"]["was_released"] for reply in replies)


def test_an_unknown_tool_is_told_of_all_that_there_are(api):
    offered = through_the_official_client(api, lambda client: client.list_tools()).tools
    error = call(api, "search_documents")["error"]
    assert [tool.name for tool in offered if tool.name not in error] == []
