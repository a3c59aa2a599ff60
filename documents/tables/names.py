"""A table's name keeps meaning its file, so that a saved query never reads another file's numbers.

`StoredFile.table_names` holds the name of each data table by its key. An auxiliary table is named after its data table.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

from django.db.models import QuerySet

from documents import paths
from documents.models import Document, StoredFile
from documents.tables.computed import computed_from

AUXILIARY_ROLES = ("set_aside", "odd_cells", "cells")


def names_in(files: QuerySet[StoredFile]) -> set[str]:
    stored = files.filter(table_state__isnull=False).order_by().values_list("table_names", flat=True)
    return {name for names in stored for name in names.values()}


def names_in_trash(file: StoredFile) -> tuple[dict[str, str], set[str]]:
    """The names of the document that was last trashed at this one's path or with its content, and all the others."""
    inherited: dict[str, str] = {}
    moved: dict[str, str] = {}
    reserved: set[str] = set()
    if isinstance(file, Document):
        trash = Document.objects.trashed().filter(project_id=file.project_id, table_state__isnull=False)
        for folder, name, sha256, names in trash.values_list("folder", "name", "sha256", "table_names"):
            if folder == file.folder and name in paths.spellings(file.name):
                inherited = names | inherited
            elif sha256 == file.sha256 and (name == file.name or file.synced_from):
                moved = names | moved
            else:
                reserved.update(names.values())
    return moved | inherited, reserved


def assign(file: StoredFile, entries: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """The file's names, with one for each new table. The caller holds the lock on its neighbours."""
    in_use = names_in(file.neighbours().exclude(pk=file.pk))
    inherited, reserved = names_in_trash(file)
    # The name of a sheet that is gone stays with the file, in case a later version has that sheet again.
    names = {key: name for key, name in file.table_names.items() if name not in in_use}
    wanted = {entry["key"]: entry["name"] for entry in entries if not entry["auxiliary"]}
    names |= {
        key: name for key, name in inherited.items() if key not in names and name not in {*in_use, *names.values()}
    }
    taken = in_use | reserved | {names[key] for key in wanted if key in names}
    taken |= {table.name for table in computed_from(file.shelf())}
    if not isinstance(file, Document):
        taken |= names_in(file.shelf())
    taken |= {f"{name}_{role}" for name in taken for role in AUXILIARY_ROLES}
    for key, name in wanted.items():
        if key not in names:
            choices = chain([name], (f"{name}_{number}" for number in count(2)))
            names[key] = next(choice for choice in choices if choice not in taken)
            taken.add(names[key])
    current = {names[key] for key in wanted}
    return {key: name for key, name in names.items() if key in wanted or name not in current}


def give_way(restored: Sequence[Document]) -> None:
    """A name that was taken during a document's time in the trash stays with its new holder.

    The documents are back on one shelf, and the caller holds its project's lock.
    """
    named = [document for document in restored if document.table_names]
    in_use = names_in(named[0].shelf().exclude(pk__in=[each.pk for each in named])) if named else set()
    for document in named:
        if in_use.intersection(document.table_names.values()):
            document.table_names = {
                key: f"{name}_{document.pk[:6]}" if name in in_use else name
                for key, name in document.table_names.items()
            }
            document.save(update_fields=["table_names"])
        in_use.update(document.table_names.values())
