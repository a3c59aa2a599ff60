"""These walk the URL map, so a new route is tried without anyone remembering to."""

import re

import pytest
from django.contrib.auth.models import Group

from conversations.models import Thread
from deerflow_site import api_urls
from deerflow_site.accounts.models import User
from deerflow_site.accounts.tokens import SCOPES
from documents.models import Document
from projects import members
from projects.models import Fact, Role
from reviews.models import Column, Review, Row
from tests.client import Api, message, ok
from tests.reviews.reviewing import CAP, LAW, started
from tests.transfer.archives import zipped

ROUTES = sorted(
    (method.upper(), f"/api/{route.pattern}", tuple(route.callback.cls.token_scopes.get(action, ())))
    for route in api_urls.urlpatterns
    for method, action in getattr(route.callback, "actions", {}).items()
    if method != "head"
)
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


@pytest.fixture
def things(api, owner, project, model):
    return make_things(api, owner, project)


def make_things(api, owner, project):
    thread, trashed = api.new_thread(project), api.upload(project, "old.txt", "old")
    api.trash(project, trashed)
    api.add_file(thread, "a.txt", "private")
    api.trash_thread(trashed_thread := api.new_thread(project))
    document = api.upload(project, folder="docs")
    review, trashed_review = (started(api, project, [LAW, CAP], start=False) for _each in range(2))
    ok(api.delete(trashed_review.url), 204)
    member, group = User.objects.get_or_create(username="member")[0], Group.objects.get_or_create(name="Legal")[0]
    for each in (member, group):
        members.set_role(owner, project, each, Role.VIEWER)
    proposal = Fact.objects.create(owner=owner, project_id=project, content="Ships in June.", is_proposed=True)
    return {
        "username": "member",
        "name": "Legal",
        "proposal_id": proposal.public_id,
        "project_id": project,
        "thread_id": thread,
        "document_id": document,
        "review_id": review.id,
        "trashed_review_id": trashed_review.id,
        "column_id": review.column_id("Law"),
        "trashed_id": trashed,
        "trashed_thread_id": trashed_thread,
        "message_id": api.ask(thread)["messages"][-1]["id"],
        "run_id": api.runs(thread)[0]["run_id"],
        "fact_id": Fact.objects.create(owner=owner, project_id=project, content="Ships in May.").public_id,
        "filename": "a.txt",
        "folder": "uploads",
    }


def send(client, method, route, things):
    """With a body that every route accepts, so that only the lookup can refuse it."""
    if "/trash/" in route:
        things = things | {"document_id": things["trashed_id"], "thread_id": things["trashed_thread_id"]}
        things |= {"review_id": things["trashed_review_id"]}
    if route.endswith(("/accept", "/dismiss")):
        things = things | {"fact_id": things["proposal_id"]}
    path = PARAMETER.sub(lambda found: things.get(found[1], "x"), route)
    if method == "POST" and route.endswith(("/documents", "/uploads")):
        return client.post(path, files={"file": ("b.txt", b"b"), "files": ("b.txt", b"b")})
    if route.endswith("/unpack"):
        return client.post(path, files={"file": ("b.zip", zipped({"b.txt": "b"}))})
    if method == "POST" and route.endswith("/sync"):
        return client.post(path, files={"file": ("b.txt", b"b")}, data={"source": "/home", "name": "b.txt"})
    body = {"name": "a.txt", "kind": "upload", "project_id": None, "enabled": False, "expected_instructions": ""}
    body |= {"sql": "SELECT 1", "folder": "docs", "to": "manual", "ids": [things["trashed_id"]]}
    body |= {"values": {"title": "Mine"}, "thread_id": things["thread_id"], "message_id": things["message_id"]}
    body |= {"columns": [LAW], "question": "Why?"} if "/reviews" in route else {}
    body |= {"content": "A fact.", "role": "editor", "source": "/home", "document_id": things["document_id"]}
    body |= {"document_id": None} if route.endswith("/word-template") else {}
    query = {"q": "launch", "text": "launch", "with": things["trashed_id"]}
    return client.request(method, path, params=query, json=message("Hi") if "/runs" in route else body)


def test_an_outsider_gets_the_same_404_as_for_what_does_not_exist(api, outsider_api, things):
    def everything():
        project = things["project_id"]
        paths = [f"/api/projects/{project}{tail}" for tail in ("", "/memory", "/documents", "/thread-files")]
        return [ok(api.get(path)) for path in paths], api.thread(things["thread_id"]), api.trashed()

    before, missing = everything(), things | {key: "0" * 32 for key in things if key.endswith("_id")}
    tried = [(method, route) for method, route, scopes in ROUTES if scopes and PARAMETER.search(route)]
    assert len(tried) > 40
    for method, route in tried:
        foreign = send(outsider_api, method, route, things)
        assert foreign.status_code == 404, (method, route, foreign.text)
        assert foreign.json() == send(outsider_api, method, route, missing).json()
    assert everything() == before


