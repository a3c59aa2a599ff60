import pytest

from projects.facts import MAX_FACTS
from projects.models import Fact
from tests.client import ok
from tests.conversations.memory.teaching import fact_url, pool_url, remembered
from tests.conversations.talking import block


@pytest.fixture(params=["project", "personal"])
def pool(request, project):
    return project if request.param == "project" else None


def add(api, pool, content):
    return api.post(pool_url(pool), json={"content": content})


def test_a_fact_is_added_once_and_reaches_the_model_as_typed(api, pages, model, project, pool):
    for typed in ("R&D spends  <5% of\nsales.", "r&d spends <5% of sales."):
        ok(add(api, pool, typed), 201)
    assert remembered(api, pool) == ["R&D spends <5% of sales."]
    api.ask(api.new_thread(project))
    assert "- R&D spends <5% of sales." in block(model, "project" if pool else "memory")
    assert "&amp;amp;" not in pages.get(f"/workspace/projects/{project}/context").text


@pytest.mark.parametrize("content", ["", " ", "x" * 301, 5])
def test_an_unusable_fact_is_refused(api, project, content):
    ok(add(api, project, content), 422)


def test_a_full_memory_drops_nothing_for_a_fact_by_hand(api, project):
    for number in range(MAX_FACTS):
        ok(add(api, project, f"Fact {number}"), 201)
    before = remembered(api, project)
    assert "full" in ok(add(api, project, "One more"), 409)["detail"]
    assert remembered(api, project) == before
    ok(api.patch(fact_url(api, project, "Fact 0"), json={"content": "Reworded"}))
    assert remembered(api, project) == [*before[1:], "Reworded"]


@pytest.mark.parametrize("new", ["Ships in June.", "SHIPS IN MAY."])
def test_a_fact_is_reworded_and_stays_confined_to_its_server(api, pool, new):
    ok(add(api, pool, "Ships in May."), 201)
    Fact.objects.update(server="local")
    ok(api.patch(url := fact_url(api, pool, "Ships in May."), json={"content": new}))
    assert (remembered(api, pool), Fact.objects.get(deleted_at=None).server) == ([new], "local")
    ok(api.patch(url, json={"content": "Too late"}), 404)


def test_an_editors_rewording_is_theirs_and_can_be_undone(api, pages, project, editor):
    [first] = ok(add(api, project, "Ships in May."), 201)["facts"]
    url = f"/workspace/projects/{project}/memory/{first['id']}"
    editor.pages.post(f"{url}/edit", {"content": "Ships in June."})
    assert [each["author"] for each in ok(api.get(pool_url(project)))["facts"]] == ["erin"]
    assert pages.post(f"{url}/edit", {"content": "Ships in July."}).status_code == 409
    pages.post(f"{url}/restore")
    assert remembered(api, project) == ["Ships in May.", "Ships in June."]
