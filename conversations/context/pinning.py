"""Everything a run knows about its project, read once at admission. Nothing in a request can reach it."""

import hashlib
import logging
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import F, Func, Subquery

from agent.catalog import Model, all_models, preferred
from agent.models import SMALL_CONTEXT_TOKENS
from conversations.context import blocks
from conversations.models import Event
from core.owners import Owner
from documents.folders import direct_counts
from documents.models import Document
from documents.tables.catalog import tabular
from projects import memory
from projects.models import Fact, Project
from projects.services import get_project

logger = logging.getLogger(__name__)

INDEX_FIELDS = ("name", "folder", "size_bytes", "updated_at", "summary")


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
    project: PinnedProject | None
    memory_block: str | None
    project_memory_revision: int | None
    personal_memory_revision: int | None

    def blocks(self) -> list[str]:
        """The request-only user messages that go just before the current turn."""
        project = self.project and "\n".join(filter(None, [self.project.block, self.project.index]))
        return [block for block in (self.memory_block, project) if block]

    def as_event(self) -> Event:
        """For the journal, once the blocks are sure to reach the model."""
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


def pin_project(user: Owner, project_id: str, models: list[Model], chosen_model: str) -> PinnedProject:
    config = settings.CONFIG.projects
    # Facts first: one that is being moved into the instructions then shows twice at worst, never not at all.
    facts = list(Fact.objects.filter(project_id=project_id)) if settings.CONFIG.memory.enabled else []
    project = get_project(user, project_id)
    shelf = Document.objects.on_shelf(project_id)
    # One statement, so that the count and the rows agree.
    count = shelf.order_by().values(total=Func(F("project_id"), function="COUNT"))
    window = shelf.only(*INDEX_FIELDS, "table_state").annotate(total=Subquery(count))
    newest = list(window[: config.shelf_index_max_entries])
    total = vars(newest[0])["total"] if newest else 0
    limit = index_limit(preferred(models, chosen_model, project.model))
    index, shown = blocks.documents_block(newest, total, limit, lambda: direct_counts(shelf.filter(folder__gt="")))
    has_tables = any(each.table_state for each in newest) or (total > len(newest) and tabular(shelf).exists())
    return PinnedProject(project, blocks.project_block(project, facts), index, shown, total, has_tables)


def pin(user: Owner, project_id: str | None, chosen_model: str = "") -> Pinned:
    pinned, models = None, all_models()
    if project_id:
        try:
            # A savepoint, since on PostgreSQL a failed query would otherwise spoil the admission.
            with transaction.atomic():
                pinned = pin_project(user, project_id, models, chosen_model)
        except Exception:
            logger.warning("Could not resolve project %s; the run goes on unassigned", project_id, exc_info=True)
    model = preferred(models, chosen_model, pinned.project.model if pinned else "")
    if not settings.CONFIG.memory.enabled:
        return Pinned(model, pinned, None, None, None)

    personal, project = memory.get_pool(user, None), pinned.project if pinned else None
    project_revision = project.memory_revision if project and project.memory_enabled and project.is_active else None
    personal_revision = personal.memory_revision if personal.memory_enabled else None
    return Pinned(model, pinned, blocks.memory_block(personal.facts()), project_revision, personal_revision)
