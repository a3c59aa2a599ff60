"""Stored tables are built again with the new reading, under the names that they had. This covers the shelves too."""

from collections import defaultdict
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Exists, OuterRef, Q

DOCUMENTS = r"\.(pdf|doc[xm]?|dotx|odt|rtf|x?html?|mht(ml)?|eml|msg|ppt[xm]?|ppsx?|potx|odp|epub)$"


def record_names(files: Any, file_id: str, tables: list[dict[str, Any]], taken: set[str]) -> set[str]:
    """A name that was in use used to gain the start of the file's id, each time that the tables were listed."""
    names = {}
    for table in tables:
        name = table["name"]
        names[f"{table['sheet'] or ''}#1"] = f"{name}_{file_id[:6]}" if name in taken else name
    if names:
        files.filter(pk=file_id).update(table_names=names)
    return set(names.values())


def keep_names(apps: Apps, schema_editor: object) -> None:
    documents = apps.get_model("documents", "Document").objects
    chat_files = apps.get_model("conversations", "ThreadFile").objects
    on_shelf: defaultdict[str, set[str]] = defaultdict(set)
    in_chat: defaultdict[str, set[str]] = defaultdict(set)
    rows = documents.filter(table_state__isnull=False).order_by("-created_at", "pk")
    for pk, project_id, trashed_at, tables in list(rows.values_list("pk", "project_id", "trashed_at", "tables")):
        taken = set() if trashed_at else on_shelf[project_id]
        taken |= record_names(documents, pk, tables, taken)
    attached = chat_files.filter(table_state__isnull=False).order_by("-created_at", "pk")
    for pk, thread_id, project_id, tables in list(
        attached.values_list("pk", "thread_id", "thread__project_id", "tables")
    ):
        in_chat[thread_id] |= record_names(chat_files, pk, tables, on_shelf[project_id] | in_chat[thread_id])


def mark_for_building(apps: Apps, schema_editor: object) -> None:
    passages = apps.get_model("documents", "Passage").objects.filter(file_id=OuterRef("pk"))
    has_table = Exists(passages.filter(Q(text__contains="| --- | --- |") | Q(text__contains="|---|---|")))
    for files in (
        apps.get_model("documents", "Document").objects,
        apps.get_model("conversations", "ThreadFile").objects,
    ):
        files.filter(table_state="built").update(table_state="due")
        unmarked = files.filter(table_state=None, text_status="ready")
        unmarked.filter(name__iregex=r"\.(jsonl|ndjson)$").update(table_state="due")
        unmarked.filter(name__iendswith=".json").update(table_state="asked")
        unmarked.filter(name__iregex=DOCUMENTS).filter(has_table | Q(indexed=False)).update(table_state="asked")


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0013_table_names_and_corrections"),
        ("documents", "0010_table_names_and_corrections"),
    ]

    operations = [
        migrations.RunPython(keep_names, migrations.RunPython.noop),
        migrations.RunPython(mark_for_building, migrations.RunPython.noop),
    ]
