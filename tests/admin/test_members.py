from conversations.models import Extraction, Run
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


def test_the_confirmation_passes_over_members_who_are_deleted_too(operator, owner, project, editor, viewer):
    def confirmation(*users):
        form = {"action": "delete_selected", "_selected_action": [user.pk for user in users]}
        return operator.post("/admin/accounts/user/", form).text

    assert "handed over to vera." in confirmation(owner, editor.user)
    assert "is erased too" in confirmation(owner, editor.user, viewer.user)


def test_an_account_stays_as_it_is_if_its_project_does_not_fit_the_successor(
    operator, api, owner, project, editor, configure
):
    configure(uploads={"max_user_size": 100})
    api.upload(project, content="a" * 70)
    editor.api.upload(editor.api.new_project(), content="b" * 70)
    assert "was not deleted" in operator.remove("accounts/user", owner.pk)
    assert ok(api.get(f"/api/projects/{project}"))["role"] == "owner"


def test_what_an_operator_does_stands_under_their_name(operator, api, project, editor):
    document, url = api.upload(project), f"/api/projects/{project}"
    form = {"name": "Roadmap", "chat_search_enabled": "on", "instructions": "Be brief."}
    operator.post(f"/admin/projects/project/{project}/change/", form)
    operator.act("documents/document", "move_to_trash", document)
    assert [each["author"] for each in ok(api.get(f"{url}/activity"))["activity"][:3]] == [
        "operator",
        "operator",
        "owner",
    ]
    assert ok(api.get(f"{url}/instructions/versions"))["versions"][0]["author"] == "operator"


def test_a_members_private_chat_is_not_in_the_admin(operator, project, editor):
    private, trashed, shared, loose = (editor.api.new_thread(each) for each in (project, project, project, None))
    for thread in private, trashed, shared, loose:
        editor.api.ask(thread, "Dismissing Bob" if thread in (private, trashed) else "Lunch")
    ok(editor.api.patch(f"/api/threads/{shared}", json={"shared": True}))
    editor.api.delete(f"/api/threads/{trashed}")
    run, extraction = Run.objects.get(thread=private), Extraction.objects.create(thread_id=private)

    assert operator.listed("conversations/thread") == {shared, loose}
    assert run.pk in operator.listed("conversations/run")
    assert (
        operator.listed("conversations/run", q="Bob") == operator.listed("conversations/extraction", q="Bob") == set()
    )
    assert len(operator.listed("conversations/run", q="Lunch")) == 2
    lists = ["conversations/run", "conversations/extraction", "trash/trashedthread"]
    rows = [
        f"conversations/thread/{private}",
        f"conversations/run/{run.pk}",
        f"conversations/extraction/{extraction.pk}",
    ]
    assert [page for page in lists + rows if "Bob" in operator.get(f"/admin/{page}/", follow=True).text] == []
