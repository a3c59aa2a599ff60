"""Who did what, and two editors who work on the same thing."""

import json
import re

import pytest
from django.core.management import CommandError, call_command

from documents.models import Document
from projects import activity
from projects.models import Activity
from tests.background import run_tasks
from tests.client import ok
from tests.reviews.reviewing import Reviewed, started


def entries(api, project):
    listed = ok(api.get(f"/api/projects/{project}/activity"))["activity"]
    return [(each["author"], each["kind"], each["subject"], each["count"]) for each in reversed(listed)]


def test_a_project_without_members_keeps_no_activity(api, project):
    api.trash(project, api.upload(project))
    assert entries(api, project) == []


def test_changes_are_listed_with_their_authors(api, project, editor, viewer):
    first, _second = (editor.api.put_at(project, path) for path in ("a.txt", "b.txt"))
    ok(api.change(project, first, name="c.txt"))
    editor.api.trash(project, first)
    ok(api.post(f"/api/trash/documents/{first}/restore"))
    ok(editor.api.patch(f"/api/projects/{project}", json={"instructions": "Be brief."}))
    viewer.api.remove_member(project, "vera")
    assert entries(api, project) == [
        ("owner", "role_given", "erin", 1),
        ("owner", "role_given", "vera", 1),
        ("erin", "document_added", "a.txt", 2),
        ("owner", "document_moved", "c.txt", 1),
        ("erin", "document_trashed", "c.txt", 1),
        ("owner", "document_restored", "c.txt", 1),
        ("erin", "instructions_changed", "", 1),
        ("vera", "member_left", "vera", 1),
    ]
    assert "added “a.txt” and 1 other document" in editor.pages.get(f"/workspace/projects/{project}/activity").text


def test_the_list_is_bounded(api, project, editor, monkeypatch):
    monkeypatch.setattr(activity, "ENTRIES_KEPT", 3)
    for number in range(5):
        ok(api.patch(f"/api/projects/{project}", json={"name": str(number)}))
    assert [each.detail for each in Activity.objects.all()] == ["3 → 4", "2 → 3", "1 → 2"]


def test_a_purge_erases_the_name_and_the_values_here_too(api, project, editor, model):
    document = api.upload(project, "Merger.txt")
    ok(started(api, project, start=False).change_cell(document, "Law", value="Texas"))
    api.trash(project, document)
    url = f"/api/projects/{project}/activity"
    assert "Merger.txt · Law: – → Texas" in api.get(url).text
    ok(api.post(f"/api/trash/documents/{document}/purge"), 204)
    assert "Merger" not in api.get(url).text
    assert "Texas" not in api.get(url).text


def test_documents_versions_and_corrections_name_their_author(api, pages, project, editor, model):
    document, url = editor.api.upload(project), f"/api/projects/{project}"
    ok(editor.api.patch(url, json={"instructions": "Be brief."}))
    review = started(api, project, start=False)
    ok(Reviewed(editor.api, project, review.id).change_cell(document, "Law", value="Texas"))
    api.remove_member(project, "erin")

    assert api.shelf(project)[0]["author"] == "erin"
    assert ok(api.get(f"{url}/instructions/versions"))["versions"][0]["author"] == "erin"
    assert review.cell()["corrected_by"] == "erin"
    cell = f"reviews/{review.id}/cells/{document}/{review.column_id('Law')}"
    for page in (f"projects/{project}/documents", f"projects/{project}/instructions/versions", cell):
        assert re.search(r"\berin\b", pages.get(f"/workspace/{page}").text), page


def test_instructions_that_another_editor_changed_are_not_overwritten(api, project, editor):
    url = f"/api/projects/{project}"
    ok(editor.api.patch(url, json={"instructions": "Erin's", "expected_instructions": ""}))
    ok(api.patch(url, json={"instructions": "Mine", "expected_instructions": ""}), 409)
    assert ok(api.get(url))["instructions"] == "Erin's"


