"""The HTTP API as the tests and benchmarks use it."""

import json
import time

import httpx


def eventually(check, seconds=20):
    """The first true value that `check` returns."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def ok(response, *statuses):
    assert response.status_code in (statuses or (200,)), f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


def message(text, *filenames):
    files = [{"filename": name} for name in filenames]
    return {"input": {"messages": [{"role": "user", "content": text, "additional_kwargs": {"files": files}}]}}


def path_of(document):
    return f"{document['folder']}/{document['name']}".removeprefix("/")


def frames(response):
    """Server-sent events as (name, data, id)."""
    fields = {}
    for line in response.iter_lines():
        if line and not line.startswith(":"):
            name, _, value = line.partition(": ")
            fields[name] = value
        elif not line and fields:
            yield fields["event"], json.loads(fields["data"]), fields.get("id")
            fields = {}


class Api(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
        self.token = token

    def new_project(self, name="Roadmap", **fields):
        return ok(self.post("/api/projects", json={"name": name, **fields}), 201)["id"]

    def set_role(self, project, username, role):
        return ok(self.put(f"/api/projects/{project}/members/{username}", json={"role": role}))

    def remove_member(self, project, username):
        ok(self.delete(f"/api/projects/{project}/members/{username}"), 204)

    def share(self, thread, shared=True):
        ok(self.patch(f"/api/threads/{thread}", json={"shared": shared}))
        return thread

    def send_file(self, project, filename, content, **fields):
        content = content.encode() if isinstance(content, str) else content
        return self.post(f"/api/projects/{project}/documents", files={"file": (filename, content)}, data=fields)

    def upload(self, project, name="notes.txt", content="The launch is in May.", **fields):
        return ok(self.send_file(project, "upload", content, name=name, **fields), 201)["document"]["id"]

    def put_at(self, project, path, content=None, **fields):
        """Its content is its path, unless given."""
        folder, _slash, name = path.rpartition("/")
        return self.upload(project, name, content or path, folder=folder, **fields)

    def shelf(self, project, **query):
        return ok(self.get(f"/api/projects/{project}/documents", params={"limit": 1000, **query}))["documents"]

    def paths(self, project, **query):
        return sorted(map(path_of, self.shelf(project, **query)))

    def change(self, project, document, **fields):
        return self.patch(f"/api/projects/{project}/documents/{document}", json=fields)

    def text(self, project, document, **query):
        return self.get(f"/api/projects/{project}/documents/{document}/text", params=query)

    def search(self, project, q, **query):
        return ok(self.get(f"/api/projects/{project}/search", params={"q": q, **query}))

    def trash(self, project, document):
        ok(self.delete(f"/api/projects/{project}/documents/{document}"), 204)

    def trashed(self):
        return ok(self.get("/api/trash/documents", params={"limit": 1000}))["documents"]

    def new_thread(self, project=None, **fields):
        return ok(self.post("/api/threads", json={"project_id": project, **fields}))["thread_id"]

    def thread(self, thread):
        return ok(self.get(f"/api/threads/{thread}"))

    def trash_thread(self, thread):
        ok(self.delete(f"/api/threads/{thread}"))

    def trashed_threads(self, **query):
        return [row["thread_id"] for row in ok(self.get("/api/trash/threads", params=query))["threads"]]

    def purge_thread(self, thread):
        self.trash_thread(thread)
        ok(self.post(f"/api/trash/threads/{thread}/purge"), 204)

    def move(self, thread, project):
        return ok(self.post(f"/api/threads/{thread}/move", json={"project_id": project}))

    def add_file(self, thread, name, content):
        content = content.encode() if isinstance(content, str) else content
        return ok(self.post(f"/api/threads/{thread}/uploads", files={"files": (name, content)}))["files"][0]

    def ask(self, thread, text="Hello", *filenames, **options):
        """Run to the end, and return the final state."""
        return ok(self.post(f"/api/threads/{thread}/runs/wait", json=message(text, *filenames) | options))

    def start(self, thread, text="Hello", **options):
        return ok(self.post(f"/api/threads/{thread}/runs", json=message(text) | options))["run_id"]

    def join(self, thread, run):
        return ok(self.get(f"/api/threads/{thread}/runs/{run}/join"))

    def runs(self, thread):
        return ok(self.get(f"/api/threads/{thread}/runs"))
