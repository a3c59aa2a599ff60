"""Looking at, and tampering with, what is in storage."""

import socket
import threading
from datetime import timedelta
from pathlib import Path
from unittest import mock

from django.utils import timezone

from documents.models import Document
from documents.storage import store
from documents.storage.staging import scratch_file, staging_area
from tests.client import ok

# Not UTF-8, so its text is a second file beside the original.
WIDE = "The launch is in May.".encode("utf-16")


def row(document):
    return Document.objects.get(pk=document)


def keys():
    """Every user's files, staged ones included."""
    return {entry.key for storage in (store(), staging_area()) for entry in storage.walk("users")}


def path_of(key):
    return Path(store().path(key))


def bytes_at(key):
    return b"".join(store().read(key, 0, store().sizes([key])[0]))


def put(key, content=b"stray", storage=None):
    with scratch_file() as path:
        path.write_bytes(content)
        (storage or store()).place(path, key)
    return key


def lose(document):
    store().delete(row(document).key)


def resize(document):
    put(row(document).key, b"x")


def content(api, project, document, headers=None, **query):
    return api.get(f"/api/projects/{project}/documents/{document}/content", params=query, headers=headers)


def ids(documents):
    return [document["id"] for document in documents]


def with_text(api, project, name="wide.txt", data=WIDE):
    document = api.upload(project, name, data)
    ok(api.text(project, document))
    return document


def in_trash(api, project, name="notes.txt", data="The launch is in May.", days=0):
    document = api.upload(project, name, data)
    api.trash(project, document)
    backdate(document, days)
    return document


def backdate(document, days):
    Document.objects.filter(pk=document).update(trashed_at=timezone.now() - timedelta(days=days))


def restore(api, document, project=None):
    return api.post(f"/api/trash/documents/{document}/restore", json={"project_id": project} if project else None)


def purge(api, document):
    return api.post(f"/api/trash/documents/{document}/purge")


def archive(api, project):
    return api.post(f"/api/projects/{project}/archive")


def failing(thing, method, error=None):
    return mock.patch.object(thing, method, side_effect=error or OSError("injected"))


def wait_for_sweeps():
    for thread in threading.enumerate():
        if thread.name == "storage-scan":
            thread.join()


def open_request(api, line, *headers):
    """A connection on which only a request's head has been sent."""
    connection = socket.create_connection((api.base_url.host, api.base_url.port), timeout=20)
    head = [f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {api.token}", *headers, "", ""]
    connection.sendall("\r\n".join(head).encode())
    return connection
