"""The searchable text of messages. It leaves out reasoning and tool results."""

from collections.abc import Iterator

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from agent.reasoning import without_reasoning
from conversations import citations
from conversations.models import Event

SEARCHED_TYPES = (Event.Type.HUMAN, Event.Type.AI)
MESSAGES_PER_QUERY = 40


def text_of(message: Event) -> str:
    text: str = message.content["content"]
    if message.event_type == Event.Type.HUMAN:
        attached = ", ".join(message.filenames)
        return f"{text}\n\n{attached}".strip()
    # An answer without a model quotes documents, which may have been purged since.
    if "search_results" in message.extras:
        return ""
    return without_reasoning(text)


def without_refs(text: str, message: Event) -> str:
    """Remove refs, which mean nothing in another chat. Text that only looks like one, such as "(x1000)", stays."""
    cited = set(citations.refs_in(text)) if message.event_type == Event.Type.AI else set()
    if not cited:
        return text
    before = Event.objects.filter(thread_id=message.thread_id, seq__lte=message.seq).defer("metadata")
    naming = before.alias(json=Cast("content", TextField())).filter(json__regex="|".join(cited))
    return citations.remove_refs(text, citations.by_ref(citations.places_in(naming)))


def texts_after(events: QuerySet[Event], seq: int) -> Iterator[tuple[Event, str]]:
    """Yield each message with its text, in order. They are fetched a few at a time, since most callers stop early."""
    searched = events.filter(event_type__in=SEARCHED_TYPES).defer("metadata").order_by("seq")
    while True:
        messages = list(searched.filter(seq__gt=seq)[:MESSAGES_PER_QUERY])
        yield from ((message, text) for message in messages if (text := text_of(message)))
        if len(messages) < MESSAGES_PER_QUERY:
            return
        seq = messages[-1].seq
