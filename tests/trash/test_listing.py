from tests.client import ok
from tests.documents.stored import backdate, ids, in_trash, purge, restore


def test_the_trash_lists_the_latest_first_with_its_origin(api, project):
    described = ok(api.send_file(project, "a.txt", "one"), 201)["document"]
    api.trash(project, described["id"])
    backdate(described["id"], 2)
    latest = in_trash(api, project, data="two")
    ok(api.patch(f"/api/projects/{project}", json={"name": "Renamed"}))

    page = ok(api.get("/api/trash/documents", params={"limit": 1, "offset": 1}))

    (entry,) = page.pop("documents")
    assert page == {"total": 2, "limit": 1, "offset": 1}
    assert entry.pop("trash_origin") == {"project_id": project, "project_name": "Roadmap"}
    assert entry.pop("trashed_at").endswith("Z")
    assert entry | {"summary": None, "content_missing": False} == described
    assert (ids(api.trashed()), api.shelf(project)) == ([latest, described["id"]], [])


def test_only_your_own_trashed_documents_can_be_restored_or_purged(api, outsider_api, project):
    trashed, active = in_trash(api, project), api.upload(project, content="active")
    theirs = outsider_api.new_project()

    for client, document, target in [(outsider_api, trashed, theirs), (api, active, project), (api, "0" * 32, project)]:
        for response in (restore(client, document, target), purge(client, document)):
            assert ok(response, 404) == {"detail": "Trash document not found"}
    assert (outsider_api.trashed(), ok(outsider_api.post("/api/trash/purge"))) == ([], {"purged": 0})
    ok(api.delete(f"/api/projects/{project}/documents/{trashed}"), 404)
    assert (ids(api.trashed()), ids(api.shelf(project))) == ([trashed], [active])
