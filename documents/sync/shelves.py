"""The shelf that a sync changes: in this installation, on a server, or only in thought."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import httpx2
from django.db import OperationalError
from django.http import Http404

from core.disk_full import is_disk_full
from core.errors import DomainError
from core.ids import new_id
from documents import arranging, paths, shelf
from documents.staging import check_size
from documents.storage import CHUNK_BYTES, StorageUnavailable
from documents.sync.disk import DiskFile
from documents.taken_paths import IfTaken
from projects.models import Project

PAGE_SIZE = 1000
# A server gives these for one bad file. Any other failure would befall the next file too.
REFUSALS = {400, 409, 413, 422}


class Held(NamedTuple):
    id: str
    path: str
    sha256: str


class Stopped(Exception):
    """The shelf cannot be reached or changed just now."""


class Shelf(Protocol):
    def documents(self) -> list[Held]: ...

    def put(self, path: str, file: DiskFile, sha256: str) -> Held:
        """Replaces what is at the path. Returns the document that has the content, which may lie elsewhere."""

    def move(self, document: Held, path: str) -> None:
        """Replaces what is at the path."""

    def trash(self, document: Held) -> None: ...


def held(fields: Mapping[str, Any]) -> Held:
    return Held(fields["id"], paths.join(fields["folder"], paths.composed(fields["name"])), fields["sha256"])


def place_of(path: str) -> dict[str, Any]:
    return dict(zip(("folder", "name"), paths.split(path), strict=True))


@contextmanager
def stopping_at_outages() -> Iterator[None]:
    try:
        yield
    except Http404:
        raise Stopped("The project was archived or deleted meanwhile, or someone else changed its shelf.") from None
    except (OSError, OperationalError) as error:
        if isinstance(error, StorageUnavailable | OperationalError) or is_disk_full(error):
            raise Stopped(f"The server's database or file storage failed: {error}") from error
        raise


class LocalShelf:
    def __init__(self, project: Project) -> None:
        self.project = project

    @stopping_at_outages()
    def documents(self) -> list[Held]:
        return list(map(held, shelf.searchable(self.project).values("id", "folder", "name", "sha256")))

    @stopping_at_outages()
    def put(self, path: str, file: DiskFile, sha256: str) -> Held:
        check_size(file.size)
        with Path(file.location).open("rb") as content:
            chunks = iter(partial(content.read, CHUNK_BYTES), b"")
            added = shelf.add_document(
                self.project.owner, self.project.pk, chunks=chunks, if_taken=IfTaken.REPLACE, **place_of(path)
            )
        return held(vars(added.document))

    @stopping_at_outages()
    def move(self, document: Held, path: str) -> None:
        arranging.change_path(
            self.project.owner, self.project.pk, document.id, if_taken=IfTaken.REPLACE, **place_of(path)
        )

    @stopping_at_outages()
    def trash(self, document: Held) -> None:
        shelf.trash_document(self.project.owner, self.project.pk, document.id)


class RemoteShelf:
    def __init__(self, client: httpx2.Client, wanted: str) -> None:
        self.client = client
        projects = self.request("GET", "/api/projects")["projects"]
        found = [each for each in projects if each["id"] == wanted] or [p for p in projects if p["name"] == wanted]
        if len(found) != 1:
            problem = "several projects named" if found else "no project with the id or name"
            choices = "".join(f"\n  {project['id']}  {project['name']}" for project in found or projects)
            raise Stopped(f"The token's owner has {problem} {wanted!r}.{choices}")
        if found[0]["status"] != "active":
            raise Stopped(f"The project {found[0]['name']!r} is archived, so its shelf is read-only.")
        self.route = f"/api/projects/{found[0]['id']}/documents"

    def request(self, method: str, route: str, **options: Any) -> Any:
        try:
            response = self.client.request(method, route, **options)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Stopped(f"The server could not be reached: {error}") from error
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        if response.is_success and (is_json or not response.content):
            return response.json() if is_json else None
        detail = response.json().get("detail") if is_json else response.headers.get("Location", "not the API's answer")
        if response.status_code in REFUSALS and method != "GET":
            raise DomainError(str(detail) if is_json else response.reason_phrase)
        raise Stopped(f"The server answered {response.status_code}: {detail}")

    def documents(self) -> list[Held]:
        rows: list[dict[str, Any]] = []
        # Oldest first, so that what someone adds meanwhile does not shift the pages.
        query = {"limit": PAGE_SIZE, "sort": "oldest"}
        while page := self.request("GET", self.route, params=query | {"offset": len(rows)})["documents"]:
            rows += page
        if rows and "folder" not in rows[0]:
            raise Stopped("The server is too old to know folders. Upgrade it.")
        return list(map(held, rows))

    def put(self, path: str, file: DiskFile, sha256: str) -> Held:
        with Path(file.location).open("rb") as content:
            fields = place_of(path) | {"replace": "true"}
            return held(self.request("POST", self.route, data=fields, files={"file": ("file", content)})["document"])

    def move(self, document: Held, path: str) -> None:
        self.request("PATCH", f"{self.route}/{document.id}", json=place_of(path) | {"replace": True})

    def trash(self, document: Held) -> None:
        self.request("DELETE", f"{self.route}/{document.id}")


class Rehearsal:
    """Changes nothing."""

    def __init__(self, real: Shelf) -> None:
        self.real = real

    def documents(self) -> list[Held]:
        return self.real.documents()

    def put(self, path: str, file: DiskFile, sha256: str) -> Held:
        if isinstance(self.real, LocalShelf):
            check_size(file.size)
        return Held(new_id(), path, sha256)

    def move(self, document: Held, path: str) -> None: ...

    def trash(self, document: Held) -> None: ...
