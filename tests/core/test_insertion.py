import pytest
from django.db import IntegrityError
from django.utils import timezone

from conversations.models import Event
from core.insertion import ROWS_PER_STATEMENT, Insertion

NOW = timezone.now()


def messages(thread_id, count):
    content = {"content": "100% %s '预算'", "tool_calls": []}
    return [Event(thread_id=thread_id, seq=seq, content=content, created_at=NOW) for seq in range(count)]


def stored(thread_id):
    return [
        row | {"id": 0, "thread_id": ""} for row in Event.objects.filter(thread_id=thread_id).order_by("seq").values()
    ]


def test_it_stores_what_bulk_create_would_and_only_when_saved(db):
    Event.objects.bulk_create(messages("usual", ROWS_PER_STATEMENT + 1))
    insertion = Insertion([], messages("ours", ROWS_PER_STATEMENT + 1))
    assert stored("ours") == []
    insertion.save()
    assert stored("ours") == stored("usual")


def test_a_row_that_is_there_is_an_error_unless_ignored(db):
    Insertion(messages("chat", 1)).save()
    Insertion(messages("chat", 2), ignore_conflicts=True).save()
    assert len(stored("chat")) == 2
    with pytest.raises(IntegrityError):
        Insertion(messages("chat", 1)).save()
