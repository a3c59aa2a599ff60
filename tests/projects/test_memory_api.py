import re

import pytest

from projects.models import Fact
from tests.client import ok
from tests.conversations.talking import at_once, edit


@pytest.fixture
def url(project):
    return f"/api/projects/{project}/memory"


@pytest.fixture
def fact(owner, project):
    return Fact.objects.create(owner=owner, project_id=project, content="Uses R&D money").public_id.replace(":", "%3A")


def promote(api, url, fact, expected):
    return api.post(f"{url}/{fact}/promote", json={"expected_instructions": expected})


def test_both_pools_start_enabled_and_empty_and_switch_alone(api, url):
    empty = {"enabled": True, "max_facts": 30, "facts": []}
    assert ok(api.get(url)) == ok(api.get("/api/memory")) == empty
    assert ok(api.patch("/api/memory", json={"enabled": False})) == empty | {"enabled": False}
    assert ok(api.get(url)) == empty
    assert api.patch(url, json={"enabled": "no"}).status_code == 422


def test_a_fact_is_deleted_only_through_its_own_pool(api, outsider_api, url, fact):
    [listed] = ok(api.get(url))["facts"]
    assert set(listed) == {"id", "content", "source_thread_id", "created_at"}
    assert re.fullmatch("project:[0-9a-f]{32}", listed["id"])
    for client, pool in ((api, "/api/memory"), (api, f"/api/projects/{api.new_project()}/memory"), (outsider_api, url)):
        assert client.delete(f"{pool}/{fact}").status_code == 404

    assert ok(api.delete(f"{url}/{fact}"))["facts"] == []
    assert api.delete(f"{url}/{fact}").status_code == 404


@pytest.mark.parametrize(
    ("before", "after"), [("", "- Uses R&D money"), ("Be brief. \n\n", "Be brief.\n- Uses R&D money")]
)
def test_promotion_moves_the_fact_into_the_instructions(api, project, url, fact, before, after):
    edit(api, project, instructions=before)
    promoted = ok(promote(api, url, fact, before))

    assert promoted["instructions"] == ok(api.get(f"/api/projects/{project}"))["instructions"] == after
    assert promoted["memory"]["facts"] == []


@pytest.mark.parametrize(("expected", "status"), [("stale", 409), ("x" * 8190, 422)], ids=["stale", "over the cap"])
def test_a_refused_promotion_changes_nothing(api, project, url, fact, expected, status):
    before = edit(api, project, instructions="x" * 8190)
    assert promote(api, url, fact, expected).status_code == status
    assert (ok(api.get(f"/api/projects/{project}")), len(ok(api.get(url))["facts"])) == (before, 1)


def test_racing_promotions_append_once(api, project, url, fact):
    answers = at_once(*[lambda: promote(api, url, fact, "")] * 3)
    assert sorted(answer.status_code for answer in answers) == [200, 404, 404]
    assert ok(api.get(f"/api/projects/{project}"))["instructions"] == "- Uses R&D money"


def test_an_archived_projects_memory_can_still_be_edited(api, owner, project, url, fact):
    other = Fact.objects.create(owner=owner, project_id=project, content="Other")
    ok(api.post(f"/api/projects/{project}/archive"))
    ok(promote(api, url, fact, ""))
    ok(api.delete(f"{url}/{other.public_id}"))
    assert ok(api.patch(url, json={"enabled": False})) == {"enabled": False, "max_facts": 30, "facts": []}


def test_writing_needs_the_write_scope(api_for, owner, url, fact):
    reader = api_for(owner, ["projects:read"])
    ok(reader.get(url))
    refused = [
        reader.patch(url, json={"enabled": False}),
        reader.delete(f"{url}/{fact}"),
        promote(reader, url, fact, ""),
    ]
    assert [answer.status_code for answer in refused] == [403] * 3


def test_a_404_names_what_is_missing(api, outsider_api, project):
    path = f"/api/projects/{project}/memory/nothing"
    assert ok(api.delete(path), 404) == {"detail": "Fact not found"}
    assert ok(outsider_api.delete(path), 404) == {"detail": "Project not found"}
