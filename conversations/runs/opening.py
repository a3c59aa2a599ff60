"""What a run reads of its chat before it asks the model."""

from dataclasses import dataclass

from conversations.context.pinning import Pinned
from conversations.models import Event, Thread


@dataclass(frozen=True)
class Opening:
    pinned: Pinned
    history: list[Event]
    has_files: bool
    has_tables: bool


def opening_of(thread: Thread, pinned: Pinned) -> Opening:
    """Read on the request's connection, which is open already, but after admission, since a history can be long."""
    history = list(thread.messages().filter(seq__gt=thread.summary_through)) if pinned.model else []
    table_states = list(thread.files_for_the_agent().values_list("table_state", flat=True))
    has_tables = any(table_states) or bool(pinned.project and pinned.project.has_tables)
    return Opening(pinned, history, bool(table_states), has_tables)
