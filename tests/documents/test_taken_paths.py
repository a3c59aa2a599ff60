"""Every way onto a shelf takes the same answers about a taken path."""

import random
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from conversations.models import ThreadFile
from documents import move as moving
from documents import shelf
from tests.background import run_tasks
from tests.client import ok, path_of
from tests.documents.stored import content, ids
from tests.transfer.archives import zipped

PATH = "plan.md"


def held(api, project):
    documents = api.shelf(project)
    texts = {path_of(document): content(api, project, document["id"]).text for document in documents}
    assert len(texts) == len(documents)
    return texts


# Each way prepares a document with the text "new", and returns the request that brings it to PATH.
def upload(api, project):
    return lambda client, **fields: client.send_file(project, PATH, "new", **fields)


def posting(route, **body):
    return lambda client, **fields: client.post(route, json=body | fields)


def save(api, project):
    api.add_file(thread := api.new_thread(), PATH, "new")
    return posting(f"/api/projects/{project}/documents/from-thread", thread_id=thread, kind="upload", name=PATH)


def trashed(api, project):
    api.trash(project, document := api.put_at(project, PATH, "new"))
    return document


def restore_one(api, project):
    return posting(f"/api/trash/documents/{trashed(api, project)}/restore")


def restore_many(api, project):
    return posting("/api/trash/restore", ids=[trashed(api, project)])


def rename(api, project):
    document = api.put_at(project, "draft.md", "new")
    return lambda client, **fields: client.change(project, document, name=PATH, **fields)


def move_folder(api, project):
    api.put_at(project, f"drafts/{PATH}", "new")
    return posting(f"/api/projects/{project}/folders/move", folder="drafts", to="")


@pytest.mark.parametrize("way", [upload, save, restore_one, restore_many, rename, move_folder])
def test_every_way_takes_the_same_answers(api, api_for, owner, way):
    writer = api_for(owner, ["projects:write", "threads:read"])
    for fields in ({"replace": True}, {"if_taken": "rename"}, {"if_taken": "skip"}, {"if_taken": "add"}, {}):
        project = api.new_project()
        send, old = way(api, project), api.put_at(project, PATH, "old")
        before = held(api, project)
        assert send(writer, replace=True).status_code == 403
        assert send(api, replace=True, if_taken="skip").status_code == 422

        response = send(api, **fields)

        if "replace" in fields:
            assert (ok(response, 200, 201)["replaced"], held(api, project)) == ([old], {PATH: "new"})
        elif fields.get("if_taken") == "add" or (not fields and way is upload):
            assert (response.is_success, api.paths(project)) == (True, [PATH, PATH])
        elif fields.get("if_taken") == "skip" and way in {restore_many, move_folder}:
            assert (ok(response)["skipped"], held(api, project)) == ([PATH], before)
        elif fields.get("if_taken") == "skip" or (not fields and way in {rename, move_folder}):
            assert (response.status_code, held(api, project)) == (409, before)
        else:
            assert "plan_1.md" in str(ok(response, 200, 201))
            assert held(api, project) == {PATH: "old", "plan_1.md": "new"}
        assert (old in ids(api.trashed())) == ("replace" in fields)


@pytest.mark.parametrize(("fields", "second"), [({}, "site/a.md"), ({"if_taken": "rename"}, "site/a_1.md")])
def test_a_zip_keeps_both_as_an_upload_does(api, project, fields, second):
    api.put_at(project, "site/a.md", "old")
    file = ("site.zip", zipped({"site/a.md": "new"}))
    api.post(f"/api/projects/{project}/documents/unpack", files={"file": file}, data=fields)
    assert api.paths(project) == ["site/a.md", second]


def test_a_numbered_document_is_found_by_its_new_name(api, project):
    send = restore_one(api, project)
    api.put_at(project, PATH, "old")
    ok(send(api))
    assert [hit["name"] for hit in api.search(project, "1")["results"]] == ["plan_1.md"]


def test_finding_a_free_number_takes_few_queries(owner, project):
    add = partial(shelf.add_document, owner, project, name=PATH)
    names = [add(chunks=[b"%d" % number]).document.name for number in range(70)]
    with CaptureQueriesContext(connection) as queries:
        add(chunks=[b"last"])
    assert names == [PATH, *(f"plan_{number}.md" for number in range(1, 70))]
    assert len(queries) < 40


@pytest.fixture
def sharing(api, project):
    return [api.put_at(project, f"docs/{PATH}", text) for text in ("first", "second")]


