"""Everything a run knows about its project and its chat, read once as it starts. Nothing in a request can reach it.

Admission reads the `Basis` under the thread's lock. `pin` adds what grows with the shelf or the chat, outside the lock.
"""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from agent.catalog import Model, all_models
from agent.models import SMALL_CONTEXT_TOKENS
from conversations import routing
from conversations.context import blocks
from conversations.models import Event, Thread
from core.users import AuthUser
from documents.comparing.versions import earlier_versions
from documents.filetypes import WRITTEN_AS_TEXT, named_kind
from documents.listing import direct_counts
from documents.models import Document, DocumentQuerySet, TableState
from documents.tables import catalog
from projects import memory
from projects.access import Access, get_project
from projects.models import Fact, Project

logger = logging.getLogger(__name__)

MAX_REVIEWS_NAMED = 10
INDEX_FIELDS = ("name", "folder", "size_bytes", "updated_at", "summary", "table_state", "text_status", "index_language")


@dataclass(frozen=True)
class Basis:
    """The chat's project and model, and the facts that are in force."""

    project: Project | None
    model: Model | None
    # There are models, but the thread's own is no longer among them.
    model_was_removed: bool
    personal_facts: list[Fact]
    project_facts: list[Fact]


@dataclass(frozen=True)
class PinnedProject:
    project: Project
    block: str
    index: str | None
    shown: int
    total: int
    has_tables: bool
    review_tables: list[str]
    has_other_chats: bool
    can_compare: bool
    has_text_files: bool


@dataclass(frozen=True)
class Pinned:
    model: Model | None
    project: PinnedProject | None
    memory_block: str | None
    # These are the current line's messages after its summary, and the table state of each file that the agent may use.
    history: list[Event]
    table_states: list[str | None]

    def blocks(self) -> list[str]:
        """The request-only user messages that go just before the current turn."""
        project = self.project and "\n".join(filter(None, [self.project.block, self.project.index]))
        return [block for block in (self.memory_block, project) if block]

    def fingerprints(self) -> dict[str, str | None]:
        """Return what the journal keeps of the blocks."""
        texts = {
            "content_sha256": self.memory_block,
            "project_context_revision": self.project.block if self.project else None,
            "project_shelf_revision": self.project.index if self.project else None,
        }
        return {key: hashlib.sha256(text.encode()).hexdigest() if text else None for key, text in texts.items()}


def index_limit(model: Model | None) -> int:
    """In a small context the index would leave no room for what the documents say."""
    limit = int(settings.CONFIG.projects.shelf_index_max_bytes)
    return min(limit, model.context_tokens // 4) if model and model.context_tokens < SMALL_CONTEXT_TOKENS else limit


def newest_with_total(shelf: DocumentQuerySet) -> tuple[list[Document], int]:
    limit = settings.CONFIG.projects.shelf_index_max_entries
    newest = list(shelf.only(*INDEX_FIELDS)[: limit + 1])
    if len(newest) <= limit:
        return newest, len(newest)
    # Documents may have left since the rows were read, and the total must not contradict those.
    return newest[:limit], max(shelf.count(), len(newest))


def languages_of(shelf: DocumentQuerySet, newest: list[Document], total: int) -> list[str]:
    if total == len(newest):
        return sorted({document.index_language for document in newest})
    return list(shelf.order_by("index_language").values_list("index_language", flat=True).distinct())


def tables_of(documents: list[Document], thread: Thread) -> list[catalog.Table]:
    """Return the documents' built tables, under the names that they have in this chat."""
    ids = [document.pk for document in documents if document.table_state == TableState.BUILT]
    if not ids:
        return []
    return list(catalog.current([Document.objects.filter(pk__in=ids), thread.files_in_line()]).tables.values())


def facts_for(model: Model | None, facts: list[Fact]) -> list[Fact]:
    return [fact for fact in facts if not fact.server or (model and fact.server == model.server)]


def read_basis(user: AuthUser, thread: Thread) -> Basis:
    # Facts are read first, so one that is being moved into the instructions may show twice, but is never missed.
    personal, own = memory.facts_in_force(user, thread.project_id) if settings.CONFIG.memory.enabled else ([], [])
    project = get_project(user, thread.project_id, Access.READ) if thread.project_id else None
    models = all_models()
    model = routing.model_of(models, thread, project)
    return Basis(project, model, bool(models) and model is None, facts_for(model, personal), facts_for(model, own))


def pin_project(project: Project, basis: Basis, thread: Thread) -> PinnedProject:
    shelf, is_limited = thread.visible_documents(), thread.sources is not None
    newest, total = newest_with_total(shelf)
    limit = index_limit(basis.model)
    index, shown = blocks.documents_block(
        newest,
        total,
        limit,
        lambda: direct_counts(shelf.filter(folder__gt="")),
        tables_of(newest, thread),
        shelf_languages=languages_of(shelf, newest, total),
        is_limited=is_limited,
    )
    has_tables = any(each.table_state for each in newest) or (total > len(newest) and catalog.tabular(shelf).exists())
    review_tables = list(project.reviews.live().about(shelf).values_list("table_name", flat=True)[:MAX_REVIEWS_NAMED])
    # Other chats quote other documents, so a chat that is limited to some does not read them.
    has_other_chats = not is_limited and routing.neighbours_of(thread, project).exists()
    block = blocks.project_block(project, basis.project_facts)
    can_compare = total > 1 or (total == 1 and earlier_versions(project.pk, shelf).exists())
    has_text_files = total > len(newest) or any(named_kind(each.name) in {None, *WRITTEN_AS_TEXT} for each in newest)
    return PinnedProject(
        project, block, index, shown, total, has_tables, review_tables, has_other_chats, can_compare, has_text_files
    )


def pin(basis: Basis, thread: Thread, stored: Sequence[Event] = ()) -> Pinned:
    """`stored` holds the events that admission has just saved."""
    try:
        project = pin_project(basis.project, basis, thread) if basis.project else None
    except Exception:
        logger.warning("Could not resolve project %s; the run goes on unassigned", thread.project_id, exc_info=True)
        project = None
    if thread.last_seq == len(stored):
        history = [event for event in stored if event.category == "message"]
    else:
        history = list(thread.messages().filter(seq__gt=thread.summary_through))
    table_states = list(thread.files_for_the_agent().values_list("table_state", flat=True))
    return Pinned(basis.model, project, blocks.memory_block(basis.personal_facts), history, table_states)
