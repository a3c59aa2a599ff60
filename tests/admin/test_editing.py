from conversations.models import Extraction
from projects.models import Project
from tests.client import ok
from tests.documents.stored import archive, ids, in_trash, lose
from tests.forms import filled_in
from tests.scripted_model import Gate, says


def test_the_instructions_cap_holds_and_counts_a_line_break_once(operator, api, project):
    route, full = f"/admin/projects/project/{project}/change/", " \r\n" * 4096

    refused = operator.post(route, {"name": "Renamed", "instructions": full + "x"})
    assert (refused.status_code, operator.log()) == (422, [])
    assert "8193 bytes" in refused.text and 'value="Renamed"' in refused.text
    assert operator.post(route, {"name": "Renamed", "presentation": "[]"}).status_code == 422

    assert operator.post(route, {"name": "Renamed", "instructions": full}).status_code == 302
    saved = ok(api.get(f"/api/projects/{project}"))
    assert (saved["name"], saved["instructions"], operator.log()) == ("Renamed", " \n" * 4096, [project])


def test_a_project_is_created_for_its_owner_and_cannot_change_hands(operator, owner):
    assert operator.post("/admin/projects/project/add/", {"owner": owner.pk, "name": "New"}).status_code == 302
    project = Project.objects.get()
    operator.post(f"/admin/projects/project/{project.pk}/change/", {"owner": operator.user.pk, "name": "Taken"})

    assert list(Project.objects.values_list("name", "owner")) == [("Taken", owner.pk)]
    assert operator.log() == [project.pk] * 2


def test_searching_earlier_chats_can_be_turned_off_and_on(operator, project):
    route = f"/admin/projects/project/{project}/change/"
    for ticked in ("", "on"):
        operator.post(route, filled_in(operator.get(route), "#project_form") | {"chat_search_enabled": ticked})
        assert Project.objects.get().chat_search_enabled == bool(ticked)


def test_actions_follow_the_same_rules_as_the_owner(operator, api, project):
    document = api.upload(project)

    operator.act("projects/project", "archive", project)
    assert "archived or deleted" in operator.act("documents/document", "move_to_trash", document)
    operator.act("projects/project", "unarchive", project)
    operator.act("documents/document", "move_to_trash", document)
    assert ids(api.trashed()) == [document]
    operator.act("trash/trasheddocument", "restore", document)

    assert ids(api.shelf(project)) == [document]
    assert operator.log() == [project, project, document, document]


def test_a_document_can_be_restored_into_another_of_its_owners_projects(operator, api, outsider_api, project):
    document, damaged, other = in_trash(api, project), in_trash(api, project), api.new_project("Other")
    lose(damaged)
    archive(api, project)

    def restore(pk, target):
        return operator.post(f"/admin/trash/trasheddocument/{pk}/change/", {"restore_into": target}, follow=True)

    assert [restore(document, target).status_code for target in (project, outsider_api.new_project())] == [422, 422]
    assert "Content missing" in restore(damaged, other).text
    restore(document, other)
    assert (ids(api.shelf(other)), operator.log()) == ([document], [document])


def test_a_thread_is_renamed_and_moved_within_its_owners_projects(operator, api, outsider_api, project):
    thread = api.new_thread()
    route = f"/admin/conversations/thread/{thread}/change/"

    assert operator.post(route, {"title": "x", "project": outsider_api.new_project()}).status_code == 422
    operator.post(route, {"title": "New  title", "project": project})

    assert api.thread(thread)["metadata"] == {"deerflow_project_id": project}
    assert api.thread(thread)["values"]["title"] == "New title"


def test_a_run_is_stopped_and_a_token_revoked(operator, api, owner, model):
    model.will(says("Thinking", gate := Gate()))
    run = api.start(thread := api.new_thread())
    gate.wait_until_reached()

    operator.act("conversations/run", "stop", run)
    api.join(thread, run)
    assert api.runs(thread)[0]["status"] == "interrupted"
    operator.act("accounts/token", "revoke", owner.tokens.get().pk)
    ok(api.get("/api/projects"), 401)


def test_rows_without_a_service_for_it_cannot_be_added_edited_or_deleted(operator, api, project):
    extraction = Extraction.objects.create(thread_id=api.new_thread())

    for model, pk in [("documents/document", api.upload(project)), ("conversations/extraction", extraction.pk)]:
        for page in ("add", f"{pk}/change", f"{pk}/delete"):
            assert operator.post(f"/admin/{model}/{page}/", {"post": "yes"}).status_code == 403
        operator.remove(model, pk, "bulk")
        assert operator.listed(model) == {pk}


def test_operators_cannot_lock_themselves_out(operator):
    operator.post(f"/admin/accounts/user/{operator.user.pk}/change/", {"username": "renamed"})
    assert "your own account" in operator.remove("accounts/user", operator.user.pk, "bulk")

    users = type(operator.user).objects
    assert users.get(is_active=True, is_staff=True, is_superuser=True).username == "renamed"


def test_saving_an_old_page_keeps_the_owners_newer_edit_or_shows_the_conflict(operator, api):
    project = api.new_project(instructions="One\ntwo", presentation={"icon": "beaker"})
    route = f"/admin/projects/project/{project}/change/"
    old_page = filled_in(operator.get(route), "#project_form")
    api.patch(f"/api/projects/{project}", json={"instructions": "Newer", "presentation": {"icon": "scale"}})

    assert operator.post(route, old_page | {"name": "Renamed"}).status_code == 302
    assert "changed elsewhere" in operator.post(route, old_page | {"instructions": "Mine"}).text
    saved = Project.objects.get()
    assert (saved.name, saved.instructions, saved.presentation) == ("Renamed", "Newer", {"icon": "scale"})


def test_an_old_page_neither_moves_a_thread_back_nor_reactivates_a_user(operator, api, owner, project):
    thread = api.new_thread()
    thread_route, user_route = (
        f"/admin/conversations/thread/{thread}/change/",
        f"/admin/accounts/user/{owner.pk}/change/",
    )
    thread_page, user_page = (
        filled_in(operator.get(thread_route), "#thread_form"),
        filled_in(operator.get(user_route), "#user_form"),
    )
    api.move(thread, project)
    type(owner).objects.filter(pk=owner.pk).update(is_active=False)

    assert operator.post(thread_route, thread_page | {"title": "Named"}).status_code == 302
    assert operator.post(user_route, user_page | {"first_name": "Ada"}).status_code == 302
    owner.refresh_from_db()
    assert (owner.first_name, owner.is_active) == ("Ada", False)
    assert list(owner.threads.values_list("title", "project_id")) == [("Named", project)]


def test_a_trashed_chat_hides_its_runs_until_it_is_restored(operator, api, project, model):
    api.ask(thread := api.new_thread(project))
    api.trash_thread(thread)
    assert operator.listed("conversations/run") == set()
    assert "Restored: 1" in operator.act("trash/trashedthread", "restore", thread)
    assert operator.listed("conversations/run") == {api.runs(thread)[0]["run_id"]}
