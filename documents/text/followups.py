"""What follows once a file's text is known."""

from core.background import MODEL_CALLS, enqueue
from documents.models import Document, StoredFile, TableState, TextStatus
from documents.search import index
from documents.tables import building
from documents.text import summaries


def queue(file: StoredFile) -> None:
    if not file.indexed:
        enqueue(index.index_document, file.pk, file._meta.label, lane=file.owner_id)
    if file.table_state == TableState.DUE and file.text_status == TextStatus.READY:
        enqueue(building.build, file._meta.label, file.pk, lane=file.owner_id)
    if isinstance(file, Document) and file.summary_due and file.text_status == TextStatus.READY:
        enqueue(summaries.summarize_next, lane=MODEL_CALLS)
