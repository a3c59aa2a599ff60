from django.db import OperationalError

from projects.models import Project
from tests.client import ok
from tests.documents.stored import failing, ids, in_trash, keys, row, with_text


def test_its_shelf_goes_to_the_trash_and_its_threads_stay(api, project):
    earlier, document = in_trash(api, project, days=5), with_text(api, project)
    thread, other = api.new_thread(project), api.new_project("Other")
    untouched = api.upload(other)
    files, trashed_at, updated_at = keys(), row(earlier).trashed_at, api.thread(thread)["updated_at"]

    ok(api.delete(f"/api/projects/{project}"), 204)

    ok(api.get(f"/api/projects/{project}"), 404)
    assert ids(api.trashed()) == [document, earlier]
    assert api.trashed()[0]["trash_origin"] == {"project_id": project, "project_name": "Roadmap"}
    assert (keys(), row(earlier).trashed_at, ids(api.shelf(other))) == (files, trashed_at, [untouched])
    assert (api.thread(thread)["metadata"], api.thread(thread)["updated_at"]) == ({}, updated_at)


def test_it_happens_whole_or_not_at_all(api, project):
    document = api.upload(project)

    with failing(Project, "save", OperationalError("injected")):
        ok(api.delete(f"/api/projects/{project}"), 503)

    assert (ids(api.shelf(project)), api.trashed()) == ([document], [])
