"""Rules that hold for every page, tried on each route of the URL map."""

from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from conversations.models import Event, Run, Thread, ThreadFile
from deerflow_site.accounts.models import Token, User
from documents.models import Document
from projects import members
from projects.models import Fact, Membership, Project, Role
from reviews.models import Cell, Column, Review
from tests.reviews.reviewing import CAP, LAW, started
from tests.scripted_model import calls, says

PUBLIC = {"setup", "invitation", "sso_login", "sso_callback", "login", "logout", "set_language", "icons"}
FIELDS = ("name", "title", "text", "instructions", "expected", "message_id", "project", "thread", "q", "ids", "offset")
HTMX = {"HX-Request": "true", "HX-Current-URL": "http://testserver/workspace/chats?q=a"}


def page_routes():
    apps = [entry for entry in get_resolver().url_patterns if isinstance(entry, URLResolver) and not str(entry.pattern)]
    routes = [route for app in apps for route in app.url_patterns if route.name]
    # Models belong to no user. Their pages are for staff, and have tests of their own.
    return [
        (route.name, list(route.pattern.converters)) for route in routes if "settings/model/" not in str(route.pattern)
    ]


@pytest.fixture
def ids(api, owner, project, model):
    return make_ids(api, owner, project, model)


def make_ids(api, owner, project, model):
    member = User.objects.get_or_create(username="member")[0]
    members.set_role(owner, project, member, Role.VIEWER)
    proposal = Fact.objects.create(owner=owner, project_id=project, content="Proposed", is_proposed=True)
    document, trashed = api.upload(project, "plan.txt", "The plan"), api.upload(project, "old.txt", "older")
    api.trash(project, trashed)
    thread = api.new_thread(project)
    model.will(calls("read_project_document", document_id=document), says("Read."))
    api.ask(thread)
    api.add_file(thread, "waiting.txt", "x")
    api.trash_thread(trashed_thread := api.new_thread(project))
    review, trashed_review = (started(api, project, [LAW, CAP], start=False) for _each in range(2))
    api.delete(trashed_review.url)
    return {
        "project_id": project,
        "review_id": review.id,
        "trashed_review_id": trashed_review.id,
        "column_id": review.column_id("Law"),
        "document_id": document,
        "trashed_id": trashed,
        "thread_id": thread,
        "trashed_thread_id": trashed_thread,
        "run_id": Run.objects.get(thread=thread).pk,
        "file_id": ThreadFile.objects.get(thread=thread).pk,
        "token_id": Token.objects.get(owner=owner).pk,
        "fact_id": Fact.objects.create(owner=owner, project_id=project, content="Ours").public_id,
        "personal_fact_id": Fact.objects.create(owner=owner, content="Mine").public_id,
        "seq": Event.objects.get(thread=thread, event_type=Event.Type.TOOL).seq,
        "last_seq": Thread.objects.get(pk=thread).last_seq,
        "before": 99,
        "membership_id": Membership.objects.get(project=project, user=member).pk,
        "proposal_id": proposal.public_id,
    }


def paths(ids, *, with_ids=False):
    return [path for _name, path in named_paths(ids, with_ids=with_ids)]


def named_paths(ids, *, with_ids=False):
    loose = {"document_id": ids["trashed_id"], "fact_id": ids["personal_fact_id"]}
    for name, keys in page_routes():
        if name not in PUBLIC and (keys or not with_ids):
            known = ids if {"project_id", "review_id"} & set(keys) else ids | loose
            if name in {"restore_chat", "purge_chat"}:
                known = {"thread_id": ids["trashed_thread_id"]}
            if name in {"restore_review", "purge_review"}:
                known = {"review_id": ids["trashed_review_id"]}
            if name in {"accept_fact", "dismiss_fact"}:
                known = ids | {"fact_id": ids["proposal_id"]}
            yield name, reverse(name, kwargs={key: known[key] for key in keys})


def everything():
    models = (Project, Membership, Thread, ThreadFile, Fact, Event, Review, Column, Cell)
    return [list(model.objects.order_by("pk").values()) for model in models] + [
        list(Document.objects.order_by("pk").values_list("pk", "project_id", "trashed_at")),
        list(Token.objects.values_list("revoked_at")),
    ]


