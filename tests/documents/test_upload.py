import hashlib

import pytest

from documents.models import Document
from tests.client import ok
from tests.documents.stored import WIDE, bytes_at, content, ids, keys, lose, resize, row, with_text


def test_an_upload_is_described_and_listed(api, project):
    added = ok(api.send_file(project, "plan.md", "# Plan"), 201)

    assert added["deduplicated"] is False
    assert api.shelf(project) == [added["document"]]
    assert {k: v for k, v in added["document"].items() if k not in {"id", "created_at", "updated_at"}} == {
        "name": "plan.md",
        "folder": "",
        "size_bytes": 6,
        "sha256": hashlib.sha256(b"# Plan").hexdigest(),
        "source_kind": "upload",
        "content_missing": False,
        "text_status": "ready",
        **dict.fromkeys(["source_thread_id", "source_name", "summary", "text_error", "text_encoding"]),
    }


def test_each_document_has_a_folder_of_its_own(api, owner, project):
    document, digest = with_text(api, project, "报告.txt"), hashlib.sha256(WIDE).hexdigest()

    folder = f"users/{owner.pk}/projects/{project}/documents/{digest[:2]}/{digest}/{document}"
    assert keys() == {f"{folder}/original/报告.txt", f"{folder}/derived/converted.md"}
    assert bytes_at(f"{folder}/original/报告.txt") == WIDE


def test_the_same_bytes_return_the_first_document(api, project):
    first = api.upload(project, "first.txt", "same")

    again = ok(api.send_file(project, "second.txt", "same"), 200)

    assert (again["deduplicated"], again["document"]["id"], again["document"]["name"]) == (True, first, "first.txt")
    assert keys() == {row(first).key}


def test_only_this_shelfs_active_documents_count_as_duplicates(api, project):
    trashed = api.upload(project)
    api.trash(project, trashed)
    others = [api.upload(project), api.upload(api.new_project()), api.upload(project, content="Same name.")]

    assert len(keys()) == 4
    assert ids(api.shelf(project)) == [others[2], others[0]]
    ok(content(api, project, trashed), 404)


def test_the_shelf_pages_newest_first(api, project):
    documents = [api.upload(project, content=str(number)) for number in range(4)]
    route = f"/api/projects/{project}/documents"

    page = ok(api.get(route, params={"limit": 2, "offset": 1}))

    assert (ids(page.pop("documents")), page) == (documents[2:0:-1], {"total": 4, "limit": 2, "offset": 1})
    Document.objects.update(updated_at=row(documents[0]).updated_at)
    assert ids(api.shelf(project)) == sorted(documents)
    for query in ({"limit": 0}, {"limit": 1001}, {"offset": -1}):
        ok(api.get(route, params=query), 422)


def test_anything_but_one_non_empty_file_is_refused(api, project):
    route = f"/api/projects/{project}/documents"

    assert ok(api.send_file(project, "a.txt", ""), 400) == {"detail": "The file is empty."}
    ok(api.post(route, files={"other": ("a.txt", b"a")}), 422)
    ok(api.post(route, files=[("file", ("a.txt", b"a")), ("file", ("b.txt", b"b"))]), 422)
    ok(api.post(route, json={"file": "a"}), 422)
    assert (api.shelf(project), keys()) == ([], set())


def test_a_document_is_found_only_by_its_owner_under_its_project(api, outsider_api, project):
    document = api.upload(project)

    for client, claimed in [(outsider_api, project), (api, api.new_project())]:
        route = f"/api/projects/{claimed}/documents/{document}"
        for response in (client.get(f"{route}/content"), client.get(f"{route}/text"), client.delete(route)):
            assert ok(response, 404) == {"detail": "Project document not found"}
    ok(outsider_api.send_file(project, "a.txt", "a"), 404)
    ok(outsider_api.get(f"/api/projects/{project}/documents"), 404)
    assert (ids(api.shelf(project)), keys()) == ([document], {row(document).key})


@pytest.mark.parametrize("damage", [lose, resize])
def test_a_damaged_document_is_marked_and_can_still_be_trashed(api, project, damage):
    damaged, _sound = api.upload(project, content="one"), api.upload(project, content="two")
    damage(damaged)

    assert [document["content_missing"] for document in api.shelf(project)] == [False, True]
    api.trash(project, damaged)
    assert ids(api.trashed()) == [damaged]
