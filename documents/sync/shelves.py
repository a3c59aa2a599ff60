"""The shelf that a sync changes: in this installation, on a server, or in a dry run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import httpx2
from django.db import OperationalError
from django.http import Http404

from core.batching import in_batches
from core.errors import Conflict, DomainError
from core.ids import new_id
from core.system import is_disk_full
from core.users import AuthUser
from documents import paths
from documents.storage import CHUNK_BYTES, StorageUnavailable
from documents.storage.staging import check_size
from documents.sync import writes
from documents.sync.disk import DiskFile
from projects.models import Project

ADOPTIONS_PER_REQUEST = 500
# These statuses concern one bad file. Any other would fail the next file too, so it stops the sync.
REFUSALS = {400: DomainError, 409: Conflict, 413: DomainError, 422: DomainError}


class ShelfDocument(NamedTuple):
    id: str
    path: str
    sha256: str
    synced_from: str | None
    updated_at: str


class ShelfUnavailable(Exception):
    """The shelf cannot be reached or changed just now."""


class Shelf(Protocol):
    """A shelf as one synced directory sees it. A write raises Conflict if the directory does not own the document."""

    source: str

    def documents(self) -> list[ShelfDocument]: ...

    def adopt(self, documents: Sequence[ShelfDocument]) -> list[str]:
        """Returns the ids of those that were still at their paths."""

    def put(self, path: str, file: DiskFile, sha256: str) -> ShelfDocument:
        """Replaces what is at the path. Returns the document that has the content, which may lie elsewhere."""

    def move(self, document: ShelfDocument, path: str) -> None:
        """Replaces what is at the path."""

    def trash(self, document: ShelfDocument) -> None: ...


def parse_document(fields: Mapping[str, Any]) -> ShelfDocument:
    path = paths.join(fields["folder"], paths.composed(fields["name"]))
    return ShelfDocument(fields["id"], path, fields["sha256"], fields["synced_from"], str(fields["updated_at"]))


def place_of(path: str) -> dict[str, Any]:
    return dict(zip(("folder", "name"), paths.split(path), strict=True))


@contextmanager
def stopping_at_outages() -> Iterator[None]:
    try:
        yield
    except Http404:
        raise ShelfUnavailable("The project was archived or deleted meanwhile.") from None
    except (OSError, OperationalError) as error:
        if isinstance(error, StorageUnavailable | OperationalError) or is_disk_full(error):
            raise ShelfUnavailable(f"The server's database or file storage failed: {error}") from error
        raise


class LocalShelf:
    def __init__(self, user: AuthUser, project: Project, source: str) -> None:
        self.user, self.project_id, self.source = user, project.pk, source

    @stopping_at_outages()
    def documents(self) -> list[ShelfDocument]:
        return list(map(parse_document, writes.listing(self.user, self.project_id)))

    @stopping_at_outages()
    def adopt(self, documents: Sequence[ShelfDocument]) -> list[str]:
        return writes.adopt(self.user, self.project_id, self.source, {each.id: each.path for each in documents})

    @stopping_at_outages()
    def put(self, path: str, file: DiskFile, sha256: str) -> ShelfDocument:
        check_size(file.size)
        with Path(file.location).open("rb") as content:
            chunks = iter(partial(content.read, CHUNK_BYTES), b"")
            return parse_document(writes.put(self.user, self.project_id, self.source, chunks=chunks, **place_of(path)))

    @stopping_at_outages()
    def move(self, document: ShelfDocument, path: str) -> None:
        writes.move(self.user, self.project_id, self.source, document.id, **place_of(path))

    @stopping_at_outages()
    def trash(self, document: ShelfDocument) -> None:
        writes.trash(self.user, self.project_id, self.source, document.id)


class RemoteShelf:
    def __init__(self, client: httpx2.Client, wanted: str, source: str) -> None:
        self.client, self.source = client, source
        projects = self.request("GET", "/api/projects")["projects"]
        found = [each for each in projects if each["id"] == wanted] or [p for p in projects if p["name"] == wanted]
        if len(found) != 1:
            problem = "several projects named" if found else "no project with the id or name"
            choices = "".join(f"\n  {project['id']}  {project['name']}" for project in found or projects)
            raise ShelfUnavailable(f"The token's owner has {problem} {wanted!r}.{choices}")
        if found[0]["status"] != "active":
            raise ShelfUnavailable(f"The project {found[0]['name']!r} is archived, so its shelf is read-only.")
        self.route = f"/api/projects/{found[0]['id']}/sync"

    def request(self, method: str, route: str, **options: Any) -> Any:
        try:
            response = self.client.request(method, route, **options)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ShelfUnavailable(f"The server could not be reached: {error}") from error
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        if response.is_success and (is_json or not response.content):
            return response.json() if is_json else None
        detail = response.json().get("detail") if is_json else response.headers.get("Location", "not the API's answer")
        if response.status_code in REFUSALS and method != "GET":
            raise REFUSALS[response.status_code](str(detail) if is_json else response.reason_phrase)
        raise ShelfUnavailable(f"The server answered {response.status_code}: {detail}")

    def documents(self) -> list[ShelfDocument]:
        documents: list[ShelfDocument] = []
        after = ""
        while page := self.request("GET", self.route, params={"after": after})["documents"]:
            documents += map(parse_document, page)
            after = documents[-1].sha256
        return documents

    def post(self, action: str, **fields: Any) -> Any:
        return self.request("POST", f"{self.route}/{action}", json={"source": self.source, **fields})

    def adopt(self, documents: Sequence[ShelfDocument]) -> list[str]:
        batches = ({each.id: each.path for each in batch} for batch in in_batches(documents, ADOPTIONS_PER_REQUEST))
        return [pk for batch in batches for pk in self.post("adopt", paths_by_id=batch)["adopted"]]

    def put(self, path: str, file: DiskFile, sha256: str) -> ShelfDocument:
        with Path(file.location).open("rb") as content:
            fields = place_of(path) | {"source": self.source}
            return parse_document(self.request("POST", self.route, data=fields, files={"file": ("file", content)}))

    def move(self, document: ShelfDocument, path: str) -> None:
        self.post("move", document_id=document.id, **place_of(path))

    def trash(self, document: ShelfDocument) -> None:
        self.post("trash", document_id=document.id)


class DryRunShelf:
    """Reads the real shelf, and only pretends to write."""

    def __init__(self, real: Shelf) -> None:
        self.real, self.source = real, real.source

    def documents(self) -> list[ShelfDocument]:
        return self.real.documents()

    def adopt(self, documents: Sequence[ShelfDocument]) -> list[str]:
        return [document.id for document in documents]

    def put(self, path: str, file: DiskFile, sha256: str) -> ShelfDocument:
        if isinstance(self.real, LocalShelf):
            check_size(file.size)
        return ShelfDocument(new_id(), path, sha256, self.source, updated_at="")

    def move(self, document: ShelfDocument, path: str) -> None: ...

    def trash(self, document: ShelfDocument) -> None: ...
