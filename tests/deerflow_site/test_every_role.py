"""Every route, page and tool, tried by a member in each role and by a former member.

A route that no table here names needs the least that it could: reading for a GET, and editing for anything else.
"""

import re

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Group
from django.urls import Resolver404, resolve

from conversations.models import Thread
from deerflow_site.accounts.groups import set_groups
from documents.models import Document
from projects import members
from projects.models import Fact, Role
from tests.client import ok
from tests.conversations.talking import tool_names, use_tool
from tests.deerflow_site import test_every_page_route as page_routes
from tests.deerflow_site.test_every_route import PARAMETER, ROUTES, make_things, send
from tests.deerflow_site.test_mcp import call, through_the_official_client
from tests.reviews.reviewing import LAW, started

READ, EDIT, ADMINISTER, AUTHOR = 1, 2, 3, 4
LEVELS = {"viewer": READ, "editor": EDIT, "editor by group": EDIT, "former editor": 0, "former editor by group": 0}
# These rows are one user's alone, so that a member cannot tell that they exist.
UNSEEN = 5

ROUTE_NEEDS = [
    (UNSEEN, r"\w+ /api/(trash/(threads|projects)/|memory/)|POST .*/(accept|dismiss)$"),
    (READ, r"GET |POST .*/(query|branches)$"),
    (AUTHOR, r"\w+ .*<str:thread_id>"),
    (ADMINISTER, r"DELETE /api/projects/<str:project_id>$|POST /api/projects/<str:project_id>/(archive|restore)$"),
    (ADMINISTER, r"\w+ .*/(members/|groups/|purge$)"),
    (EDIT, ""),
]
PAGE_NEEDS = {
    UNSEEN: "restore_chat purge_chat restore_project purge_project revoke_token accept_fact dismiss_fact",
    ADMINISTER: """archive_project unarchive_project delete_project add_member add_group set_role remove_member
        hand_over purge_document purge_review erase_deleted_facts""",
    EDIT: """rename_document rename_folder new_folder move_selection trash_selection restore_document new_review
        rename_review add_column change_column new_note edit_document add_fact edit_fact""",
    AUTHOR: "rename_chat move_chat share_chat waiting_files choose_sources",
}
POSTS_THAT_READ = {"download_selection", "attach_selection", "attach_document", "branch_chat", "leave_project"}
# These put something of a chat on any shelf that the user may change.
SAVING = {"save_file", "save_answer"}
WRITING = {"project_settings", "instructions", "review_cell", *SAVING}
FORM = {"name": "n", "title": "t", "text": "t", "message_id": "m", "icon": "folder", "color": "red", "action": "check"}
FORM |= {"role": "editor", "username": "member", "version": 1, "newest": "2030-01-01", "instructions": "New"}
FORM |= {"content": "A fact."}


@pytest.fixture(params=LEVELS)
def member(request, join, owner):
    """`enter` gives them their place in a project."""
    member, group = join("mia"), Group.objects.create(name="Team")
    member.level = LEVELS[request.param]

    def enter(project):
        by_group = "group" in request.param
        set_groups(member.user, [group])
        role = Role.VIEWER if request.param == "viewer" else Role.EDITOR
        members.set_role(owner, project, group if by_group else member.user, role)
        if not member.level:
            set_groups(member.user, []) if by_group else members.remove(owner, project, member.user)

    member.enter = enter
    return member


def refusal(level, needed):
    return 404 if not level or needed == UNSEEN else 403 if level < needed else None


def test_every_route_allows_each_role_exactly_its_own(api, owner, model, member):
    def fresh():
        things = make_things(api, owner, api.new_project())
        api.share(things["thread_id"])
        for name in ("list", "limits"):
            api.add_file(things["thread_id"], name, name)
        Document.objects.filter(pk=things["document_id"]).update(synced_from=f"{member.user.pk}:/home")
        member.enter(things["project_id"])
        return things

    things, wrong = fresh(), []
    tried = [(method, route) for method, route, scopes in ROUTES if scopes and PARAMETER.search(route)]
    assert len(tried) > 80
    for method, route in tried:
        needed = next(level for level, pattern in ROUTE_NEEDS if re.match(pattern, f"{method} {route}"))
        refused = refusal(member.level, needed)
        if route.endswith(("/accept", "/dismiss")) and member.level == READ:
            refused = 403
        before = page_routes.everything()
        status = send(member.api, method, route, things).status_code
        if status != refused if refused else status >= 300:
            wrong.append((method, route, status, refused))
        if refused:
            assert page_routes.everything() == before, (method, route)
        elif method != "GET":
            things = fresh()
    assert wrong == []


