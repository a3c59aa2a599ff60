import unicodedata
from functools import partial

import pytest

from documents import taken_paths
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.talking import at_once
from tests.documents.stored import content, failing, ids, keys


def send(api, project, text, name="plan.md", **fields):
    return api.send_file(project, "upload", text, name=name, folder="docs", **fields)


@pytest.fixture
def old(api, project):
    return api.put_at(project, "docs/plan.md", "Launch in May.")


def test_the_new_file_takes_the_path_and_the_old_one_goes_to_the_trash(api, project, old):
    elsewhere = api.put_at(project, "plan.md")
    added = ok(send(api, project, "Launch in June.", replace="true"), 201)

    assert added["replaced"] == ids(api.trashed()) == [old]
    assert ids(api.shelf(project)) == [added["document"]["id"], elsewhere]
    assert [hit["text"] for hit in api.search(project, "launch")["results"]] == ["Launch in June."]


def test_the_same_content_again_changes_nothing(api, project, old):
    for fields in ({"replace": "true"}, {"if_taken": "skip"}, {"if_taken": "rename"}):
        assert ok(send(api, project, "Launch in May.", **fields))["document"]["id"] == old
    assert api.trashed() == []


@pytest.mark.parametrize("elsewhere", ["docs/plan_1.md", "copy.txt"])
def test_content_that_is_on_the_shelf_elsewhere_moves_to_the_path_that_it_replaces(api, project, old, elsewhere):
    twin = api.put_at(project, elsewhere, "Launch in June.")
    assert send(api, project, "Launch in June.", if_taken="skip").status_code == 409

    answer = ok(send(api, project, "Launch in June.", replace="true"))
    assert (answer["document"]["id"], answer["deduplicated"], answer["replaced"]) == (twin, True, [old])
    assert (answer["moved_from"], api.paths(project)) == (elsewhere, ["docs/plan.md"])
    run_tasks()
    assert [hit["text"] for hit in api.search(project, "docs plan")["results"]] == ["Launch in June."]


def test_content_that_is_on_the_shelf_elsewhere_stays_there_if_it_replaces_nothing(api, project):
    api.put_at(project, "copy.md", "Launch in June.")
    assert "moved_from" not in ok(send(api, project, "Launch in June.", replace="true"))
    assert api.paths(project) == ["copy.md"]


def test_keeping_both_numbers_the_new_one_and_skipping_stores_nothing(api, project, old):
    stored = keys()
    assert "docs/plan.md" in ok(send(api, project, "Second", if_taken="skip"), 409)["detail"]
    assert keys() == stored
    for text in ("Second", "Third"):
        ok(send(api, project, text, if_taken="rename"), 201)
    assert api.paths(project) == ["docs/plan.md", "docs/plan_1.md", "docs/plan_2.md"]
    assert send(api, project, "Fourth", if_taken="skip", replace="true").status_code == 422


def test_a_name_from_a_mac_replaces_the_same_name_from_elsewhere(api, project):
    first = api.put_at(project, "docs/Café.md")
    assert ok(send(api, project, "New", unicodedata.normalize("NFD", "Café.md"), replace="true"), 201)["replaced"] == [
        first
    ]


def test_a_replacement_that_fails_leaves_the_old_one_in_place(api, project, old):
    stored = keys()
    assert send(api, project, "", replace="true").status_code == 400
    with failing(taken_paths, "forward", RuntimeError("injected")):
        assert send(api, project, "New", replace="true").status_code == 500
    assert (ids(api.shelf(project)), api.trashed(), keys()) == ([old], [], stored)
    assert content(api, project, old).text == "Launch in May."


def test_of_replacements_at_once_exactly_one_stays(api, project, old):
    answers = at_once(*(partial(send, api, project, f"Version {n}", replace="true") for n in range(5)))
    assert [answer.status_code for answer in answers] == [201] * 5
    assert (api.paths(project), len(api.trashed())) == (["docs/plan.md"], 5)


def test_replacing_needs_the_scope_that_trashes(api_for, owner, api, project, old):
    writer, other = api_for(owner, ["projects:write"]), api.put_at(project, "docs/other.md")
    assert send(writer, project, "New", replace="true").status_code == 403
    assert writer.change(project, other, name="plan.md", replace=True).status_code == 403
    assert api.trashed() == []
