"""A queued task names its function by a dotted path, and every task now lives in its app's tasks.py."""

from typing import Any

from django.core.signing import BadSignature
from django.db import migrations
from django_q.signing import SignedPackage

MOVED = {
    "conversations.branching.delete_strays": "conversations.tasks.delete_strays",
    "conversations.deleting.finish_deleting": "conversations.tasks.finish_deleting",
    "conversations.memory.batching.remember": "conversations.tasks.remember",
    "conversations.search.index.index_chats": "conversations.tasks.index_chats",
    "documents.search.index.index_backlog": "documents.tasks.index_backlog",
    "documents.search.index.index_document": "documents.tasks.index_file",
    "documents.search.labels.catch_up": "documents.tasks.relabel",
    "documents.summaries.summarize_next": "documents.tasks.summarize_next",
    "documents.tables.building.build": "documents.tasks.build_tables",
    "documents.tables.building.build_backlog": "documents.tasks.build_backlog",
    "documents.text.extraction.extract": "documents.tasks.extract",
    "documents.text.extraction.scan": "documents.tasks.scan",
    "documents.text.rereading.read_outdated": "documents.tasks.read_outdated",
    "transfer.importing.queue_reading": "transfer.tasks.queue_reading",
    "transfer.unfinished.abandon_if_dead": "transfer.tasks.abandon_if_dead",
}


def label_first(file_id: str, label: str = "documents.Document") -> tuple[str, str]:
    return label, file_id


def move_queued_tasks(apps: Any, editor: Any) -> None:
    queue = apps.get_model("django_q", "OrmQ").objects
    for row_id, payload in queue.values_list("pk", "payload"):
        try:
            task = SignedPackage.loads(payload)
        except BadSignature:
            continue  # It was signed with an earlier secret key, so the cluster will drop it.
        if path := MOVED.get(task["func"]):
            arguments = label_first(*task["args"]) if path == "documents.tasks.index_file" else task["args"]
            queue.filter(pk=row_id).update(payload=SignedPackage.dumps(task | {"func": path, "args": arguments}))


class Migration(migrations.Migration):
    dependencies = [("deerflow_site", "0001_initial"), ("transfer", "0001_move_queued_imports")]
    operations = [migrations.RunPython(move_queued_tasks, migrations.RunPython.noop)]
