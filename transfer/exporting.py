"""Streams a project as a zip. It takes no lock, and holds one chunk of a file or one page of messages at a time."""

import json
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from agent import catalog
from conversations import routing
from conversations.access import chats_in
from conversations.files import files_of
from conversations.models import Event, Thread
from conversations.runs.messages import missing_results
from core.api import is_storable
from core.users import AuthUser
from documents.filetypes import AUTOMATIC
from documents.models import Forwarding, StoredFile
from documents.shelf import shelf_of
from documents.zips.packing import Packer
from documents.zips.writer import portable
from projects.models import Fact, Project
from reviews.columns import fields_of
from transfer import transcript
from transfer.manifest import DOCUMENTS, FORMAT, MANIFEST, VERSION
from transfer.reviews import lines_for, readable_copy

MESSAGES_PER_QUERY = 100
VERSIONS_PER_QUERY = 100
FOLDER_NAME_BYTES = 80

ManifestEntry = dict[str, Any]


def fields(row: object, names: str) -> ManifestEntry:
    return {name: getattr(row, name) for name in names.split()}


def messages_of(thread: Thread) -> Iterator[Event]:
    """Yield the messages of all versions up to `thread.last_seq`, adding a result for any open tool call."""
    seq, tail = 0, list[Event]()
    stored = thread.messages_of_all_versions().filter(seq__lte=thread.last_seq)
    while page := list(stored.filter(seq__gt=seq)[:MESSAGES_PER_QUERY]):
        for event in page:
            tail = [*tail, event] if event.event_type == Event.Type.TOOL else [event]
            yield event
        seq = page[-1].seq
    for number, event in enumerate(missing_results(tail), thread.last_seq + 1):
        event.seq = number
        yield event


def as_line(event: Event) -> bytes:
    for call in event.content.get("tool_calls", []):
        # Drop an argument that is nested deeper than an import accepts. No tool uses such arguments.
        call["args"] = {name: value for name, value in call["args"].items() if is_storable({name: value})}
    line = {"seq": event.seq, "created_at": event.created_at.isoformat(), "message": event.content}
    line |= {} if event.follows is None else {"follows": event.follows}
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


