from datetime import UTC, datetime, timedelta

from bs4 import BeautifulSoup
from django.utils import timezone

from documents.models import Document
from projects.models import Project


def test_the_page_names_the_origin_and_the_days_left_and_a_tab_shows_only_its_own(pages, api, project):
    other = api.new_project("Other")
    api.trash(project, api.upload(project, "ours.txt"))
    api.trash(other, api.upload(other, "theirs.txt"))
    Document.objects.filter(name="ours.txt").update(trashed_at=timezone.now() - timedelta(days=29, hours=1))
    whole, tab = (pages.get(path).text for path in ("/workspace/trash", f"/workspace/projects/{project}/trash"))
    assert all(text in whole for text in ("ours.txt", "1 day left", "theirs.txt", "30 days left"))
    assert "ours.txt" in tab
    assert "theirs.txt" not in tab


def test_a_deleted_projects_document_is_restored_to_a_picked_one(pages, api, project):
    document, target, archived = api.upload(project), api.new_project("Target"), api.new_project("Closed")
    api.upload(target, "twin.txt")
    pages.post(f"/workspace/projects/{archived}/archive")
    pages.post(f"/workspace/projects/{project}/delete")
    picker = pages.get(f"/workspace/trash/{document}/restore")
    assert "“Roadmap”, has been deleted" in picker.text
    assert [choice.pk for choice in picker.context["projects"]] == [target]
    pages.post(f"/workspace/trash/{document}/restore", {"project": target})
    assert "Merged with the identical “twin.txt”" in pages.get("/workspace/trash").text


def test_emptying_the_trash_erases_only_what_its_dialog_counted(pages, api, project):
    api.trash(project, api.upload(project))
    newest = pages.get("/workspace/trash").context["newest"].isoformat()
    api.trash(project, later := api.upload(project, "later.txt", "Trashed in another tab."))
    assert pages.get("/workspace/trash/empty").status_code == 405
    assert pages.post("/workspace/trash/empty").status_code == 400
    pages.post("/workspace/trash/empty", {"newest": newest})
    assert "1 item was deleted permanently." in pages.get("/workspace/trash").text
    assert [document.pk for document in Document.objects.all()] == [later]


def test_emptying_the_trash_counts_a_project_as_its_dialog_did(api, pages, project):
    api.upload(project)
    api.delete(f"/api/projects/{project}")
    page = pages.get("/workspace/trash")
    assert "All 2 items" in page.text
    assert "Restoring it brings back its documents" in page.text
    pages.post("/workspace/trash/empty", {"newest": page.context["newest"].isoformat()})
    assert "2 items were deleted permanently." in pages.get("/workspace/trash").text


def test_the_picker_tells_apart_projects_with_one_name(api, pages, project):
    api.trash(project, document := api.upload(project))
    for day, each in enumerate([project, api.new_project("Roadmap"), api.new_project("Other")], 1):
        Project.objects.filter(pk=each).update(created_at=datetime(2025, 5, day, 9, 30, tzinfo=UTC))
    pages.cookies["time_zone"] = "UTC"
    picker = BeautifulSoup(pages.get(f"/workspace/trash/{document}/restore").text, "html.parser")
    assert [label.get_text(" ", strip=True) for label in picker.select(".choices label")] == [
        "Roadmap Created May 1, 2025, 09:30:00",
        "Roadmap Created May 2, 2025, 09:30:00",
        "Other",
    ]
