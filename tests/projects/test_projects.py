import re

import pytest

from tests.client import ok


def names(api, **query):
    return [project["name"] for project in ok(api.get("/api/projects", params=query))["projects"]]


def test_a_new_project_is_active_and_empty(api):
    created = ok(api.post("/api/projects", json={"name": "路线图", "status": "archived", "user_id": "x"}), 201)

    assert created == ok(api.get(f"/api/projects/{created['id']}"))
    assert re.fullmatch("[0-9a-f]{32}", created.pop("id"))
    assert created.pop("created_at").endswith("Z") and created.pop("updated_at").endswith("Z")
    assert created == {"name": "路线图", "instructions": "", "presentation": {}, "status": "active"}


def test_a_malformed_project_is_refused_naming_the_field(api):
    bad = [("name", value) for value in ("", "  ", "x" * 129, 7, None, "a\0")]
    for field, value in [*bad, ("presentation", []), ("instructions", "a\0")]:
        problems = ok(api.post("/api/projects", json={"name": "x", field: value}), 422)["detail"]
        assert [problem["loc"] for problem in problems] == [["body", field]]
    assert names(api) == []


def test_projects_list_oldest_first_and_filter_by_status(api, outsider_api):
    first, *_ = (api.new_project(name) for name in ("c", "a", "b"))
    ok(api.post(f"/api/projects/{first}/archive"))

    assert names(api) == ["c", "a", "b"]
    assert (names(api, status="active"), names(api, status="archived")) == (["a", "b"], ["c"])
    assert names(outsider_api) == []
    ok(api.get("/api/projects", params={"status": "deleted"}), 422)


def test_a_patch_skips_nulls_and_replaces_the_presentation_whole(api):
    project = api.new_project(instructions="Be brief.", presentation={"icon": "map", "color": "red"})

    changes = {"name": None, "instructions": None, "presentation": {"icon": "star"}}
    changed = ok(api.patch(f"/api/projects/{project}", json=changes))

    assert [changed[key] for key in changes] == ["Roadmap", "Be brief.", {"icon": "star"}]
    assert ok(api.patch(f"/api/projects/{project}", json={"instructions": ""}))["instructions"] == ""


@pytest.mark.parametrize(("action", "status"), [("archive", "archived"), ("restore", "active")])
def test_archiving_and_unarchiving_can_be_repeated(api, project, action, status):
    ok(api.post(f"/api/projects/{project}/archive"))
    once, twice = (ok(api.post(f"/api/projects/{project}/{action}")) for _ in range(2))

    assert once == twice
    assert twice["status"] == status


def test_a_foreign_project_answers_like_a_missing_one(api, outsider_api, project):
    for target in (project, "0" * 32):
        for method, path in [("GET", ""), ("PATCH", ""), ("DELETE", ""), ("POST", "/archive"), ("POST", "/restore")]:
            response = outsider_api.request(method, f"/api/projects/{target}{path}", json={"name": "Mine"})
            assert ok(response, 404) == {"detail": "Project not found"}
    assert names(api, status="active") == ["Roadmap"]