def test_a_correction_that_another_editor_made_is_not_overwritten(api, pages, project, editor, model):
    document, review = api.upload(project), started(api, project, start=False)
    url = f"/workspace/reviews/{review.id}/cells/{document}/{review.column_id('Law')}"
    seen = {"action": "correct", "seen": json.dumps([None])}
    assert editor.pages.post(url, seen | {"value": "Texas"}).status_code == 204
    assert editor.pages.post(url, seen | {"value": "Texas"}).status_code == 204
    for change in ({"value": "Ohio"}, {"action": "check"}):
        refusal = pages.post(url, seen | change)
        assert (refusal.status_code, "Texas" in refusal.text) == (409, True)
    ok(review.change_cell(document, "Law", value="Ohio", expected_value=None), 409)
    assert ok(review.change_cell(document, "Law", value="Ohio", expected_value="Texas"))["corrected_by"] == "owner"


def test_names_and_questions_that_another_editor_changed_are_not_overwritten(api, pages, project, editor, model):
    document, review = api.upload(project), started(api, project, start=False)
    column = {"column_name": "Law", "type": "text", "choices": "", "seen_state": "1 Law"}
    for url, field, seen in [
        (f"projects/{project}/documents/{document}/rename", "name", {"seen_name": "notes.txt"}),
        (f"reviews/{review.id}/rename", "name", {"seen_name": "Contracts"}),
        (f"reviews/{review.id}/columns/{review.column_id('Law')}", "question", column),
    ]:
        assert editor.pages.post(f"/workspace/{url}", seen | {field: "Erin's"}).status_code < 300, url
        assert pages.post(f"/workspace/{url}", seen | {field: "Mine"}).status_code == 409, url
    assert "Mine" not in str([api.shelf(project), review.get()])


def test_an_editors_move_reaches_the_search_index(api, project, editor):
    api.put_at(project, "drafts/a.txt", "Nothing to see.")
    ok(editor.api.post(f"/api/projects/{project}/folders/move", json={"folder": "drafts", "to": "signed"}))
    run_tasks()
    assert [len(api.search(project, word)["results"]) for word in ("signed", "drafts")] == [1, 0]


def test_commands_act_as_the_user_that_they_name(project, editor, viewer, tmp_path):
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(CommandError, match="vera is a viewer"):
        call_command("shelf_add", "vera", project, tmp_path / "a.txt")
    call_command("shelf_add", "erin", project, tmp_path / "a.txt")
    assert Document.objects.get().author == editor.user


def test_two_members_syncs_of_one_directory_name_leave_each_other_alone(api, project, editor, tmp_path):
    for username in ("owner", "erin"):
        (directory := tmp_path / username).mkdir()
        (directory / f"{username}.txt").write_text(username)
        call_command("shelf_sync", username, project, directory, "--source", "/data", "--prune")
    assert api.paths(project) == ["erin.txt", "owner.txt"]


def test_it_keeps_what_a_change_would_otherwise_lose(api, project, editor, model):
    first, second = api.put_at(project, "2024/lease.txt"), api.put_at(project, "2024/order.txt")
    review, long_answer = started(api, project, start=False), "word " * 500 + "end"
    ok(review.change_cell(first, "Law", value=long_answer))
    table = api.upload(project, "sales.csv", "Item,Amount\nTea,2\n")
    correcting = f"/api/projects/{project}/documents/{table}/read-tables"
    ok(api.post(correcting, json={"corrections": {"sales": {"columns": {"Amount": {"type": "text"}}}}}))
    Activity.objects.all().delete()

    for document, name in [(first, "a.txt"), (second, "b.txt")]:
        ok(editor.api.change(project, document, name=name))
    ok(editor.api.post(f"/api/projects/{project}/folders/move", json={"folder": "2024", "to": "old"}))
    ok(Reviewed(editor.api, project, review.id).change_cell(first, "Law", undo_correction=True))
    ok(editor.api.post(correcting, json={"reset": True}))
    details = " ".join(Activity.objects.values_list("detail", flat=True))
    for earlier in ("2024/lease.txt →", "2024/order.txt →", "2024/ → old/", long_answer, '"Amount": {"type": "text"'):
        assert earlier in details
