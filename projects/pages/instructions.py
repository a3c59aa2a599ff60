"""The Instructions tab."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from core.errors import Conflict
from core.pages import stay, user_of, valid
from projects import services
from projects.access import Access, get_project
from projects.pages.forms import InstructionsForm
from projects.pages.memory import memory_context


def instructions(request: HttpRequest, project_id: str) -> HttpResponse:
    if request.method == "POST":
        return save_instructions(request, project_id)
    project = get_project(user_of(request), project_id, Access.READ)
    context = {"project": project, "limit": settings.CONFIG.projects.instructions_max_bytes}
    return render(request, "projects/instructions.html", context | memory_context(user_of(request), project))


def save_instructions(request: HttpRequest, project_id: str) -> HttpResponse:
    sent = valid(InstructionsForm(request.POST))
    seen = sent["replaces"] if "replaces" in request.POST else sent["expected"]
    try:
        project = services.update_project(
            user_of(request), project_id, instructions=sent["instructions"], expected_instructions=seen
        )
    except Conflict:
        project = get_project(user_of(request), project_id, Access.EDIT)
        context = {"project": project, "conflict": True, "outdated": sent["expected"]}
        return render(request, "projects/_saved.html", context | {"newest": project.instruction_versions.first()})
    return stay(_("Instructions saved."), response=render(request, "projects/_saved.html", {"project": project}))
