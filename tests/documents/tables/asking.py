from tests.client import ok

SALES = "Region,Amount\nWest,0.10\nWest,0.20\nEast,5\n"


def tables(api, project):
    return {table["table"]: table for table in ok(api.get(f"/api/projects/{project}/tables"))["tables"]}


def query(api, project, sql):
    return api.post(f"/api/projects/{project}/query", json={"sql": sql})


def rows(api, project, sql):
    return ok(query(api, project, sql))["rows"]


def refusal(api, project, sql):
    return ok(query(api, project, sql), 422)["detail"]
