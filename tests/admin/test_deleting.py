from functools import partial
from unittest import mock

import pytest
from django.apps import apps
from django.db.transaction import Atomic

from conversations.runs import live
from deerflow_site.accounts import deleting
from deerflow_site.accounts.deleting import delete_user
from deerflow_site.accounts.models import User
from documents import shelf
from documents.models import Document
from documents.storage import store
from projects.services import create_project
from tests.background import run_tasks
from tests.client import eventually, ok
from tests.documents.stored import archive, content, failing, ids, in_trash, keys, put, row, with_text
from tests.scripted_model import Gate, says
from tests.trash.races import held

both_ways = pytest.mark.parametrize("how", ["one", "bulk"])


def models_with_rows():
    ours = {"conversations", "documents", "projects"}
    return [model for model in apps.get_models() if model._meta.app_label in ours and model.objects.exists()]


@both_ways
def test_deleting_a_project_trashes_its_shelf(operator, api, project, how):
    document, thread = api.upload(project), api.new_thread(project)

    operator.remove("projects/project", project, how)

    ok(api.get(f"/api/projects/{project}"), 404)
    assert (ids(api.trashed()), api.thread(thread)["metadata"], operator.log()) == ([document], {}, [project])


def test_deleting_asks_first_and_says_what_follows(operator, api, owner, project):
    trashed = in_trash(api, project)

    for model, pk, warning in [
        ("projects/project", project, "trash with its documents"),
        ("trash/trasheddocument", trashed, "cannot be undone"),
        ("accounts/user", owner.pk, "with all their projects"),
    ]:
        assert warning in operator.get(f"/admin/{model}/{pk}/delete/").text
        assert warning in operator.post(f"/admin/{model}/", {"action": "delete_selected", "_selected_action": pk}).text
        assert pk in operator.listed(model)


@both_ways
def test_purging_and_deleting_a_thread_erase_their_files(operator, api, project, how):
    trashed, thread = in_trash(api, project), api.new_thread()
    api.add_file(thread, "a.txt", "attached")

    operator.remove("trash/trasheddocument", trashed, how)
    operator.remove("conversations/thread", thread, how)
    assert (api.trashed_threads(), operator.listed("conversations/thread")) == ([thread], set())
    operator.remove("trash/trashedthread", thread, how)

    assert (keys(), api.trashed(), operator.log()) == (set(), [], [trashed, thread, thread])


def test_one_failed_purge_does_not_bring_back_the_others(operator, api, project):
    erased, stuck = in_trash(api, project), in_trash(api, project, days=1)
    delete_tree = store().delete_tree

    def refuse_one(prefix):
        if stuck in prefix:
            raise OSError("injected")
        delete_tree(prefix)

    with mock.patch.object(store(), "delete_tree", refuse_one):
        assert "retry" in operator.act("trash/trasheddocument", "delete_selected", erased, stuck)

    assert (ids(api.trashed()), keys(), operator.log()) == ([stuck], {row(stuck).key}, [erased])


@both_ways
def test_deleting_a_user_leaves_no_row_and_no_byte(operator, api, owner, project, model, how):
    with_text(api, project)
    in_trash(api, project)
    api.add_file(thread := api.new_thread(project), "a.txt", "attached")
    api.ask(thread)
    run_tasks()
    archive(api, project)
    put(f"users/{owner.pk}/projects/{project}/documents/left/by/a/crash")

    operator.remove("accounts/user", owner.pk, how)

    assert (keys(), models_with_rows(), list(User.objects.all())) == (set(), [], [operator.user])
    assert operator.log() == [owner.pk]


def test_other_users_keep_everything(api, outsider_api, owner, project):
    api.upload(project)
    document = outsider_api.upload(theirs := outsider_api.new_project())

    delete_user(owner)

    assert content(outsider_api, theirs, document).text == "The launch is in May."


def test_a_file_error_leaves_the_account_deactivated_for_a_retry(operator, api, owner, project):
    document = api.upload(project)

    with failing(store(), "delete_tree"):
        assert "retry" in operator.remove("accounts/user", owner.pk)

    assert (keys(), operator.log()) == ({row(document).key}, [])
    ok(api.get("/api/projects"), 401)
    operator.remove("accounts/user", owner.pk)
    assert (keys(), models_with_rows()) == (set(), [])


def test_a_running_answer_is_stopped(api, owner, project, model, caplog):
    model.will(says("Thinking", gate := Gate()))
    run = api.start(api.new_thread(project))
    gate.wait_until_reached()

    delete_user(owner)

    eventually(lambda: run not in live.running)
    assert (models_with_rows(), User.objects.count(), caplog.text) == ([], 0, "")


@pytest.mark.parametrize("moment", ["place", "lock"])
def test_an_upload_that_is_overtaken_leaves_nothing(api, owner, project, moment):
    at = (store(), "place") if moment == "place" else (Atomic, "__enter__")

    with held(partial(api.send_file, project, "a.txt", "late"), at) as upload:
        delete_user(owner)

    # Before it is placed, even its staged copy is taken away.
    ok(upload.result(), 401 if moment == "place" else 404)
    assert (keys(), models_with_rows()) == (set(), [])


def test_what_a_request_under_way_adds_at_the_last_moment_goes_too(owner):
    with held(partial(delete_user, owner), (deleting, "empty_trash")) as deletion:
        shelf.add_document(owner, create_project(owner, name="Late").pk, name="a.txt", chunks=[b"late"])
        assert Document.objects.exists()

    deletion.result()
    assert (keys(), models_with_rows(), User.objects.count()) == (set(), [], 0)
