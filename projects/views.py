from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agent import catalog
from core.errors import Conflict
from core.pages import leave, owner, stay, valid
from projects import memory, services
from projects.appearance import look_of
from projects.forms import ExpectedInstructions, InstructionsForm, NewProjectForm, ProjectSettingsForm, SwitchForm
from projects.models import Project


def new_project(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        # The dialog opens over pages that have a name field of their own.
        form = NewProjectForm(initial={"icon": "folder", "color": "blue"}, auto_id="new_project_%s")
        return render(request, "projects/_new.html", {"form": form})
    sent = valid(NewProjectForm(request.POST))
    look = {"icon": sent["icon"], "color": sent["color"]}
    project = services.create_project(
        owner(request), request_key=sent["request_key"], name=sent["name"], presentation=look
    )
    return leave(request, reverse("project", args=[project.pk]))


def settings_form(project: Project, sent: QueryDict | None = None) -> ProjectSettingsForm:
    models = catalog.all_models()
    chosen = project.model if any(model.id == project.model for model in models) else ""
    form = ProjectSettingsForm(sent, initial={"name": project.name, "model": chosen, **look_of(project)})
    form.offer(models)
    return form


def project_settings(request: HttpRequest, project_id: str) -> HttpResponse:
    if request.method == "POST":
        with transaction.atomic():
            project = services.lock_project(owner(request), project_id)
            form = settings_form(project, request.POST)
            changes = {name: value for name, value in valid(form).items() if name in form.changed_data}
            own = {name: changes.pop(name, None) for name in ("name", "model")}
            services.update_project(owner(request), project_id, presentation=project.presentation | changes, **own)
        return leave(request, message=_("Saved."))
    project = services.get_project(owner(request), project_id)
    context = {
        "project": project,
        "form": settings_form(project),
        "days": settings.CONFIG.projects.trash_retention_days,
    }
    return render(request, "projects/settings.html", context)


@require_POST
def set_chat_search(request: HttpRequest, project_id: str) -> HttpResponse:
    services.update_project(owner(request), project_id, chat_search_enabled=valid(SwitchForm(request.POST))["enabled"])
    return stay(_("Saved."))


@require_POST
def set_archived(request: HttpRequest, project_id: str, archived: bool) -> HttpResponse:
    services.set_archived(owner(request), project_id, archived=archived)
    return leave(request, message=_("Project archived.") if archived else _("Project unarchived."))


def memory_context(pool: memory.Pool) -> dict[str, Any]:
    facts = list(pool.facts())
    return {
        "pool": pool,
        "facts": facts,
        "usage": memory.usage_of(facts),
        "memory_is_on": settings.CONFIG.memory.enabled,
    }


def instructions(request: HttpRequest, project_id: str) -> HttpResponse:
    if request.method == "POST":
        return save_instructions(request, project_id)
    project = services.get_project(owner(request), project_id)
    context = {"project": project, "limit": settings.CONFIG.projects.instructions_max_bytes}
    return render(request, "projects/instructions.html", context | memory_context(project))


def save_instructions(request: HttpRequest, project_id: str) -> HttpResponse:
    sent = valid(InstructionsForm(request.POST))
    seen = sent["replaces"] if "replaces" in request.POST else sent["expected"]
    try:
        project = services.update_project(
            owner(request), project_id, instructions=sent["instructions"], expected_instructions=seen
        )
    except Conflict:
        project = services.get_project(owner(request), project_id)
        return render(
            request, "projects/_saved.html", {"project": project, "conflict": True, "outdated": sent["expected"]}
        )
    return stay(_("Instructions saved."), response=render(request, "projects/_saved.html", {"project": project}))


def personal_memory(request: HttpRequest) -> HttpResponse:
    return render(request, "projects/personal_memory.html", memory_context(memory.get_pool(owner(request), None)))


def memory_section(request: HttpRequest, pool: memory.Pool, project_id: str | None) -> HttpResponse:
    return render(request, "projects/_memory.html", {"project": project_id and pool} | memory_context(pool))


@require_POST
def set_extraction(request: HttpRequest, project_id: str | None = None) -> HttpResponse:
    pool = memory.set_extraction(owner(request), project_id, **valid(SwitchForm(request.POST)))
    return memory_section(request, pool, project_id)


@require_POST
def delete_fact(request: HttpRequest, fact_id: str, project_id: str | None = None) -> HttpResponse:
    pool = memory.delete_fact(owner(request), project_id, fact_id)
    return stay(_("Fact deleted."), response=memory_section(request, pool, project_id))


@require_POST
def promote_fact(request: HttpRequest, project_id: str, fact_id: str) -> HttpResponse:
    expected = valid(ExpectedInstructions(request.POST))["expected"]
    memory.promote_fact(owner(request), project_id, fact_id, expected_instructions=expected)
    return leave(request, message=_("Moved into the instructions."))