def test_an_outsider_gets_404_on_every_route_and_changes_nothing(pages, ids, outsider):
    stranger, before = Client(), everything()
    stranger.force_login(outsider)
    theirs = Project.objects.create(owner=outsider, name="Theirs")
    form = {"name": "n", "title": "t", "text": "t", "message_id": "m", "icon": "folder", "color": "red"}
    form |= {"content": "A fact."}
    for path in paths(ids, with_ids=True):
        assert pages.get(path, {"ids": "a"}).status_code in {200, 204, 405}, path
        assert stranger.get(path).status_code in {404, 405}, path
        assert stranger.post(path, form | {"project": theirs.pk}).status_code == 404, path

    # Nor can the owner's rows be reached from the outsider's own.
    own_chat = Thread.objects.create(owner=outsider)
    for path in (reverse("start_chat"), reverse("move_chat", args=[own_chat.pk])):
        assert stranger.post(path, form | {"project": ids["project_id"]}).status_code == 404
    own_chat.delete()
    theirs.delete()
    assert everything() == before


def test_a_trashed_chat_is_on_no_page_but_the_trash(pages, api, ids):
    thread = ids["thread_id"]
    api.trash_thread(thread)
    for path in paths(ids):
        if thread in path:
            assert pages.get(path).status_code in {404, 405}, path
            assert pages.post(path, {"text": "t", "title": "t", "message_id": "m"}).status_code == 404, path
        elif not path.endswith("/trash"):
            assert thread.encode() not in pages.get(path, {"q": "Hello", "ids": ids["document_id"]}).getvalue(), path


def test_every_page_needs_a_login_and_an_expired_one_is_never_a_fragment(ids):
    for path in paths(ids):
        assert urlsplit(Client().get(path).url).path == "/login", path
        assert Client().post(path, headers=HTMX)["HX-Redirect"] == "/login?next=/workspace/chats%3Fq%3Da", path


@pytest.mark.parametrize("value", ["a\0b", "9" * 5000], ids=["nul", "long"])
def test_unusable_input_is_never_a_server_error(pages, ids, value):
    destructive = ("/delete", "/purge", "/empty", "/trash", "/archive", "/remove")
    fields = dict.fromkeys([*FIELDS, "page", "length", "view"], value)
    for path in paths(ids):
        assert pages.get(path, fields).status_code < 500, path
        assert path.endswith(destructive) or pages.post(path, fields).status_code < 500, path


def test_no_page_makes_more_queries_as_the_workspace_grows(pages, api, ids, owner, model):
    def counts():
        found = {}
        for path in paths(ids):
            with CaptureQueriesContext(connection) as queries:
                pages.get(path, {"ids": ids["document_id"]})
            found[path] = len(queries)
        return found

    def grow(round_):
        project, thread = ids["project_id"], api.new_thread(ids["project_id"])
        api.new_thread(api.new_project())
        api.new_thread()
        api.trash_thread(api.new_thread(project))
        api.add_file(thread, "a.txt", f"saved {round_}")
        source = {"thread_id": thread, "kind": "upload", "name": "a.txt"}
        saved = api.post(f"/api/projects/{project}/documents/from-thread", json=source).json()["document"]["id"]
        started(api, project, start=False)
        api.delete(started(api, project, start=False).url)
        api.trash(project, api.upload(project, "old.txt", f"old {round_}"))
        for pool in (project, None):
            Fact.objects.create(owner=owner, project_id=pool, content=str(round_), source_thread_id=thread)
        model.will(calls("read_project_document", document_id=saved), calls("write_output_file", name="o", content="o"))
        api.ask(ids["thread_id"])

    grow(0)
    before = counts()
    for round_ in range(1, 4):
        grow(round_)
    assert counts() == before


def test_pages_forbid_inline_code_and_errors_are_friendly(pages):
    for path, status in [("/", 200), ("/nowhere", 404), ("/workspace/settings/model", 403)]:
        response = pages.get(path)
        assert response.status_code == status
        assert response["Content-Security-Policy"].startswith("default-src 'self';")
        assert "unsafe" not in response["Content-Security-Policy"]
        assert ("Back to the workspace" in response.text) == (status != 200)


@pytest.mark.parametrize(("zone", "shown"), [("Asia/Shanghai", "Asia/Shanghai"), ("../Nowhere", "UTC")])
def test_the_time_zone_comes_from_a_cookie_if_it_names_one(pages, zone, shown):
    pages.cookies["time_zone"] = zone
    assert f"time zone: {shown}." in pages.get("/workspace/settings").text
