"""The tool that changes one passage: in a file that the agent wrote, or in a copy of one that it did not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from django.utils.text import normalize_newlines

from agent.tools import Tool, ToolError
from conversations.citations import refs_in
from conversations.models import Thread, ThreadFile
from conversations.search.links import CHATS, link_to, target_of
from conversations.tools import arguments
from conversations.tools.chats import ChatTools, file_written_in
from conversations.tools.lookup import resolve_document
from conversations.tools.outputs import WriteTool, or_nothing_written
from conversations.tools.shelf import ShelfTools
from conversations.writing import formats, revising
from conversations.writing.citing import with_sources_named
from conversations.writing.materials import ChatMaterials
from conversations.writing.revising import FOLDER, FileHistory
from core.errors import BadInput
from core.escaping import one_line
from documents import notes
from documents.filetypes import extension
from documents.models import Document, StoredFile
from documents.names import MAX_NAME_BYTES, cut_to_bytes
from documents.tables.engine.formulas import formulas_in
from documents.text.reading import with_text

REVISE = "Replace one passage in a file that you wrote, or in a copy of a text file or text document (name: its id)."
ONLY_TEXT = "Only text of up to 1 MiB, and what you wrote, can be revised. Read this file and write it anew."
ORIGIN_IS_GONE = "The chat in which this file was first written no longer has it. Read the file and write it anew."
NEW_VERSION = "Give the user this version's path."
NEW_COPY = "The original is unchanged. Give the user this copy's path: only they can put it on the shelf."
# A copy of a copy is rebuilt through every chat that it came by.
MAX_CHATS = 20


def name_of_version(first_name: str, number: int) -> str:
    """Turn `report.docx` into `report_v2.docx`, for example."""
    first = PurePosixPath(first_name)
    own_number = re.search(r"_v(\d{1,3})$", first.stem)
    ending = f"_v{number - 1 + int(own_number[1]) if own_number else number}{first.suffix}"
    stem = first.stem[: own_number.start()] if own_number else first.stem
    return cut_to_bytes(stem, MAX_NAME_BYTES - len(ending.encode())) + ending


def histories_in(thread: Thread) -> dict[str, FileHistory]:
    return revising.histories(thread.messages().iterator())


@dataclass(frozen=True)
class Draft:
    """The text that a file was made from."""

    text: str
    copied_from: Sequence[ChatMaterials] = field(default_factory=list)
    # A copy of a text file keeps its line ends and its byte order mark.
    stored_as: notes.EditableText | None = None

    @classmethod
    def of_text_file(cls, file: StoredFile) -> "Draft":
        file = with_text(file, lambda: False) if file.size_bytes <= notes.MAX_BYTES else file
        if not notes.is_editable(file) or extension(file.name) in formats.FROM_MARKDOWN:
            raise BadInput(ONLY_TEXT)
        stored = notes.editable_text(file)
        return cls(stored.text, stored_as=stored)

    def like_its_original(self, made: formats.GeneratedFile, text: str) -> formats.GeneratedFile:
        """The user's own cells keep their = or @. They only get an apostrophe if the agent adds such a cell."""
        if self.stored_as is None:
            return made
        result = made.data.decode("utf-8-sig")
        if formats.NO_FORMULAS in made.warnings and not refs_in(text) and formulas_in(text) <= formulas_in(self.text):
            return formats.GeneratedFile(self.stored_as.encoded(text))
        return replace(made, data=self.stored_as.encoded(result))


