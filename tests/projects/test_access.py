"""Every way to a project passes the gate, and tells it what the action does. Here the gate is made stricter."""

import pytest
from django.db.models import Q

from projects import access
from projects.access import Access
from tests.deerflow_site import test_every_page_route as page_routes
from tests.deerflow_site.test_every_route import ROUTES, make_things, send

ids = page_routes.ids
ABOUT_A_PROJECT = [
    (method, route, scopes) for method, route, scopes in ROUTES if "project_id" in route or "document_id" in route
]


def allow_only(monkeypatch, *levels):
    monkeypatch.setattr(access, "allowed", lambda user, level: Q(owner=user) if level in levels else Q(pk__in=[]))


def refused(api, things):
    # A deletion comes last, so that the routes before it still find their rows.
    in_order = sorted(ABOUT_A_PROJECT, key=lambda route: (route[0] == "DELETE", route[0] != "GET", -len(route[1])))
    return {
        (method, route) for method, route, _scopes in in_order if send(api, method, route, things).status_code == 404
    }


def test_without_access_no_route_finds_the_project(api, owner, project, model, monkeypatch):
    things = make_things(api, owner, project)
    allow_only(monkeypatch)
    assert refused(api, things) == {(method, route) for method, route, _scopes in ABOUT_A_PROJECT}
    assert api.get("/api/projects").json()["projects"] == api.trashed() == []


def test_without_access_no_page_names_the_project(pages, ids, monkeypatch):
    allow_only(monkeypatch)
    for path in page_routes.paths(ids):
        if ids["project_id"] in path:
            assert pages.get(path).status_code in {404, 405}, path
    assert ids["project_id"] not in pages.get("/").text
    assert ids["trashed_id"] not in pages.get("/workspace/trash").text


def test_reading_allows_exactly_the_routes_that_change_no_project(api, owner, project, model, monkeypatch):
    things = make_things(api, owner, project)
    allow_only(monkeypatch, Access.READ)
    writes = {
        (method, route)
        for method, route, scopes in ABOUT_A_PROJECT
        if {"projects:write", "projects:delete"} & {*scopes}
    }
    assert refused(api, things) == {(method, route) for method, route in writes if "attach-to-thread" not in route}


@pytest.mark.parametrize(
    ("method", "tail", "body"), [("POST", "/archive", {}), ("PATCH", "", {"model": "scripted"}), ("DELETE", "", {})]
)
def test_editing_does_not_administer(api, project, model, monkeypatch, method, tail, body):
    allow_only(monkeypatch, Access.READ, Access.EDIT)
    api.trash(project, document := api.upload(project))
    assert api.patch(f"/api/projects/{project}", json={"instructions": "Be brief."}).status_code == 200
    assert api.request(method, f"/api/projects/{project}{tail}", json=body).status_code == 404
    assert api.post(f"/api/trash/documents/{document}/purge").status_code == 404
    assert api.post(f"/api/trash/documents/{document}/restore").status_code == 200