def test_an_outsider_cannot_reach_in_from_their_own_things(outsider_api, things):
    project, thread = outsider_api.new_project(), outsider_api.new_thread()
    document, trashed = outsider_api.upload(project), outsider_api.upload(project, "old.txt", "old")
    outsider_api.trash(project, trashed)
    theirs, shelf = {"project_id": things["project_id"]}, f"/api/projects/{project}/documents"
    for path, body in [
        ("/api/threads", theirs),
        ("/api/threads", {"thread_id": things["thread_id"]}),
        (f"/api/threads/{thread}/move", theirs),
        (f"/api/trash/documents/{trashed}/restore", theirs),
        (f"/api/trash/documents/{things['trashed_id']}/restore", {"project_id": project}),
        (f"{shelf}/from-thread", {"thread_id": things["thread_id"], "kind": "upload", "name": "a.txt"}),
        (f"{shelf}/{document}/attach-to-thread/{things['thread_id']}", {}),
        (f"{shelf}/{things['document_id']}/attach-to-thread/{thread}", {}),
        (f"/api/threads/{thread}/runs/{things['run_id']}/cancel", {}),
    ]:
        assert outsider_api.post(path, json=body).status_code == 404, path
    assert ok(outsider_api.post("/api/threads/search", json=theirs)) == []
    assert [row["id"] for row in outsider_api.trashed()] == [trashed]


def test_a_trashed_chat_gives_the_same_404_as_one_that_does_not_exist(api, things):
    api.trash_thread(things["thread_id"])
    missing = things | {"thread_id": "0" * 32}
    tried = [(method, route) for method, route, _scopes in ROUTES if "thread_id" in route and "/trash/" not in route]
    assert len(tried) > 25
    for method, route in [*tried, ("POST", "/api/projects/<project_id>/documents/from-thread")]:
        assert ok(send(api, method, route, things), 404) == send(api, method, route, missing).json(), (method, route)


def test_no_write_shows_a_token_what_it_may_not_read(api, api_for, owner, model):
    writes = [(method, route, scopes) for method, route, scopes in ROUTES if scopes and method != "GET"]
    succeeded = 0
    for method, route, scopes in writes:
        if any(scope.endswith(":read") for scope in scopes):
            continue
        project = api.new_project("SECRET", instructions="SECRET", presentation={"note": "SECRET"})
        things = make_things(api, owner, project)
        Fact.objects.create(owner=owner, project_id=project, content="SECRET")
        Fact.objects.create(owner=owner, content="SECRET")
        Document.objects.update(summary="SECRET")
        Review.objects.update(name="SECRET", cause="SECRET")
        Column.objects.filter(name="Law").update(name="SECRET", question="SECRET")
        row = Row.objects.get(review_id=things["review_id"])
        row.cells.create(column_id=things["column_id"], answer_status="found", answer="SECRET", quote="SECRET")
        api.ask(things["thread_id"], "SECRET")
        Thread.with_deleted.update(title="SECRET", metadata={"note": "SECRET"}, summary="SECRET", summary_through=1)
        reply = send(api_for(owner, scopes), method, route, things)
        assert "SECRET" not in reply.text, (method, route)
        succeeded += reply.is_success
    assert succeeded > 25


def test_every_route_needs_a_login(site, things):
    for method, route, _scopes in ROUTES:
        assert send(Api(site), method, route, things).status_code == 401, (method, route)


def test_every_route_needs_each_of_its_scopes(api_for, owner, things):
    lacking = {scope: api_for(owner, set(SCOPES) - {scope}) for scope in SCOPES}
    for method, route, scopes in ROUTES:
        for scope in scopes:
            assert ok(send(lacking[scope], method, route, things), 403) == {"detail": f"Permission denied: {scope}"}


def test_only_token_management_and_the_index_refuse_tokens(api, things):
    without_scopes = [(method, route) for method, route, scopes in ROUTES if not scopes]
    assert {PARAMETER.sub("", route) for _method, route in without_scopes} == {
        "/api/",
        "/api/v1/auth/pats",
        "/api/v1/auth/pats/",
    }
    for method, route in without_scopes:
        assert send(api, method, route, things).status_code == 403


def test_a_token_that_only_reads_can_change_nothing():
    for method, route, scopes in ROUTES:
        if scopes and method != "GET" and not route.endswith(("/threads/search", "/query")):
            assert not all(scope.endswith(":read") for scope in scopes), (method, route)


def test_the_browsable_api_shows_every_route(pages, things):
    streams = ("/stream", "/join", "/export", "/download", "/content", "/<str:folder>/<str:filename>")
    for route in {route for _method, route, _scopes in ROUTES if not route.endswith(streams)}:
        path = PARAMETER.sub(lambda found: things.get(found[1], "x"), route)
        query = {"q": "launch", "text": "launch", "with": things["trashed_id"]}
        page = pages.get(path, query, headers={"Accept": "text/html"})
        assert page.status_code in {200, 405}, route
        assert b"Django REST framework" in page.content, route


def test_the_browsable_api_forms_work(pages):
    created = pages.post("/api/projects", {"name": "From a form", "instructions": "", "presentation": ""})
    assert ok(created, 201)["presentation"] == {}