class Export:
    """It holds what its user can read: their own chats and the shared ones."""

    def __init__(self, user: AuthUser, project: Project) -> None:
        self.user = user
        self.project = project
        self.threads = chats_in(user, project)
        self.models = catalog.all_models()
        self.zip = Packer()
        self.now = timezone.now()
        self.document_paths: dict[str, str] = {}

    def archive(self) -> Iterator[bytes]:
        project, facts = self.project, self.project.facts()
        instructions = yield from self.text("instructions.md", project.instructions)
        versions = yield from self.instruction_versions()
        yield from self.text("memory.md", "".join(f"- {transcript.as_text(fact.content)}\n" for fact in facts))
        documents = yield from self.documents()
        conversations = []
        for thread_id in list(self.threads.order_by("created_at", "id").values_list("pk", flat=True)):
            if conversation := (yield from self.conversation(thread_id)):
                conversations.append(conversation)
        reviews = yield from self.reviews({entry["id"] for entry in documents})
        warning = _("This export is incomplete. These files were lost or damaged in the server's storage:")
        yield from self.zip.list_missing(warning)
        has_template = any(entry["id"] == project.word_template for entry in documents)
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "exported_at": self.now,
            "project": fields(project, "name status presentation memory_enabled chat_search_enabled created_at")
            | {"instructions": instructions, "instruction_versions": versions}
            | {"model": catalog.exported_choice(self.models, project.model)}
            | (fields(project, "word_template") if has_template else {}),
            "facts": list(map(self.fact, facts)),
            "documents": documents,
            "conversations": conversations,
            "reviews": reviews,
        }
        pieces = json.JSONEncoder(ensure_ascii=False, indent=1, default=datetime.isoformat).iterencode(manifest)
        yield from self.zip.add(MANIFEST, map(str.encode, pieces), self.now)
        yield self.zip.finish()

    def fact(self, fact: Fact) -> ManifestEntry:
        source = "source_thread_id source_seq"
        origin = fields(fact, source) if fact.owner_id == self.user.pk else {"source_thread_id": None, "source_seq": 0}
        return fields(fact, "content server created_at") | origin

    def text(self, path: str, text: str) -> Generator[bytes, None, ManifestEntry]:
        return self.zip.add(path, [text.encode()], self.now)

    def instruction_versions(self) -> Generator[bytes, None, list[ManifestEntry]]:
        entries: list[ManifestEntry] = []
        saved = self.project.instruction_versions.order_by("number")
        while page := list(saved[len(entries) : len(entries) + VERSIONS_PER_QUERY]):
            for version in page:
                path, text = f"instruction-versions/{version.number}.md", version.instructions.encode()
                content = yield from self.zip.add(path, [text], version.created_at)
                entries.append(content | {"created_at": version.created_at})
        return entries

    def original(self, file: StoredFile, folder: str) -> Generator[bytes, None, ManifestEntry | None]:
        """None if the file was deleted while the export ran."""
        packed = yield from self.zip.original(file, folder)
        if packed is None:
            return None
        chosen = {} if file.read_as == AUTOMATIC else {"read_as": asdict(file.read_as)}
        chosen |= {key: value for key, value in fields(file, "table_names table_corrections").items() if value}
        return fields(file, "name size_bytes sha256 created_at") | {"path": packed[0], "missing": packed[1]} | chosen

    def documents(self) -> Generator[bytes, None, list[ManifestEntry]]:
        entries, shelf = [], shelf_of(self.project)
        earlier: defaultdict[str, list[ManifestEntry]] = defaultdict(list)
        for forwarding in Forwarding.objects.filter(successor__in=shelf).order_by("pk"):
            earlier[forwarding.successor_id].append({"id": forwarding.old_id, "same_content": forwarding.same_content})
        for document in shelf.order_by("created_at", "id"):
            if entry := (yield from self.original(document, self.zip.folder_for(DOCUMENTS, document.folder))):
                source = {key: getattr(document, f"source_{key}") for key in ("kind", "thread_id", "name")}
                source |= {} if document.author_id == self.user.pk else {"thread_id": None, "name": None}
                optional = {"folder": document.folder, "earlier": earlier[document.pk]}
                entry |= fields(document, "id updated_at summary") | {"source": source}
                entries.append(entry | {key: value for key, value in optional.items() if value})
                if not entry["missing"]:
                    twins = [each["id"] for each in earlier[document.pk] if each["same_content"]]
                    self.document_paths |= dict.fromkeys([document.pk, *twins], entry["path"])
        return entries

    def reviews(self, document_ids: set[str]) -> Generator[bytes, None, list[ManifestEntry]]:
        entries = []
        for review in self.project.reviews.filter(trashed_at=None).reverse():
            folder, columns = (
                self.zip.free_path("reviews", portable(review.name, FOLDER_NAME_BYTES)),
                review.live_columns(),
            )
            yield from self.zip.add(f"{folder}/review.csv", readable_copy(review), self.now)
            rows = yield from self.zip.add(f"{folder}/rows.jsonl", lines_for(review, columns, document_ids), self.now)
            entry = fields(
                review, "id name table_name folder input_tokens cached_tokens output_tokens created_at started_at"
            )
            entry |= {"model": catalog.exported_choice(self.models, review.model), "rows": rows}
            entry |= {"status": "stopped" if review.is_running else review.status}
            # A review that was deleted meanwhile may have lost rows.
            if self.project.reviews.filter(pk=review.pk, trashed_at=None).exists():
                entries.append(entry | {"columns": list(map(fields_of, columns))})
        return entries

    def conversation(self, thread_id: str) -> Generator[bytes, None, ManifestEntry | None]:
        thread = self.threads.filter(pk=thread_id).first()
        if thread is None:
            return None
        thread.guest = None if thread.owner_id == self.user.pk else self.user
        title = portable(thread.title or _("New chat"), FOLDER_NAME_BYTES)
        folder, files = self.zip.free_path("conversations", title), []
        for file in files_of(thread):
            if entry := (yield from self.original(file, f"{folder}/{file.kind}s")):
                files.append(entry | fields(file, "kind message_seq"))
        paths = {f"{file['kind']}s/{file['name']}": None if file["missing"] else file["path"] for file in files}
        for name, write in transcript.files_for(thread).items():
            paragraphs = write(thread, messages_of(thread), self.document_paths, paths)
            readable = (f"{paragraph}\n\n".encode() for paragraph in paragraphs)
            yield from self.zip.add(f"{folder}/{name}", readable, thread.updated_at)
        lines = map(as_line, messages_of(thread))
        messages = yield from self.zip.add(f"{folder}/messages.jsonl", lines, thread.updated_at)
        if not Thread.objects.filter(pk=thread_id).exists():
            return None  # The chat was deleted meanwhile, so its messages may have been cut short.
        described = fields(thread, "id title pinned archived metadata created_at updated_at summary summary_through")
        described |= {"sources": thread.sources} if thread.sources else {}
        model = catalog.exported_choice(self.models, routing.own_choice(self.models, thread, self.project))
        return described | {"model": model, "line_end": thread.line_end, "messages": messages, "files": files}
