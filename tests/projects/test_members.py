import pytest
from django.contrib.auth.models import Group

from deerflow_site.accounts.groups import delete_group, set_groups
from projects.models import Project
from tests.client import ok
from tests.documents.stored import in_trash, restore


def members_of(api, project):
    return {each["username"]: each["role"] for each in ok(api.get(f"/api/projects/{project}/members"))["members"]}


def role_of(api, project):
    reply = api.get(f"/api/projects/{project}")
    return reply.json().get("role") if reply.is_success else reply.status_code


@pytest.fixture
def legal(api, project):
    group = Group.objects.create(name="/firm/Legal")
    ok(api.put(f"/api/projects/{project}/groups/{group.name}", json={"role": "editor"}))
    return group


def test_members_are_listed_with_the_owner_first(api, project, editor, viewer, legal):
    set_groups(viewer.user, [legal])
    assert ok(viewer.api.get(f"/api/projects/{project}/members")) == {
        "members": [
            {"username": "owner", "role": "owner"},
            {"username": "erin", "role": "editor"},
            {"username": "vera", "role": "viewer"},
        ],
        "groups": [{"name": "/firm/Legal", "role": "editor", "usernames": ["vera"]}],
    }
    [listed] = ok(editor.api.get("/api/projects"))["projects"]
    assert (listed["id"], listed["role"], listed["owner"]) == (project, "editor", "owner")


def test_a_project_is_as_before_once_its_last_member_has_left(api, project, join):
    api.upload(project)
    before = ok(api.get(f"/api/projects/{project}")), api.shelf(project)
    erin = join("erin", "editor")
    assert (role_of(api, project), api.shelf(project)[0]["author"]) == ("owner", "owner")
    erin.api.remove_member(project, "erin")
    assert (ok(api.get(f"/api/projects/{project}")), api.shelf(project)) == before
    assert role_of(erin.api, project) == 404


def test_the_highest_of_several_roles_counts(api, project, viewer, legal):
    set_groups(viewer.user, [legal])
    assert role_of(viewer.api, project) == "editor"
    api.remove_member(project, "vera")
    assert role_of(viewer.api, project) == "editor"
    assert "/firm/Legal" in ok(viewer.api.delete(f"/api/projects/{project}/members/vera"), 409)["detail"]


@pytest.mark.parametrize("how", ["left the group", "group removed", "group deleted"])
def test_losing_a_group_takes_the_project_and_leaves_the_chats(api, project, join, legal, how):
    lena = join("lena")
    set_groups(lena.user, [legal])
    thread = lena.api.share(lena.api.new_thread(project))
    if how == "left the group":
        set_groups(lena.user, [])
    elif how == "group removed":
        ok(api.delete(f"/api/projects/{project}/groups/{legal.name}"), 204)
    else:
        delete_group(legal)
    assert role_of(lena.api, project) == 404
    assert (lena.api.thread(thread)["metadata"], api.get(f"/api/threads/{thread}").status_code) == ({}, 404)
    assert Project.objects.get().is_shared == (how == "left the group")


@pytest.mark.parametrize(
    ("username", "role", "status"),
    [
        ("nobody", "viewer", 404),
        ("owner", "viewer", 409),
        ("gone", "viewer", 409),
        ("lena", "boss", 422),
        ("lena", "owner", 409),
    ],
)
def test_a_refused_change_changes_nothing(api, project, join, username, role, status):
    join("lena")
    gone = join("gone").user
    gone.is_active = False
    gone.save()
    ok(api.put(f"/api/projects/{project}/members/{username}", json={"role": role}), status)
    assert members_of(api, project) == {"owner": "owner"}


def test_a_name_is_found_in_any_letter_case(api, project, join):
    join("Lena")
    api.set_role(project, "lena", "viewer")
    assert members_of(api, project) == {"owner": "owner", "Lena": "viewer"}


