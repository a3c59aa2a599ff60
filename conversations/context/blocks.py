"""The text of the blocks that a run is given."""

import html
import json
from collections.abc import Callable, Iterable, Mapping, Sequence

from django.conf import settings

from core.escaping import neutralize, one_line
from documents import listing
from documents.models import Document, TableState, TextStatus
from documents.search import languages
from documents.tables.catalog import Table
from projects.facts import render
from projects.models import Fact, Project

TABLES_NAMED = 8
COLUMNS_NAMED = 30
LIMITED = "The user has limited this chat to these sources. Use no other document, even one that you read earlier."
SOURCES_GONE = "The user limited this chat to sources that are no longer on the shelf. Tell them to choose others."


def format_size(size: float) -> str:
    if size < 1024:
        return f"{size:.0f} B"
    for unit in ("KB", "MB", "GB"):  # noqa: B007
        size /= 1024
        if round(size, 1) < 1024:
            break
    return f"{size:.1f} {unit}"


def project_block(project: Project, facts: Iterable[Fact]) -> str:
    name = html.escape(" ".join(project.name.splitlines()))
    instructions = neutralize(project.instructions) if project.instructions.strip() else ""
    body = "\n\n".join(filter(None, [instructions, render(facts)]))
    return "\n".join(filter(None, [f'<project id="{project.pk}" name="{name}">', body, "</project>"]))


def memory_block(facts: Iterable[Fact]) -> str | None:
    rendered = render(facts)
    return f"<memory>\n{rendered}\n</memory>" if rendered else None


def table_list(tables: Sequence[Table], *, with_columns: bool) -> str:
    def described(table: Table) -> str:
        columns = table.entry["columns"]
        if not with_columns or len(columns) > COLUMNS_NAMED:
            return table.name
        return f"{table.name}({', '.join(one_line(json.dumps(name, ensure_ascii=False)) for name in columns)})"

    more = [f"{len(tables) - TABLES_NAMED} more"] if len(tables) > TABLES_NAMED else []
    return ", ".join([*map(described, tables[:TABLES_NAMED]), *more])


def index_entry(
    document: Document, tables: Sequence[Table] = (), *, with_summary: bool = False, with_columns: bool = False
) -> str:
    details = f"{format_size(document.size_bytes)}, modified {document.updated_at:%Y-%m-%d}"
    entry = f"- id={document.pk} | {one_line(document.path)} ({details})"
    if tables:
        entry += f" [tables: {table_list(tables, with_columns=with_columns)}]"
    elif document.table_state == TableState.ON_REQUEST and document.text_status == TextStatus.READY:
        entry += " [has tables]"
    return f"{entry} — {one_line(document.summary)}" if document.summary and with_summary else entry


def language_lines(shelf_languages: Sequence[str]) -> list[str]:
    """The rules say that the documents are in English unless this line is there."""
    known = [language for language in shelf_languages if language]
    return [f"Languages: {', '.join(known).title()}. Search in each."] if {*known} - {languages.DEFAULT} else []


def overflow_note(shown: int, total: int) -> str:
    """Without this note, models assume that the documents shown are the whole shelf."""
    note = f"…and {total - shown} more — call list_project_documents to list them all"
    note += f". Only {shown} of the shelf's {total} documents are named above"
    if settings.CONFIG.projects.search_enabled:
        note += f"; search_project_documents and find_in_project_documents look in all {total}"
    return f"{note}."


def folder_lines(counts: Mapping[str, int], max_bytes: int) -> list[str]:
    """List as many folders as fit, preferring the outermost, and among those the fullest."""
    known = listing.every_folder(counts)
    heading = "Folders, each with the documents in and beneath it (the tools take one as `folder`):"
    lines, size = {}, len(f"{heading}\n…and {len(known)} more folders\n".encode())
    for folder in sorted(known, key=lambda folder: (folder.path.count("/"), -folder.documents)):
        line = f"- {one_line(folder.path)}/ ({folder.documents})"
        size += len(line.encode()) + 1
        if size > max_bytes:
            break
        lines[folder] = line
    more = [f"…and {len(known) - len(lines)} more folders"] if len(lines) < len(known) else []
    return [heading, *(lines[folder] for folder in known if folder in lines), *more] if lines else []


def index_of(entries: Sequence[str], total: int, remarks: Sequence[str], overview: Sequence[str] = ()) -> str:
    rest = [overflow_note(len(entries), total), *overview] if total > len(entries) else []
    return "\n".join([f'<documents count="{total}" shown="{len(entries)}">', *remarks, *entries, *rest, "</documents>"])


def documents_block(
    documents: Sequence[Document],
    total: int,
    max_bytes: int,
    count_folders: Callable[[], Mapping[str, int]] = dict,
    tables: Iterable[Table] = (),
    *,
    shelf_languages: Sequence[str] = (),
    is_limited: bool = False,
) -> tuple[str | None, int]:
    """Return the index and how many entries it shows. If some are left out, folders get up to half of the room."""
    remarks = [*([LIMITED if total else SOURCES_GONE] if is_limited else []), *language_lines(shelf_languages)]
    tables_of: dict[str, list[Table]] = {document.pk: [] for document in documents}
    for table in tables:
        if table.file.pk in tables_of and not table.is_auxiliary:
            tables_of[table.file.pk].append(table)

    def room_beside(entries: Sequence[str], overview: Sequence[str] = ()) -> int:
        return max_bytes - len(index_of(entries, total, remarks, overview).encode())

    entries, size = [], 0
    for document in documents:
        entries.append(index_entry(document, tables_of[document.pk]))
        size += len(entries[-1].encode())
        if size > max_bytes:
            break
    overview: list[str] = []
    if len(entries) < total or room_beside(entries) < 0:
        overview = folder_lines(count_folders(), room_beside([]) // 2)
    while (room := room_beside(entries, overview)) < 0 and entries:
        entries.pop()
    # Summaries and columns spare the model a call, but get only the room that no document's name needs.
    for at, document in enumerate(documents[: len(entries)]):
        own = tables_of[document.pk]
        for with_columns in [True, False] if own else [False] if document.summary else []:
            longer = index_entry(document, own, with_summary=True, with_columns=with_columns)
            if (growth := len(longer.encode()) - len(entries[at].encode())) <= room:
                entries[at], room = longer, room - growth
                break
    return index_of(entries, total, remarks, overview) if total or is_limited else None, len(entries)
