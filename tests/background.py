"""Plays the task cluster's part in tests that need to decide when queued work runs."""

from django.utils.module_loading import import_string
from django_q.models import OrmQ

from conversations.tasks import retry_memory


def queued():
    return [(import_string(row.func()), row.args()) for row in OrmQ.objects.order_by("pk")]


def run_tasks():
    """Run everything queued, due or not, and whatever that queues in turn.

    A new retry of memory extraction is left for the next call, since retries go on for as long as a model is down.
    """
    due, left = set(OrmQ.objects.values_list("pk", flat=True)), []
    while row := OrmQ.objects.exclude(pk__in=left).order_by("pk").first():
        task, arguments = import_string(row.func()), row.args()
        if task is retry_memory and row.pk not in due:
            left.append(row.pk)
            continue
        row.delete()
        task(*arguments)


def drop_tasks_but(name):
    OrmQ.objects.filter(pk__in=[row.pk for row in OrmQ.objects.all() if not row.func().endswith(f".{name}")]).delete()