def test_of_two_at_one_path_only_the_newer_is_replaced(api, project, sharing):
    answer = ok(api.send_file(project, PATH, "third", folder="docs", replace=True), 201)
    assert answer["replaced"] == ids(api.trashed()) == [sharing[1]]
    assert held(api, project) == {"docs/plan.md": "third", "docs/plan_1.md": "first"}


def test_two_at_one_path_do_not_hold_up_the_move_of_their_folder(api, project, sharing):
    moved = ok(api.post(f"/api/projects/{project}/folders/move", json={"folder": "docs", "to": "old"}))
    assert moved == {"moved": 2}
    assert api.paths(project) == ["old/plan.md"] * 2


def test_documents_that_are_restored_together_never_replace_each_other(api, project):
    versions = [api.put_at(project, PATH, text, replace=True) for text in ("first", "second", "third")]
    outcome = ok(api.post("/api/trash/restore", json={"ids": versions[:2], "replace": True}))
    assert (outcome["replaced"], outcome["renamed"]) == ([versions[2]], ["plan_1.md"])
    assert held(api, project) == {PATH: "second", "plan_1.md": "first"}


def test_a_folder_merges_into_another_unless_that_is_refused(api, project):
    for path in ("a/x.md", "b/deep/y.md"):
        api.put_at(project, path)
    move = posting(f"/api/projects/{project}/folders/move", folder="a")
    assert "folder “b”" in ok(move(api, to="b", merge=False), 409)["detail"]
    assert ok(move(api, to="a/b", merge=False)) == {"moved": 1}


def test_a_folder_moves_up_or_down_through_the_paths_that_it_leaves(api, project, monkeypatch):
    monkeypatch.setattr(moving, "DOCUMENTS_PER_BATCH", 2)
    chance, tree = random.Random(4), ["a/x", "a/a/x", "a/a/a/x", "a/b/x", "a/a/b/x"]
    texts = {api.put_at(project, path): path for path in tree}
    top = "a"
    for _round in range(8):
        to = "/".join(chance.choices("ab", k=chance.randint(1, 3)))
        ok(api.post(f"/api/projects/{project}/folders/move", json={"folder": top, "to": to}))
        assert {row["id"]: path_of(row) for row in api.shelf(project)} == {
            pk: to + path[1:] for pk, path in texts.items()
        }
        top = to


def test_the_dialogs_ask_and_change_nothing_until_they_are_answered(api, pages, project, thread):
    shelf_url = f"/workspace/projects/{project}/documents"
    api.add_file(thread, PATH, "saved")
    file = ThreadFile.objects.get()
    one, many = (api.put_at(project, PATH, text, replace=True) for text in ("one", "many"))
    api.put_at(project, PATH, "old", replace=True)
    dialogs = {
        f"{shelf_url}/{api.put_at(project, 'draft.md')}/rename": {"name": "plan"},
        f"{shelf_url}/move?ids={api.put_at(project, f'drafts/{PATH}')}": {"to": ""},
        reverse("save_file", args=[thread, file.pk]): {"project": project, "name": PATH},
        f"/workspace/trash/{one}/restore": {"project": project},
        f"/workspace/trash/restore?ids={many}": {"project": ""},
    }
    for number, (url, form) in enumerate(dialogs.items(), 1):
        before = api.shelf(project)
        assert "This name is taken" in pages.post(url, form).text
        assert api.shelf(project) == before
        pages.post(url, form | {"if_taken": "rename"})
        assert f"plan_{number}.md" in held(api, project)
    assert (held(api, project)[PATH], api.trashed()) == ("old", [])


def test_a_replaced_version_swaps_back_to_where_the_newer_one_lies_now(api, pages, project):
    first, second = (api.put_at(project, PATH, text, replace=True) for text in ("first", "second"))
    ok(api.change(project, second, folder="final"))

    for back, out, text in ((first, second, "first"), (second, first, "second")):
        assert "Swap back" in pages.get(f"/workspace/trash/{back}/restore").text
        pages.post(f"/workspace/trash/{back}/restore", {"swap": "on"})
        run_tasks()
        assert (held(api, project), ids(api.trashed())) == ({"final/plan.md": text}, [out])
    api.trash(project, second)
    assert "Swap back" not in pages.get(f"/workspace/trash/{first}/restore").text
    assert pages.post(f"/workspace/trash/{first}/restore", {"swap": "on"}).status_code == 404
