"""The tool that writes files for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from agent.tools import Tool, ToolError
from conversations import files
from conversations.models import Thread
from conversations.pages.cited_claims import Doubts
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
DOUBTED = "The cited sources lack these. Revise what you misquoted. A figure that you worked out may stay."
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
            return self.store(name, formats.make(name, text, chat.for_text(text)), chat.doubts_in(content, name))

    def store(self, name: str, made: formats.GeneratedFile, doubts: Doubts) -> dict[str, Any]:
        [file] = files.add_files(self.user, self.thread.pk, [(name, [made.data])], kind=SourceKind.OUTPUT)
        stored: dict[str, Any] = {
            "name": one_line(file.name),
            "path": one_line(file.virtual_path),
            "size_bytes": file.size_bytes,
        }
        warnings = [*made.warnings, *([RENAMED] if file.name != name else [])]
        if doubts.quotations or doubts.figures:
            stored["not_in_sources"] = asdict(doubts)
            warnings.append(DOUBTED)
        return stored | ({"warning": " ".join(warnings)} if warnings else {})
