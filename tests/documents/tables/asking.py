from tests.client import ok

ENDLESS = "SELECT sum(a.range * b.range % 7) FROM range(1000000) a, range(1000000) b"
SALES = "Region,Amount\nWest,0.10\nWest,0.20\nEast,5\n"


def tables(api, project, *, auxiliary=False):
    listed = ok(api.get(f"/api/projects/{project}/tables"))["tables"]
    return {table["table"]: table for table in listed if table["auxiliary"] == auxiliary}


def owners(api, project):
    return {name: table["document_id"] for name, table in tables(api, project).items()}


def query(api, project, sql):
    return api.post(f"/api/projects/{project}/query", json={"sql": sql})


def rows(api, project, sql):
    return ok(query(api, project, sql))["rows"]


def refusal(api, project, sql):
    return ok(query(api, project, sql), 422)["detail"]


def imported(api, project):
    exported = api.get(f"/api/projects/{project}/export").content
    return ok(api.post("/api/projects/import", files={"file": ("p.zip", exported)}), 201)["id"]
