from documents.models import Document
from reviews.models import Cell
from tests.client import ok
from tests.migrating import migrate
from tests.reviews.reviewing import started


def test_what_was_stored_before_sharing_is_its_owners_work(api, owner, model, outsider):
    project = api.new_project(instructions="Be brief.")
    document = api.upload(project)
    ok(started(api, project, start=False).change_cell(document, "Law", value="Texas"))
    Document.objects.update(synced_from="/data")
    try:
        migrate(("projects", "0005_versions_and_trash"))
        migrate(("documents", "0011_scans_in_shelf_statistics"))
        migrate(("reviews", "0001_initial"))
    finally:
        migrate()

    url = f"/api/projects/{project}"
    api.set_role(project, "outsider", "viewer")
    assert [api.shelf(project)[0]["author"], ok(api.get(f"{url}/instructions/versions"))["versions"][0]["author"]] == [
        "owner",
        "owner",
    ]
    assert Cell.objects.get().corrected_by == owner
    assert ok(api.get(f"{url}/sync"))["documents"][0]["synced_from"] == "/data"
