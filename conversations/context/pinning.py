"""Everything a run knows about its project, read once at admission. Nothing in a request can reach it."""

import hashlib
import logging
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.db.models import F, Func, Subquery

from agent.catalog import Model, all_models
from agent.models import SMALL_CONTEXT_TOKENS
from conversations import routing
from conversations.context import blocks
from conversations.models import Event, Thread
from core.owners import Owner
from documents.listing import direct_counts
from documents.models import Document, TableState
from documents.tables import catalog
from projects import memory
from projects.access import Access, get_project
from projects.models import Fact, Project

logger = logging.getLogger(__name__)

INDEX_FIELDS = ("name", "folder", "size_bytes", "updated_at", "summary", "table_state", "text_status")


@dataclass(frozen=True)
class PinnedProject:
    project: Project
    block: str
    index: str | None
    shown: int
    total: int
    has_tables: bool


@dataclass(frozen=True)
class Pinned:
    model: Model | None
    # There are models, but the thread's own is no longer among them.
    model_was_removed: bool
    # The thread's project, even if it could not be read.
    project_id: str | None
    project: PinnedProject | None
    memory_block: str | None
    project_memory_revision: int | None
    personal_memory_revision: int | None

    def blocks(self) -> list[str]:
        """The request-only user messages that go just before the current turn."""
        project = self.project and "\n".join(filter(None, [self.project.block, self.project.index]))
        return [block for block in (self.memory_block, project) if block]

    def as_event(self) -> Event:
        """Return the journal's record of the blocks. It is saved once they are sure to reach the model."""
        texts = {
            "content_sha256": self.memory_block,
            "project_context_revision": self.project.block if self.project else None,
            "project_shelf_revision": self.project.index if self.project else None,
        }
        hashes = {key: hashlib.sha256(text.encode()).hexdigest() if text else None for key, text in texts.items()}
        return Event(event_type=Event.Type.CONTEXT, category="context", content=hashes)


def index_limit(model: Model | None) -> int:
    """In a small context the index would leave no room for what the documents say."""
    limit = int(settings.CONFIG.projects.shelf_index_max_bytes)
    return min(limit, model.context_tokens // 4) if model and model.context_tokens < SMALL_CONTEXT_TOKENS else limit


def newest_with_total(project_id: str) -> list[Document]:
    """The count comes in the same statement as the rows, so that the two agree."""
    shelf = Document.objects.on_shelf(project_id)
    count = shelf.order_by().values(total=Func(F("project_id"), function="COUNT"))
    newest = shelf.only(*INDEX_FIELDS).annotate(total=Subquery(count))
    return list(newest[: settings.CONFIG.projects.shelf_index_max_entries])


def tables_of(documents: list[Document], thread: Thread) -> list[catalog.Table]:
    """Return the documents' built tables, under the names that they have in this chat."""
    ids = [document.pk for document in documents if document.table_state == TableState.BUILT]
    if not ids:
        return []
    chat_files = [] if thread._state.adding else [thread.files_in_line()]
    return list(catalog.current([Document.objects.filter(pk__in=ids), *chat_files]).tables.values())


def facts_for(model: Model | None, facts: list[Fact]) -> list[Fact]:
    return [fact for fact in facts if not fact.server or (model and fact.server == model.server)]


def pin_project(user: Owner, project_id: str, models: list[Model], thread: Thread) -> PinnedProject:
    # Facts are read first, so one that is being moved into the instructions may show twice, but is never missed.
    facts = Project(pk=project_id).facts() if settings.CONFIG.memory.enabled else []
    project = get_project(user, project_id, Access.READ)
    shelf = partial(Document.objects.on_shelf, project_id)
    newest = newest_with_total(project_id)
    total = vars(newest[0])["total"] if newest else 0
    model = routing.model_of(models, thread, project)
    limit = index_limit(model)
    index, shown = blocks.documents_block(
        newest, total, limit, lambda: direct_counts(shelf().filter(folder__gt="")), tables_of(newest, thread)
    )
    has_tables = any(each.table_state for each in newest) or (total > len(newest) and catalog.tabular(shelf()).exists())
    return PinnedProject(
        project, blocks.project_block(project, facts_for(model, facts)), index, shown, total, has_tables
    )


def pin(user: Owner, project_id: str | None, thread: Thread | None = None) -> Pinned:
    pinned, project, models, thread = None, None, all_models(), thread or Thread()
    if project_id:
        try:
            pinned = pin_project(user, project_id, models, thread)
            project = pinned.project
        except Exception:
            logger.warning("Could not resolve project %s; the run goes on unassigned", project_id, exc_info=True)
            # The project still decides which server gets the chat.
            project = Project.objects.filter(pk=project_id).first()
    model = routing.model_of(models, thread, project)
    was_removed = bool(models) and model is None
    if not settings.CONFIG.memory.enabled:
        return Pinned(model, was_removed, project_id, pinned, None, None, None)

    personal, project = memory.get_pool(user, None), pinned.project if pinned else None
    project_revision = project.memory_revision if project and project.memory_enabled and project.is_active else None
    personal_revision = personal.memory_revision if personal.memory_enabled else None
    memory_block = blocks.memory_block(facts_for(model, personal.facts()))
    return Pinned(model, was_removed, project_id, pinned, memory_block, project_revision, personal_revision)
