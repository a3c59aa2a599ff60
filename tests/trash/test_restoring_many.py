from django.utils import timezone

from projects.models import Project
from tests import samples
from tests.background import run_tasks
from tests.client import ok
from tests.documents.stored import archive, ids, in_trash, lose
from trash import restore

PATHS = ["a.md", "docs/b.md", "docs/api/c.md"]


def restore_many(api, **body):
    return api.post("/api/trash/restore", json=body)


def deleted_project(api):
    project = api.new_project("Lost")
    api.put_at(project, "a.md", "An earlier version")
    for path in PATHS:
        api.put_at(project, path, replace="true")
    ok(api.delete(f"/api/projects/{project}"), 204)
    return project


def test_all_of_a_deleted_project_comes_back_without_its_replaced_versions(api, project, monkeypatch):
    monkeypatch.setattr(restore, "DOCUMENTS_PER_BATCH", 2)
    lost, other = deleted_project(api), in_trash(api, project)

    assert restore_many(api, from_project_id=lost).status_code == 404
    outcome = ok(restore_many(api, from_project_id=lost, project_id=project))
    assert outcome == {"restored": 3, "merged": 0, "content_missing": []}
    assert api.paths(project) == sorted(PATHS)
    assert [entry["name"] for entry in api.trashed() if entry["id"] != other] == ["a.md"]
    assert len(api.search(project, "docs")["results"]) == 2


def test_each_goes_to_its_own_project_twins_merge_and_damaged_ones_stay(api, project):
    other = api.new_project("Other")
    twins = [in_trash(api, project, name, "same") for name in ("a.txt", "b.txt")]
    damaged, unread = in_trash(api, project, "lost.txt", "lost"), in_trash(api, other, "w.txt", "Wide".encode("utf-16"))
    lose(damaged)
    run_tasks()

    outcome = ok(restore_many(api, ids=[*twins, damaged, unread]))
    assert outcome == {"restored": 2, "merged": 1, "content_missing": ["lost.txt"]}
    assert (len(api.shelf(project)), ids(api.shelf(other)), ids(api.trashed())) == (1, [unread], [damaged])
    run_tasks()
    assert api.shelf(other)[0]["text_status"] == "ready"


def test_one_foreign_id_or_archived_target_restores_nothing(api, outsider_api, project):
    old, theirs = api.new_project("Old"), outsider_api.new_project()
    mine, stuck, foreign = in_trash(api, project), in_trash(api, old), in_trash(outsider_api, theirs)
    archive(api, old)

    for body in ({"ids": [mine, foreign]}, {"ids": [mine, stuck]}, {"ids": [mine], "project_id": theirs}):
        assert restore_many(api, **body).status_code == 404
    assert restore_many(api, from_project_id=theirs, project_id=project).status_code == 404
    assert restore_many(api).status_code == 422
    assert (len(api.trashed()), len(outsider_api.trashed())) == (2, 1)


def test_the_trash_is_filtered_by_project_and_name(api, pages, project):
    lost = deleted_project(api)
    in_trash(api, project, "elsewhere.md")

    assert ok(api.get("/api/trash/documents", params={"project_id": lost, "name": "DOCS"}))["total"] == 2
    page = pages.get("/workspace/trash", {"origin": lost, "name": "api"}).text
    assert "docs/api/c.md" in page
    assert "docs/b.md" not in page
    assert "Lost (4)" in page
    assert "All 6 items in the trash will be deleted" in page


def test_the_page_restores_a_deleted_project_into_a_new_one(api, pages, outsider_api):
    url = "/workspace/trash/restore?all=on&newest={}&origin=" + deleted_project(api)
    url = url.format(timezone.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ"))
    dialog = pages.get(url).text
    assert "A new project, “Lost”" in dialog
    assert "1 earlier version" in dialog

    pages.post(url, {"project": "new", "new_name": "Lost"})
    assert api.paths(Project.objects.get(name="Lost").pk) == sorted(PATHS)
    assert len(api.trashed()) == 1


def test_a_trashed_document_can_be_looked_at_and_stays_as_it_is(api, pages, project):
    text, unread = in_trash(api, project), in_trash(api, project, "a.pdf", pdf := samples.pdf(["Rent"]))
    before = api.trashed()

    assert "The launch is in May." in pages.get(f"/workspace/trash/{text}").text
    assert f"/workspace/trash/{unread}/content#page=1" in pages.get(f"/workspace/trash/{unread}").text
    assert pages.get(f"/workspace/trash/{unread}/content").content == pdf
    assert "once it is restored" in pages.get(f"/workspace/trash/{unread}", {"view": "text"}).text
    assert api.trashed() == before