def test_a_private_chat_is_missing_on_every_route_and_page(api, owner, project, model, editor):
    things, ids = make_things(api, owner, project), page_routes.make_ids(api, owner, project, model)
    missing = things | {"thread_id": "0" * 32}
    tried = [(method, route) for method, route, _scopes in ROUTES if "thread_id" in route]
    for method, route in [*tried, ("POST", "/api/projects/<project_id>/documents/from-thread")]:
        reply = ok(send(editor.api, method, route, things), 404)
        assert reply == send(editor.api, method, route, missing).json(), (method, route)
    for path in page_routes.paths(ids):
        if ids["thread_id"] in path:
            assert editor.pages.get(path).status_code in {404, 405}, path
            assert editor.pages.post(path, FORM | {"project": project}).status_code == 404, path


def test_no_reply_to_a_member_tells_of_a_private_chat(api, owner, project, model, editor):
    things, ids = make_things(api, owner, project), page_routes.make_ids(api, owner, project, model)
    thread = api.new_thread(project, thread_id="SECRET-id", metadata={"note": "SECRET"})
    api.add_file(thread, "SECRET.txt", "For the shelf")
    api.ask(thread, "SECRET launch")
    source = {"thread_id": thread, "kind": "upload", "name": "SECRET.txt", "shelf_name": "Saved.txt"}
    saved = ok(api.post(f"/api/projects/{project}/documents/from-thread", json=source), 201)["document"]
    assert saved["source_name"] == "SECRET.txt"
    Fact.objects.create(owner=owner, project_id=project, content="Accepted", source_thread_id=thread)
    Fact.objects.create(owner=owner, project_id=project, content="SECRET", is_proposed=True)
    Fact.objects.create(owner=owner, content="SECRET")
    api.trash_thread(api.new_thread(project, thread_id="SECRET-trashed"))

    def seen_by(client, pages):
        replies = [send(client, method, route, things) for method, route, _ in ROUTES if method == "GET"]
        replies = [reply for reply in replies if "zip" not in reply.headers.get("Content-Type", "")]
        searches = [{}, {"project_id": project}, {"ids": [thread]}]
        replies += [client.post("/api/threads/search", json=body) for body in searches]
        texts = {str(reply.url): reply.text for reply in replies}
        for query in ({}, {"q": "launch"}, {"archived": "on"}):
            shown = {f"{path} {query}": pages.get(path, query) for path in page_routes.paths(ids)}
            texts |= {where: page.text for where, page in shown.items() if not page.streaming}
        return [where for where, text in texts.items() if "SECRET" in text]

    assert seen_by(editor.api, editor.pages) == []
    api.trash(project, saved["id"])
    assert seen_by(editor.api, editor.pages) == []
    editor.pages.force_login(owner)
    assert len(seen_by(api, editor.pages)) > 10


def page_needs(name, path, method):
    if "/settings/" in path:
        return UNSEEN
    listed = next((level for level, names in PAGE_NEEDS.items() if name in names.split()), None)
    if listed or method == "GET" or name in POSTS_THAT_READ:
        return listed or READ
    return AUTHOR if "/chats/" in path and name not in SAVING else EDIT


def test_every_page_allows_each_role_exactly_its_own(api, pages, owner, model, member):
    def fresh():
        ids = page_routes.make_ids(api, owner, api.new_project(), model)
        api.share(ids["thread_id"])
        member.enter(ids["project_id"])
        return ids, dict(enumerate(page_routes.named_paths(ids, with_ids=True)))

    (ids, routes), wrong = fresh(), []
    for number in routes:
        name, path = routes[number]
        status = member.pages.get(path, {"ids": ids["document_id"]}).status_code
        only_posts = status == 405
        if not only_posts and status not in {refusal(member.level, page_needs(name, path, "GET")) or 200, 204}:
            wrong.append(("GET", name, status))

        before = page_routes.everything()
        status = member.pages.post(path, FORM | {"project": ids["project_id"]}).status_code
        if page_routes.everything() != before:
            ids, routes = fresh()
            is_unchanged = False
        else:
            is_unchanged = True
        refused = refusal(member.level, page_needs(name, path, "POST"))
        if name in {"accept_fact", "dismiss_fact"} and member.level == READ:
            refused = 403
        # A page that only shows something answers a POST as it does a GET.
        only_shows = is_unchanged and not only_posts and page_needs(name, path, "GET") == READ and name not in WRITING
        if refused and not (is_unchanged and (status == refused or (member.level and only_shows))):
            wrong.append(("POST", name, status, refused))
        if not refused and status == 403:
            wrong.append(("POST", name, status))
    assert wrong == []


