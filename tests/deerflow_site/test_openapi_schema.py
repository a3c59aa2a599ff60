import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from documents.models import Document
from projects.models import Fact
from tests.client import ok
from tests.deerflow_site.test_every_route import PARAMETER, ROUTES, make_things, send
from tests.reviews.reviewing import CAP, LAW, started

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def published(api):
    return ok(api.get("/api/schema", params={"format": "json"}))


def test_the_schema_lists_every_route(api):
    listed = {(method.upper(), path) for path, item in published(api)["paths"].items() for method in item}
    assert listed == {(method, PARAMETER.sub(r"{\1}", route)) for method, route, _ in ROUTES if route != "/api/"}


def test_responses_hold_to_the_schema(api, owner, site, model):
    schema, successes = schemathesis.openapi.from_dict(published(api)), set()
    operations = [result.ok() for result in schema.get_all_operations()]

    def real_ids(path):
        project = api.new_project()
        ids = {"project_id": project, "thread_id": api.new_thread(project), "filename": "a.txt", "folder": "uploads"}
        ids["document_id"] = api.upload(project)
        api.add_file(ids["thread_id"], "a.txt", "text")
        if "/reviews" in path:
            review = started(api, project, [LAW, CAP], start=False)
            ids |= {"review_id": review.id, "column_id": review.column_id("Law")}
            if "/trash/" in path:
                api.delete(review.url)
        if "/trash/" in path:
            api.trash(project, ids["document_id"])
        if "/runs" in path or "/messages" in path:
            api.ask(ids["thread_id"])
            ids["run_id"] = api.runs(ids["thread_id"])[0]["run_id"]
        pool = project if "/projects/" in path else None
        return ids | {"fact_id": Fact.objects.create(owner=owner, project_id=pool, content="A fact.").public_id}

    def try_out(operation, ids):
        @seed(1)
        @settings(max_examples=5, phases=[Phase.generate], deadline=None, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy())
        def examples(case):
            case.path_parameters = {key: ids.get(key, "x") for key in case.path_parameters or {}}
            headers = {"Authorization": f"Bearer {api.token}"}
            if case.call_and_validate(base_url=site, headers=headers, checks=CHECKS).status_code < 300:
                successes.add(operation.label)

        examples()

    for operation in operations:
        try_out(operation, real_ids(operation.path))
    # Errors alone would prove little about the shapes.
    assert len(successes) > len(operations) * 2 // 3


def departures(value, shape, components, where):
    """Where a reply has a field that its schema lacks, or the reverse."""
    while "$ref" in shape or "allOf" in shape:
        shape = shape["allOf"][0] if "allOf" in shape else components[shape["$ref"].rpartition("/")[2]]
    if isinstance(value, list):
        for item in value:
            yield from departures(item, shape.get("items", {}), components, where)
    elif isinstance(value, dict) and "properties" in shape:
        yield from (f"{where}.{key} is undocumented" for key in value.keys() - shape["properties"].keys())
        yield from (f"{where}.{key} is absent" for key in set(shape.get("required", ())) - value.keys())
        for key in value.keys() & shape["properties"].keys():
            yield from departures(value[key], shape["properties"][key], components, f"{where}.{key}")


def test_every_route_replies_with_exactly_the_fields_that_its_schema_documents(api, owner, model):
    """Long lists are built by hand for speed, so nothing else holds them to their serializers."""
    schema, found = published(api), []
    for method, route, scopes in ROUTES:
        if not scopes or route.endswith(("/import", "/cancel")):
            continue  # These need a browser, an archive or a running answer. Each replies through its serializer.
        things = make_things(api, owner, api.new_project())
        if route.startswith("/api/memory/"):
            things["fact_id"] = Fact.objects.create(owner=owner, content="Mine.").public_id
        if route.startswith("/api/trash/projects"):
            api.delete(f"/api/projects/{things['project_id']}")
        if route == "/api/threads/search":
            api.ask("search", if_not_exists="create")
        for name in ("list", "limits"):
            api.add_file(things["thread_id"], name, name)
        if "/sync/" in route:
            Document.objects.filter(pk=things["document_id"]).update(synced_from=f"{owner.pk}:/home")
        reply = send(api, method, route, things)
        assert reply.status_code < 300, (method, route, reply.text)
        documented = schema["paths"][PARAMETER.sub(r"{\1}", route)][method.lower()]["responses"][str(reply.status_code)]
        if shape := documented.get("content", {}).get("application/json"):
            found += departures(reply.json(), shape["schema"], schema["components"]["schemas"], f"{method} {route} ")
    assert found == []
