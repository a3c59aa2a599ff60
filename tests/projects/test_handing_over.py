from datetime import timedelta
from unittest import mock

import pytest
from django.core.management import call_command

from deerflow_site.accounts.deleting import delete_user
from documents import shelf
from documents.storage import quota
from projects import members
from projects.models import Fact, Project
from tests.background import run_tasks
from tests.client import ok
from tests.documents.stored import WIDE, content, in_trash, keys, put, restore, row, with_text
from tests.reviews.reviewing import started
from trash import reconcile


@pytest.fixture
def sweep(monkeypatch):
    monkeypatch.setattr(reconcile, "MIN_AGE", timedelta(seconds=-60))
    return lambda: call_command("sweep_trash")


def test_no_file_moves_and_all_is_the_new_owners(api, owner, project, editor, model, sweep):
    document, trashed = with_text(api, project), in_trash(api, project, "old.txt", "old")
    review, before, private = started(api, project, start=False), keys(), api.new_thread(project)
    api.set_role(project, "erin", "owner")
    run_tasks()
    sweep()

    assert keys() == before
    assert (quota.used_by(owner.pk), quota.used_by(editor.user.pk)) == (0, len(WIDE) + 3)
    assert not editor.api.shelf(project)[0]["content_missing"]
    assert editor.api.search(project, "launch")["results"][0]["document_id"] == document
    ok(api.post(f"/api/trash/documents/{trashed}/purge"), 403)
    ok(editor.api.post(f"/api/trash/documents/{trashed}/purge"), 204)
    ok(editor.api.get(f"/api/threads/{private}"), 404)

    editor.api.remove_member(project, "owner")
    assert [content(api, project, document).status_code, api.get(review.url).status_code] == [404, 404]
    assert content(editor.api, project, document, original=True).content == WIDE


def test_a_project_can_be_handed_back(api, project, editor, sweep):
    first = api.upload(project, "a.txt", "a")
    api.set_role(project, "erin", "owner")
    second = api.upload(project, "b.txt", "b")
    editor.api.set_role(project, "owner", "owner")
    sweep()
    assert [content(api, project, each).text for each in (first, second)] == ["a", "b"]


def test_it_is_refused_if_the_documents_do_not_fit(api, project, editor, configure):
    configure(uploads={"max_user_size": 2 * 1024 * 1024})
    api.upload(project, "a.bin", b"\0" * 1_200_000)
    editor.api.upload(editor.api.new_project("Own"), "b.bin", b"\1" * 1_200_000)
    refusal = api.put(f"/api/projects/{project}/members/erin", json={"role": "owner"})
    assert "erin" in ok(refusal, 413)["detail"]
    assert ok(api.get(f"/api/projects/{project}"))["role"] == "owner"
    assert "“owner”" in ok(editor.api.send_file(project, "c.bin", b"\2" * 1_200_000), 413)["detail"]


def test_an_upload_that_a_handover_overtakes_is_refused_and_leaves_nothing(api, owner, project, editor):
    new_document = shelf.new_document

    def overtaken(*arguments):
        members.hand_over(owner, project, editor.user)
        return new_document(*arguments)

    with mock.patch.object(shelf, "new_document", overtaken):
        ok(editor.api.send_file(project, "a.txt", "a"), 409)
    assert (keys(), api.shelf(project)) == (set(), [])


def test_a_document_restored_into_someone_elses_project_becomes_theirs(api, owner, project, editor, sweep):
    document = in_trash(editor.api, editor.api.new_project("Own"))
    ok(restore(editor.api, document, project))
    api.remove_member(project, "erin")
    assert (row(document).owner, content(editor.api, project, document).status_code) == (owner, 404)
    delete_user(editor.user)
    sweep()
    assert content(api, project, document).text == "The launch is in May."


def test_deleting_its_owner_hands_a_project_to_an_editor(api, owner, project, viewer, editor, sweep):
    document, trashed = with_text(api, project), in_trash(api, project, "old.txt", "old")
    kept = keys()
    api.upload(api.new_project("Private"), "own.txt", "own")
    api.add_file(api.new_thread(project), "chat.txt", "chat")
    Fact.objects.create(owner=owner, project_id=project, content="Ships in May.")
    folder = f"users/{owner.pk}"

    delete_user(owner)

    assert (Project.objects.get().owner, keys()) == (editor.user, kept)
    assert content(viewer.api, project, document, original=True).content == WIDE
    assert viewer.api.shelf(project)[0]["author"] == ""
    [fact] = ok(viewer.api.get(f"/api/projects/{project}/memory"))["facts"]
    assert (fact["content"], fact["author"]) == ("Ships in May.", "")
    put(f"{folder}/projects/{project}/documents/ab/stray/original/stray.txt")
    sweep()
    assert keys() == kept
    ok(restore(editor.api, trashed))


def test_deleting_a_member_keeps_what_they_added(api, project, editor):
    document = editor.api.upload(project)
    ok(editor.api.patch(f"/api/projects/{project}", json={"instructions": "Be brief."}))
    Fact.objects.create(owner=editor.user, project_id=project, content="Ships in May.")
    delete_user(editor.user)

    found = Project.objects.get()
    assert (found.is_shared, found.instructions, list(map(str, found.facts()))) == (
        False,
        "Be brief.",
        ["Ships in May."],
    )
    assert content(api, project, document).text == "The launch is in May."