def controls_on(html):
    """Yield the method and the address of each thing that can be clicked, or that loads by itself."""
    for element in BeautifulSoup(html, "html.parser").find_all():
        for attribute, method in [("hx-post", "POST"), ("hx-get", "GET"), ("href", "GET"), ("data-url", "POST")]:
            if (address := element.get(attribute, "")).startswith("/"):
                yield method, address.partition("#")[0].partition("?")[0]


@pytest.mark.parametrize("role", ["viewer", "editor"])
def test_a_member_sees_no_control_for_what_they_may_not_do(api, owner, project, model, join, role):
    member, ids = join("mia", role), page_routes.make_ids(api, owner, project, model)
    api.share(ids["thread_id"])
    table = api.put_at(project, "data/sales.csv", "Item,Amount\nTea,2\n")
    ok(api.get(f"/api/projects/{project}/tables"))
    Fact.objects.create(owner=owner, project_id=project, content="Gone", deleted_at="2030-01-01T00:00Z")
    for text in ("First", "Second"):
        ok(api.patch(f"/api/projects/{project}", json={"instructions": text}))
    use_tool(api, model, ids["thread_id"], "write_output_file", name="memo.md", content="Memo")
    shown = [*page_routes.paths(ids), f"/workspace/projects/{project}/documents/{table}"]

    def too_high():
        found, count = set(), 0
        for page in shown:
            reply = member.pages.get(page, {"version": 1})
            if reply.status_code != 200 or reply.streaming or "html" not in reply["Content-Type"]:
                continue
            for method, path in controls_on(reply.text):
                try:
                    name = resolve(path).url_name
                except Resolver404:
                    continue
                if re.search("[0-9a-f]{8}", path) and name not in {"revoke_token", *SAVING} and "/static/" not in path:
                    count += 1
                    if page_needs(name, path, method) > LEVELS[role]:
                        found.add((resolve(page).url_name, name))
        assert count > 100
        return found

    assert too_high() == set()
    ok(api.post(f"/api/projects/{project}/archive"))
    assert too_high() == set()


def test_every_mcp_tool_serves_a_member_and_nobody_else(api, project, model, member):
    document, review = api.upload(project, "sales.csv", "Item,Amount\nTea,2\n"), started(api, project, start=False)
    member.enter(project)
    given = {"project_id": project, "document_id": document, "review_id": review.id, "sql": "SELECT 1"}
    given |= {"queries": ["tea"], "query": "tea", "text": "Tea", "table": "sales"}
    given |= {"old": api.upload(project), "new": document}
    tools = through_the_official_client(member.api, lambda client: client.list_tools()).tools
    assert len(tools) > 10
    for tool in tools:
        result = call(
            member.api, tool.name, **{key: given[key] for key in given.keys() & tool.input_schema["properties"]}
        )
        if tool.name == "list_projects":
            assert len(result["projects"]) == bool(member.level)
        elif member.level:
            assert "error" not in result, (tool.name, result)
        else:
            assert "Project not found" in result["error"], tool.name


def test_the_agent_has_the_tools_of_its_users_role(api, owner, project, model, member, join):
    document = api.upload(project, "sales.csv", "Item,Amount\nTea,2\n")
    api.ask(api.share(api.new_thread(project)))
    api.ask(api.new_thread(project))
    owners = tool_names(model.requests[-1])
    members.set_role(owner, project, member.user, Role.EDITOR)
    thread = member.api.new_thread(project)
    members.set_role(owner, project, join("other").user, Role.VIEWER)
    if member.level == READ:
        members.set_role(owner, project, member.user, Role.VIEWER)
    elif not member.level:
        members.remove(owner, project, member.user)

    read = use_tool(member.api, model, thread, "read_project_document", document_id=document)
    expected = {EDIT: owners, READ: owners - {"review_documents"}, 0: {"write_output_file"}}
    assert tool_names(model.requests[-1]) == expected[member.level]
    assert ("Tea" in str(read)) == bool(member.level)
    if member.level < EDIT:
        assert "error" in use_tool(member.api, model, thread, "review_documents", name="Mine", columns=[LAW])
        assert ok(api.get(f"/api/projects/{project}/reviews"))["reviews"] == []
    assert Thread.objects.get(pk=thread).project_id == (project if member.level else None)