def test_the_owner_cannot_leave(api, project, editor):
    assert "hand it over" in ok(api.delete(f"/api/projects/{project}/members/owner"), 409)["detail"]


def test_an_editor_cannot_choose_the_model(project, editor, model):
    ok(editor.api.patch(f"/api/projects/{project}", json={"model": "scripted"}), 403)
    form = {"name": "New", "icon": "folder", "color": "red", "model": "scripted"}
    assert editor.pages.post(f"/workspace/projects/{project}/settings", form).status_code == 403
    assert Project.objects.values_list("name", "model").get() == ("Roadmap", "")


def test_a_token_has_its_scopes_within_its_users_role(api_for, owner, project, editor, join):
    assert api_for(editor.user, ["projects:read"]).send_file(project, "a.txt", "a").status_code == 403
    writer = api_for(owner, ["projects:read", "projects:write"])
    handing_over = writer.put(f"/api/projects/{project}/members/erin", json={"role": "owner"})
    assert ok(handing_over, 403) == {"detail": "Permission denied: projects:delete"}


def test_the_first_share_shows_what_becomes_visible(api, pages, owner, project, join):
    api.upload(project)
    in_trash(api, project, "old.txt", "old")
    Project.objects.get().fact_log().create(owner=owner, project_id=project, content="The budget is 80,000.")
    dialog = " ".join(pages.get(f"/workspace/projects/{project}/members/add").text.split())
    for words in ("instructions", "shelf (1)", "trash (1)", "reviews (0)", "The budget is 80,000."):
        assert words in dialog
    join("erin", "editor")
    assert "Every member will see" not in pages.get(f"/workspace/projects/{project}/members/add").text


def test_an_editor_cannot_take_a_document_out_of_the_project(api, project, editor):
    document, own = in_trash(api, project), editor.api.new_project("Own")
    ok(restore(editor.api, document, own), 403)
    ok(editor.api.post("/api/trash/restore", json={"ids": [document], "project_id": own}), 403)
    assert editor.pages.post(f"/workspace/trash/restore?ids={document}", {"project": "new"}).status_code == 403
    assert ok(editor.api.post("/api/trash/purge")) == {"purged": 0}
    assert ([each["id"] for each in api.trashed()], Project.objects.count()) == ([document], 2)


def test_a_deleted_projects_trash_is_its_owners_until_it_is_restored(api, project, editor, viewer):
    editor.api.upload(project)
    chats = {member.user.username: member.api.share(member.api.new_thread(project)) for member in (editor, viewer)}
    ok(api.delete(f"/api/projects/{project}"), 204)
    assert (editor.api.trashed(), ok(editor.api.get("/api/trash/projects"))["projects"]) == ([], [])
    [document] = api.trashed()
    ok(restore(editor.api, document["id"], editor.api.new_project()), 404)

    ok(api.post(f"/api/trash/projects/{project}/restore"))
    assert (role_of(editor.api, project), len(editor.api.shelf(project))) == ("editor", 1)
    listed = ok(editor.api.get(f"/api/projects/{project}/threads"))
    assert [(each["thread_id"], each.get("shared")) for each in listed] == [(chats["erin"], None)]


def test_someone_who_left_the_group_meanwhile_does_not_return_with_a_restored_project(api, project, join, legal):
    lena = join("lena")
    set_groups(lena.user, [legal])
    thread = lena.api.new_thread(project)
    ok(api.delete(f"/api/projects/{project}"), 204)
    set_groups(lena.user, [])
    ok(api.post(f"/api/trash/projects/{project}/restore"))
    assert lena.api.thread(thread)["metadata"] == {}


def test_adding_a_member_again_does_not_change_their_role(api, pages, project, editor):
    refusal = pages.post(f"/workspace/projects/{project}/members/add", {"name": "erin", "role": "viewer"})
    assert (refusal.status_code, members_of(api, project)["erin"]) == (409, "editor")