@dataclass(frozen=True)
class ReviseTool:
    writer: WriteTool
    shelf: ShelfTools | None
    chats: ChatTools | None

    @property
    def thread(self) -> Thread:
        return self.writer.thread

    def tool(self, *, is_offered: bool) -> Tool:
        takes = arguments.RevisionFromAnyChat if self.chats else arguments.Revision
        return Tool(revising.REVISE, REVISE, takes, self.revise, delivers=True, is_offered=is_offered)

    def revise(self, name: str, old_text: str, new_text: str, link: str = "") -> dict[str, Any]:
        """Revise the newest version whichever is named, so that several calls in one reply add up."""
        with or_nothing_written():
            written, chat = histories_in(self.thread), ChatMaterials(self.thread)
            link = "" if target_of(link)[0] == self.thread.pk else link
            history = None if link else written.get(one_line(FOLDER + name.removeprefix(FOLDER)))
            if history is None:
                address, original = self.original(name, link, list(written))
                history = written.get(address)
            if history is None:
                history, draft = FileHistory(copy_of=address), self.draft_of(original)
                name, about = name_of_version(original.name, 2), {"copy_of": address, "note": NEW_COPY}
            else:
                draft = self.draft_from(chat, history, history.paths[-1])
                name = name_of_version(history.paths[0].removeprefix(FOLDER), len(history.paths) + 1)
                about = {"earlier_version": history.paths[-1], "note": NEW_VERSION}

            old, new = (chat.naming_sources(each, name) for each in (old_text, new_text))
            if draft.stored_as:
                old, new = normalize_newlines(old), normalize_newlines(new)
            text = revising.replaced(draft.text, old, new)
            added = "\n".join([new, *(each for _old, each in history.replacements)])
            made = formats.make(name, text, chat.for_text(text, draft.copied_from, added))
            # A text file's earlier citations have become words, so only the new ones can be checked.
            doubts = chat.doubts_in(
                text if extension(name) in formats.FROM_MARKDOWN else new_text, name, draft.copied_from
            )
            return self.writer.store(name, draft.like_its_original(made, text), doubts) | about

    def original(self, name: str, link: str, revisable: list[str]) -> tuple[str, Document | ThreadFile]:
        """Return a file that this chat has not written, and the address under which its copy is remembered."""
        if link:
            other = self.other_chat(link)
            history = histories_in(other).get(one_line(FOLDER + name.rpartition("/")[2]))
            file = file_written_in(other, history.paths[-1] if history else name)
            return f"{link_to(file.thread_id)}/{one_line(file.name)}", file
        for file in self.thread.files_for_the_agent().only("kind", "name"):
            if one_line(name) in (one_line(file.name), one_line(file.virtual_path)):
                return one_line(file.virtual_path), ThreadFile.objects.get(pk=file.pk)
        names = ", ".join([path.removeprefix(FOLDER) for path in revisable if path.startswith(FOLDER)][-10:])
        unknown = f"This conversation has no such file (you wrote: {names or 'none'})."
        if self.shelf is None:
            raise BadInput(unknown)
        try:
            document = resolve_document(self.shelf.project, self.shelf.documents(), name)
        except ToolError as error:
            raise BadInput(f"{unknown} As a document: {error}") from None
        return document.pk, document

    def other_chat(self, link: str) -> Thread:
        if self.chats is None:
            raise BadInput(ORIGIN_IS_GONE)
        return self.chats.chat_at(link)

    def draft_of(self, file: Document | ThreadFile) -> Draft:
        if isinstance(file, Document) or file.thread_id == self.thread.pk:
            return Draft.of_text_file(file)
        if extension(file.name) not in formats.FROM_MARKDOWN:
            return Draft.of_text_file(file)
        return self.draft_in_other_chat(f"{link_to(file.thread_id)}/{one_line(file.name)}", MAX_CHATS)

    def draft_in_other_chat(self, address: str, chats_left: int) -> Draft:
        thread_id, _, name = address.removeprefix(CHATS).partition("/")
        try:
            chat = ChatMaterials(self.other_chat(thread_id))
        except ToolError:
            raise BadInput(ORIGIN_IS_GONE) from None
        history = histories_in(chat.thread).get(FOLDER + name)
        if not (history and FOLDER + name in history.paths and chats_left):
            raise BadInput(ONLY_TEXT)
        draft = self.draft_from(chat, history, FOLDER + name, chats_left - 1)
        return replace(draft, copied_from=[chat, *draft.copied_from])

    def draft_from(self, chat: ChatMaterials, history: FileHistory, path: str, chats_left: int = MAX_CHATS) -> Draft:
        """Rebuild the version at `path`. A copy of a text file is read as stored, so it outlives its original."""
        if history.copy_of and extension(path) not in formats.FROM_MARKDOWN:
            files = chat.thread.files_in_line().only("kind", "name")
            ids = [file.pk for file in files if one_line(file.virtual_path) == path]
            if (file := ThreadFile.objects.filter(pk__in=ids).first()) is None:
                raise BadInput("That file has been deleted.")
            return Draft.of_text_file(file)
        first = self.draft_in_other_chat(history.copy_of, chats_left) if history.copy_of else Draft(history.first_text)
        text = chat.naming_sources(first.text, path)
        for old, new in history.replacements_through(path):
            if chat.naming_sources(old, path) not in text:
                # Word files once named their sources in words, and a stored revision may quote those.
                text, old = (with_sources_named(each, chat.given) for each in (text, old))
            text = text.replace(chat.naming_sources(old, path), chat.naming_sources(new, path), 1)
        return replace(first, text=text)
