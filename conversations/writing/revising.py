"""The text of a written file, and its versions. Each version is a file of its own, and none is ever changed.

A Word file does not hold the Markdown that it was made from. The calls that wrote and revised it do, and they go
wherever the conversation goes: into a branch, an export, or another version of an answer.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from conversations.models import Event
from core.errors import BadInput
from core.escaping import one_line

WRITE, REVISE = "write_output_file", "revise_output_file"
FOLDER = "/mnt/user-data/outputs/"
NEAREST_CHARS = 1200


@dataclass
class FileHistory:
    """The versions of one file. It began as `first_text`, or as a copy of the file at the address `copy_of`."""

    first_text: str = ""
    copy_of: str = ""
    paths: list[str] = field(default_factory=list)
    replacements: list[tuple[str, str]] = field(default_factory=list)

    def replacements_through(self, path: str) -> list[tuple[str, str]]:
        later = len(self.paths) - 1 - self.paths.index(path)
        return self.replacements[: len(self.replacements) - later]


def writing_calls(events: Iterable[Event]) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Yield the tool, the arguments and the result of each successful call that wrote or revised a file."""
    arguments: dict[str, dict[str, Any]] = {}
    for message in (event.content for event in events):
        arguments |= {call["id"]: call["args"] for call in message.get("tool_calls", [])}
        if message.get("name") in {WRITE, REVISE} and message.get("status") == "success":
            yield message["name"], arguments.get(message["tool_call_id"], {}), json.loads(message["content"])


def path_asked_for(arguments: dict[str, Any]) -> str:
    return one_line(FOLDER + str(arguments.get("name", "")).strip().removeprefix(FOLDER))


def paths_given(events: Iterable[Event]) -> dict[str, str]:
    """Map the path that the agent asked for to the one that its file got. They differ if the name was taken."""
    return {
        path_asked_for(arguments): result["path"] for tool, arguments, result in writing_calls(events) if tool == WRITE
    }


def histories(events: Iterable[Event]) -> dict[str, FileHistory]:
    """Map the path of every version, and the address of each original, to its file's history.

    A name that was written twice means the later file.
    """
    found: dict[str, FileHistory] = {}
    for tool, arguments, result in writing_calls(events):
        if tool == WRITE:
            written = FileHistory(str(arguments.get("content", "")), paths=[result["path"]])
            found[path_asked_for(arguments)] = found[result["path"]] = written
            continue
        if original := result.get("copy_of"):
            found[original] = FileHistory(copy_of=original)
        if history := found.get(original or result.get("earlier_version", "")):
            history.paths.append(result["path"])
            history.replacements.append((str(arguments.get("old_text", "")), str(arguments.get("new_text", ""))))
            found[result["path"]] = history
    return found


def nearest_passage(text: str, wanted: str) -> str:
    """Return the text around the line that shares the most pairs of letters with `wanted`."""

    def pairs(line: str) -> set[str]:
        return set(re.findall(r"(?=(\w\w))", line.casefold()))

    sought = pairs(wanted)
    stretches = re.finditer(rf".{{1,{NEAREST_CHARS // 3}}}", text)
    best = max(
        stretches, key=lambda line: len((held := pairs(line[0])) & sought) / (len(held | sought) + 1), default=None
    )
    start = max(best.start() - NEAREST_CHARS // 3, 0) if best else 0
    return text[start : start + NEAREST_CHARS]


def replaced(text: str, old: str, new: str) -> str:
    times = text.count(old)
    if times > 1:
        raise BadInput(f"old_text occurs {times} times. Add the words around it, so that it occurs once.")
    if not times:
        raise BadInput(f"old_text is not in the text. Copy it exactly. The nearest is:\n{nearest_passage(text, old)}\n")
    return text.replace(old, new)
