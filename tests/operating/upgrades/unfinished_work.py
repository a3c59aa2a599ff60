"""The work that a fixture's queued tasks have yet to do. These functions run in the installation's own shell."""

import json
import time

from django_q.models import OrmQ

from conversations.models import Event, Thread
from documents.models import Document
from projects.models import Fact
from reviews.models import Review
from tests.client import eventually
from tests.operating.upgrades.harbour import KILN
from tests.operating.work import PATIENCE
from transfer.models import UnfinishedImport


def undone():
    """The tasks whose work is still there."""
    rows, unread = Document.objects.filter, Document.objects.exclude(text_status="ready")
    has_work = {
        "extract": unread.filter(name="agenda.docx").exists(),
        "scan": unread.filter(name="scan.pdf").exists(),
        "read_outdated": rows(name="tides.html", text_version=0).exists(),
        "index_file": rows(name="tugs.txt", indexed=False).exists(),
        "index_backlog": rows(name="buoys.txt", indexed=False).exists(),
        "relabel": rows(label_due=True).exists(),
        "build_tables": rows(name="dues.csv", table_state="due").exists(),
        "build_backlog": rows(name="cargo.csv", table_state="due").exists(),
        "summarize_next": rows(name="tugs.txt", summary=None).exists(),
        "remember": not Fact.objects.filter(content=KILN).exists(),
        "index_chats": Thread.objects.filter(title=KILN, indexed=None).exists(),
        "delete_strays": Event.objects.exclude(thread_id__in=Thread.with_deleted.values("pk")).exists(),
        "finish_deleting": Thread.with_deleted.filter(is_deleted=True).exists(),
        "run_reviews": Review.objects.filter(status="running").exists(),
        "finish_erasing": Review.objects.filter(is_erased=True).exists(),
        "queue_reading": unread.filter(name="lease.pdf").exists(),
        "abandon_if_dead": UnfinishedImport.objects.exists(),
    }
    return {task for task, is_undone in has_work.items() if is_undone}


def print_state():
    print(json.dumps({"queue": {row.pk: row.func() for row in OrmQ.objects.all()}, "undone": list(undone())}))


def wait_for(row_ids, tasks):
    def are_done():
        time.sleep(0.3)
        return not OrmQ.objects.filter(pk__in=row_ids).exists() and not undone() & tasks

    try:
        eventually(are_done, 4 * PATIENCE)
    finally:
        print_state()
