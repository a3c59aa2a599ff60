"""Plays the task cluster's part in tests that need to decide when queued work runs."""

from django.utils.module_loading import import_string
from django_q.models import OrmQ


def queued():
    return [(import_string(row.func()), row.args()) for row in OrmQ.objects.order_by("pk")]


def run_tasks():
    """Run everything queued, due or not, and whatever that queues in turn."""
    while row := OrmQ.objects.order_by("pk").first():
        task, arguments = import_string(row.func()), row.args()
        row.delete()
        task(*arguments)


def drop_tasks_but(name):
    OrmQ.objects.filter(pk__in=[row.pk for row in OrmQ.objects.all() if not row.func().endswith(f".{name}")]).delete()
