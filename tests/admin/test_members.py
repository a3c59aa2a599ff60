from projects.models import Membership, Project
from tests.client import ok


def test_an_operator_adds_changes_and_removes_a_member(operator, api, project, join):
    lena = join("lena")
    operator.post("/admin/projects/membership/add/", {"project": project, "user": lena.user.pk, "role": "viewer"})
    assert ok(lena.api.get(f"/api/projects/{project}"))["role"] == "viewer"
    thread, membership = lena.api.new_thread(project), Membership.objects.get()
    operator.post(f"/admin/projects/membership/{membership.pk}/change/", {"role": "editor"})
    assert ok(lena.api.get(f"/api/projects/{project}"))["role"] == "editor"
    operator.remove("projects/membership", membership.pk)
    assert (Project.objects.get().is_shared, lena.api.thread(thread)["metadata"]) == (False, {})


def test_a_member_is_a_user_or_a_group(operator, project):
    refusal = operator.post("/admin/projects/membership/add/", {"project": project, "role": "viewer"})
    assert "Choose either a user or a group." in refusal.text


def test_an_operator_hands_a_project_over_to_a_member_only(operator, project, editor, outsider):
    url, form = f"/admin/projects/project/{project}/change/", {"name": "Roadmap", "chat_search_enabled": "on"}
    assert operator.post(url, form | {"successor": outsider.pk}).status_code == 422
    operator.post(url, form | {"successor": editor.user.pk})
    assert Project.objects.get().owner == editor.user


def test_deleting_a_user_says_who_gets_their_shared_project(operator, owner, project, viewer, editor):
    assert "It is handed over to erin." in operator.get(f"/admin/accounts/user/{owner.pk}/delete/").text
    operator.remove("accounts/user", owner.pk)
    assert Project.objects.get().owner == editor.user
