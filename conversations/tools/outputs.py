"""The tool that writes files for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from agent.tools import Tool, ToolError
from conversations import files
from conversations.models import Thread
from conversations.tools import arguments
from conversations.writing import formats, revising
from conversations.writing.materials import ChatMaterials
from conversations.writing.revising import FOLDER
from core.errors import DomainError
from core.escaping import one_line
from core.users import AuthUser
from documents.models import SourceKind
from documents.names import clean_name

WRITE = "Give the user a text file, or a .pdf, .docx or .xlsx from Markdown. ![](path) adds a chart or picture."
RENAMED = "The name was taken, so the file has another. Give the user this path."


@contextmanager
def or_nothing_written() -> Iterator[None]:
    try:
        yield
    except DomainError as error:
        raise ToolError(f"{error} Nothing was written.") from None


@dataclass(frozen=True)
class WriteTool:
    user: AuthUser
    thread: Thread

    def tool(self) -> Tool:
        return Tool(revising.WRITE, WRITE, arguments.Output, self.write, delivers=True)

    def write(self, name: str, content: str) -> dict[str, Any]:
        with or_nothing_written():
            name, chat = clean_name(name.removeprefix(FOLDER)), ChatMaterials(self.thread)
            text = chat.naming_sources(content, name)
            return self.store(name, formats.make(name, text, chat.for_text(text)))

    def store(self, name: str, made: formats.GeneratedFile) -> dict[str, Any]:
        [file] = files.add_files(self.user, self.thread.pk, [(name, [made.data])], kind=SourceKind.OUTPUT)
        stored = {"name": one_line(file.name), "path": one_line(file.virtual_path), "size_bytes": file.size_bytes}
        warnings = [*made.warnings, *([RENAMED] if file.name != name else [])]
        return stored | ({"warning": " ".join(warnings)} if warnings else {})
