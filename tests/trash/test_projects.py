from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from documents import trashing
from projects.models import Fact, InstructionVersion, Project
from projects.services import create_project
from tests.client import ok
from tests.conversations.talking import at_once, edit


@pytest.fixture
def project(api, owner):
    project = api.new_project("Harbour", instructions="First", presentation={"icon": "rocket"})
    edit(api, project, instructions="Second")
    Fact.objects.create(owner=owner, project_id=project, content="Ships in May.")
    return project


def delete(api, project):
    ok(api.delete(f"/api/projects/{project}"), 204)


def restore(api, project):
    return api.post(f"/api/trash/projects/{project}/restore")


def trashed(api):
    return [each["name"] for each in ok(api.get("/api/trash/projects"))["projects"]]


def members(api, project):
    return {thread["thread_id"] for thread in ok(api.get(f"/api/projects/{project}/threads"))}


def stored():
    return Project.trashed.count(), InstructionVersion.objects.count(), Fact.objects.count()


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_deleted_project_comes_back_as_it_was(api, project, is_archived):
    def picture():
        whole = [ok(api.get(f"/api/projects/{project}{tail}")) for tail in ("/memory", "/instructions/versions")]
        described = ok(api.get(f"/api/projects/{project}")) | {"updated_at": None}
        return whole, described, members(api, project), [document["id"] for document in api.shelf(project)]

    api.upload(project)
    api.new_thread(project)
    api.trash(project, withdrawn := api.upload(project, "old.txt", "old"))
    if is_archived:
        ok(api.post(f"/api/projects/{project}/archive"))
    before = picture()
    delete(api, project)
    assert (trashed(api), ok(api.get("/api/projects"))["projects"]) == (["Harbour"], [])
    for tail in ("", "/memory", "/instructions/versions", "/documents", "/export"):
        ok(api.get(f"/api/projects/{project}{tail}"), 404)

    assert sorted(reply.status_code for reply in at_once(*[lambda: restore(api, project)] * 2)) == [200, 404]
    assert picture() == before
    assert (trashed(api), [document["id"] for document in api.trashed()]) == ([], [withdrawn])


def test_a_shelf_that_went_in_turns_comes_back_whole(api, project, monkeypatch):
    monkeypatch.setattr(trashing, "DOCUMENTS_PER_BATCH", 1)
    documents = {api.upload(project, f"{number}.txt", str(number)) for number in range(3)}
    delete(api, project)
    ok(restore(api, project))
    assert {document["id"] for document in api.shelf(project)} == documents


def test_it_takes_back_only_the_chats_that_have_found_no_other_place(api, project):
    kept, moved, in_trash, reused = (api.new_thread(project) for _ in range(4))
    delete(api, project)
    api.move(moved, api.new_project())
    for thread in (in_trash, reused):
        api.trash_thread(thread)
    ok(api.post(f"/api/trash/threads/{reused}/purge"), 204)
    api.new_thread(thread_id=reused)
    ok(restore(api, project))
    ok(api.post(f"/api/trash/threads/{in_trash}/restore"))
    assert members(api, project) == {kept, in_trash}


def test_purging_it_erases_its_instructions_and_facts_and_leaves_its_documents(api, project):
    document = api.upload(project)
    ok(api.post(f"/api/trash/projects/{project}/purge"), 404)
    delete(api, project)
    ok(api.post(f"/api/trash/projects/{project}/purge"), 204)
    assert (stored(), [each["id"] for each in api.trashed()]) == ((0, 0, 0), [document])


def test_emptying_the_trash_erases_it_without_counting_it(api, project):
    api.upload(project)
    delete(api, project)
    assert (ok(api.post("/api/trash/purge")), stored()) == ({"purged": 1}, (0, 0, 0))


@pytest.mark.parametrize(("days", "left"), [(29, (1, 2, 2)), (31, (0, 0, 0))])
def test_the_sweep_erases_projects_and_deleted_facts_after_the_retention_period(api, owner, project, days, left):
    delete(api, project)
    then = timezone.now() - timedelta(days=days)
    Project.trashed.update(trashed_at=then)
    Fact.objects.create(owner=owner, content="Deleted", created_at=then, deleted_at=then)
    call_command("sweep_trash")
    assert stored() == left


def test_restoring_shows_a_token_only_what_it_may_read(api, api_for, owner, project):
    delete(api, project)
    assert "Second" not in str(ok(restore(api_for(owner, ["projects:write"]), project)))


def test_the_trash_page_lists_and_filters_it(api, pages, project):
    delete(api, project)
    url = reverse("restore_project", args=[project])
    shown = [url in pages.get(reverse("trash"), query).text for query in ({}, {"name": "harb"}, {"name": "quay"})]
    assert shown == [True, True, False]


def test_a_repeated_request_to_create_it_makes_a_new_project(api, owner):
    first = create_project(owner, name="Twice", request_key="key")
    delete(api, first.pk)
    assert create_project(owner, name="Twice", request_key="key").pk != first.pk
