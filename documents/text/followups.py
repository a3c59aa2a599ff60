"""Queues the tasks that need a file's text: indexing, the rest of its scans, tables and the summary."""

from core.background import MODEL_CALLS, SCANS, enqueue
from documents.models import Document, StoredFile, TableState, TextStatus


def queue(file: StoredFile) -> None:
    if not file.indexed:
        enqueue("documents.tasks.index_file", file._meta.label, file.pk, lane=file.owner_id)
    if file.is_scanning:
        enqueue("documents.tasks.scan", lane=SCANS)
    if file.table_state == TableState.DUE and file.text_status == TextStatus.READY:
        enqueue("documents.tasks.build_tables", file._meta.label, file.pk, lane=file.owner_id)
    if isinstance(file, Document) and file.summary_due and file.text_status == TextStatus.READY:
        enqueue("documents.tasks.summarize_next", lane=MODEL_CALLS)
