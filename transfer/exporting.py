"""A project as a zip. It takes no lock, and holds one chunk of a file or one page of messages at a time."""

import json
import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.files import files_of
from conversations.models import Event, Thread
from conversations.runs.messages import results_owed
from core.errors import ContentMissing
from core.read_as import AUTOMATIC
from core.wire import is_storable
from documents.models import StoredFile
from documents.shelf import shelf_of
from documents.storage import CHUNK_BYTES, StorageUnavailable
from documents.storing import still_there, verified_chunks
from projects.models import Project
from transfer import transcript
from transfer.manifest import DOCUMENTS, FORMAT, MANIFEST, VERSION
from transfer.zip_writer import ZipWriter, portable

logger = logging.getLogger(__name__)

MESSAGES_A_QUERY = 100
FOLDER_NAME_BYTES = 80

Entry = dict[str, Any]


def fields(row: object, names: str) -> Entry:
    return {name: getattr(row, name) for name in names.split()}


def intact_chunks(file: StoredFile) -> Iterable[bytes] | None:
    """None for a damaged file. What has been sent cannot be taken back, so a large file is read twice."""
    try:
        if file.size_bytes <= CHUNK_BYTES:
            return list(verified_chunks(file))
        deque(verified_chunks(file), maxlen=0)
    except StorageUnavailable:
        raise
    except (ContentMissing, OSError) as error:
        logger.warning("Leaving %r out of an export: %s", file.key, error)
        return None
    return verified_chunks(file)


def messages_of(thread: Thread) -> Iterator[Event]:
    """As they stood when the thread was read, with a result for any call that a run was still making."""
    seq, tail = 0, list[Event]()
    while page := list(thread.messages().filter(seq__gt=seq, seq__lte=thread.last_seq)[:MESSAGES_A_QUERY]):
        for event in page:
            tail = [*tail, event] if event.event_type == Event.Type.TOOL else [event]
            yield event
        seq = page[-1].seq
    for number, event in enumerate(results_owed(tail), thread.last_seq + 1):
        event.seq = number
        yield event


def as_line(event: Event) -> bytes:
    for call in event.content.get("tool_calls", []):
        # A model can nest an argument deeper than an import takes. No tool has a use for such a one.
        call["args"] = {name: value for name, value in call["args"].items() if is_storable({name: value})}
    line = {"seq": event.seq, "created_at": event.created_at.isoformat(), "message": event.content}
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


class Export:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.zip = ZipWriter()
        self.now = timezone.now()
        self.file_name = f"{portable(project.name, 200)}.zip"
        self.document_paths: dict[str, str] = {}
        self.missing: list[str] = []

    def chunks(self) -> Generator[bytes, None, None]:
        for chunk in self.archive():
            connection.close()  # A slow download must not keep it.
            yield chunk

    def archive(self) -> Iterator[bytes]:
        project, facts = self.project, list(self.project.facts())
        instructions = yield from self.text("instructions.md", project.instructions)
        yield from self.text("memory.md", "".join(f"- {transcript.as_text(fact.content)}\n" for fact in facts))
        documents = yield from self.documents()
        conversations = []
        for thread_id in list(project.threads.order_by("created_at", "id").values_list("pk", flat=True)):
            if conversation := (yield from self.conversation(thread_id)):
                conversations.append(conversation)
        if self.missing:
            warning = _("This export is incomplete. These files were lost or damaged in the server's storage:")
            yield from self.text("INCOMPLETE.txt", "\n".join([warning, "", *self.missing, ""]))
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "exported_at": self.now,
            "project": fields(project, "name status presentation memory_enabled chat_search_enabled created_at")
            | {"instructions": instructions},
            "facts": [fields(fact, "content source_thread_id created_at") for fact in facts],
            "documents": documents,
            "conversations": conversations,
        }
        pieces = json.JSONEncoder(ensure_ascii=False, indent=1, default=datetime.isoformat).iterencode(manifest)
        yield from self.zip.add(MANIFEST, map(str.encode, pieces), self.now)
        yield self.zip.finish()

    def text(self, path: str, text: str) -> Generator[bytes, None, Entry]:
        return self.zip.add(path, [text.encode()], self.now)

    def original(self, file: StoredFile, folder: str) -> Generator[bytes, None, Entry | None]:
        """None if the file was deleted while the export ran."""
        chunks = intact_chunks(file)
        if chunks is None and not still_there([file]):
            return None
        path = self.zip.free_path(folder, portable(file.name))
        if chunks is None:
            self.missing.append(path)
        else:
            yield from self.zip.add(path, chunks, file.created_at, file.size_bytes)
        chosen = {} if file.read_as == AUTOMATIC else {"read_as": asdict(file.read_as)}
        return fields(file, "name size_bytes sha256 created_at") | {"path": path, "missing": chunks is None} | chosen

    def documents(self) -> Generator[bytes, None, list[Entry]]:
        entries = []
        for document in shelf_of(self.project).order_by("created_at", "id"):
            if entry := (yield from self.original(document, DOCUMENTS)):
                source = {key: getattr(document, f"source_{key}") for key in ("kind", "thread_id", "name")}
                entries.append(entry | fields(document, "id updated_at summary") | {"source": source})
                if not entry["missing"]:
                    self.document_paths[document.pk] = entry["path"]
        return entries

    def conversation(self, thread_id: str) -> Generator[bytes, None, Entry | None]:
        thread = self.project.threads.filter(pk=thread_id).first()
        if thread is None:
            return None
        title = portable(thread.title or _("New chat"), FOLDER_NAME_BYTES)
        folder, files = self.zip.free_path("conversations", title), []
        for file in files_of(thread):
            if entry := (yield from self.original(file, f"{folder}/{file.kind}s")):
                files.append(entry | fields(file, "kind message_seq"))
        paths = {f"{file['kind']}s/{file['name']}": None if file["missing"] else file["path"] for file in files}
        paragraphs = transcript.paragraphs(thread, messages_of(thread), self.document_paths, paths)
        readable = (f"{paragraph}\n\n".encode() for paragraph in paragraphs)
        yield from self.zip.add(f"{folder}/conversation.md", readable, thread.updated_at)
        lines = map(as_line, messages_of(thread))
        messages = yield from self.zip.add(f"{folder}/messages.jsonl", lines, thread.updated_at)
        if not Thread.objects.filter(pk=thread_id).exists():
            return None  # Deleted meanwhile, so its messages may have been cut short.
        described = fields(thread, "id title pinned archived metadata created_at updated_at summary summary_through")
        return described | {"messages": messages, "files": files}
