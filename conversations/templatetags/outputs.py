from django import template

from conversations.models import ThreadFile
from conversations.pages.cited_claims import Doubts
from conversations.pages.transcript import Turn
from conversations.writing import revising
from core.escaping import one_line
from documents.filetypes import extension
from documents.models import SourceKind

register = template.Library()


@register.filter
def is_written_document(file: ThreadFile) -> bool:
    return file.kind == SourceKind.OUTPUT and extension(file.name) in {"docx", "md", "markdown"}


@register.simple_tag
def outputs_of(turn: Turn) -> dict[str, list[ThreadFile]]:
    """Split a turn's files into the newest versions and those that the turn went on to revise."""
    revised = {result.get("earlier_version") for _tool, _asked, result in revising.writing_calls(turn.events)}
    return {
        "newest": [file for file in turn.outputs if one_line(file.virtual_path) not in revised],
        "earlier": [file for file in turn.outputs if one_line(file.virtual_path) in revised],
    }


@register.filter
def doubts_about(turn: Turn, file: ThreadFile) -> Doubts:
    results = (result for _tool, _asked, result in revising.writing_calls(turn.events))
    found = next((each.get("not_in_sources") for each in results if each["path"] == one_line(file.virtual_path)), None)
    return Doubts(found["quotations"], found["figures"]) if found else Doubts()
