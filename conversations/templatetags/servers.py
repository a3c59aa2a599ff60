"""Tags that show which servers get a chat's or a project's text."""

from typing import Any

from django import template
from django.conf import settings
from django.utils.translation import gettext as _

from agent import catalog
from agent.catalog import Model
from conversations import routing
from conversations.models import Thread
from documents.text import summaries
from projects.models import Project

register = template.Library()


@register.simple_tag
def model_choice(thread: Thread | None, project: Project | None) -> dict[str, Any]:
    models, project = catalog.all_models(), thread.project if thread else project
    chosen = routing.model_of(models, thread or Thread(), project)
    # The composer warns before the chat's messages or its project's text go to a server that has not had them.
    so_far = (thread and thread.last_model) or (project and project.model)
    known = catalog.find(models, so_far) if so_far else None
    return {
        "models": models,
        "chosen": chosen,
        "was_removed": bool(models) and chosen is None,
        "elsewhere": [model for model in models if so_far and not (known and known.server == model.server)],
    }


@register.simple_tag
def servers_of(project: Project) -> dict[str, list[str]]:
    """Map each host to sentences that say which of the project's text it gets."""
    models = catalog.all_models()
    own = catalog.find(models, project.model)
    uses: list[tuple[Model | None, str]] = [(own, _("New chats, with what they read and remember: %(model)s"))]
    if settings.CONFIG.projects.summaries_enabled:
        uses.append((summaries.summary_model(project), _("The start of each document, for its summary: %(model)s")))
    for chat in routing.choices_in(project):
        if (model := routing.model_of(models, chat, project)) != own:
            uses.append((model, _("Chats that use another model, with what they read and remember: %(model)s")))
    hosts: dict[str, list[str]] = {}
    for model, use in dict.fromkeys(uses):
        if model:
            hosts.setdefault(model.host, []).append(use % {"model": model.title})
    return hosts
