"""What the web process does once, in the background, as it starts."""

import logging
from importlib import import_module

from django.db import connection

from agent.catalog import model_for
from conversations.memory.queueing import retry_at_startup
from conversations.memory.retraction import trace_facts
from conversations.models import Run
from conversations.runs.ending import fail_abandoned
from conversations.search.index import queue_backlog
from documents.tables.building import resume_building
from documents.text.extraction import resume_unfinished
from documents.text.rereading import queue_outdated
from reviews.reading.dispatching import resume_at_startup
from trash.sweep import sweep_everyone

logger = logging.getLogger(__name__)


def fail_abandoned_runs() -> None:
    fail_abandoned(Run.objects.all())


def load_model_client() -> None:
    """Import the HTTP client and load its certificates now, so that the first answer does not wait for them."""
    if model := model_for():
        import_module("agent.endpoint")
        import_module("agent.network").client_for(model.base_url, model.api_key)


def run_startup_steps() -> None:
    for step in (
        fail_abandoned_runs,
        resume_unfinished,
        resume_building,
        queue_outdated,
        queue_backlog,
        trace_facts,
        retry_at_startup,
        resume_at_startup,
        load_model_client,
        sweep_everyone,
    ):
        try:
            step()
        except Exception:
            logger.exception("The startup step %s failed", step.__name__)
        finally:
            connection.close()
