"""Creating a project, and changing its settings."""

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agent import catalog
from core.pages import leave, stay, user_of, valid
from projects import members, services
from projects.access import Access, get_project, lock_project
from projects.appearance import appearance_of
from projects.models import MEMBER_ROLES, Project
from projects.pages.forms import NewProjectForm, ProjectSettingsForm, SwitchForm


def new_project(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        # The dialog opens over pages that have a name field of their own.
        form = NewProjectForm(initial={"icon": "folder", "color": "blue"}, auto_id="new_project_%s")
        return render(request, "projects/_new.html", {"form": form})
    sent = valid(NewProjectForm(request.POST))
    look = {"icon": sent["icon"], "color": sent["color"]}
    project = services.create_project(
        user_of(request), request_key=sent["request_key"], name=sent["name"], presentation=look
    )
    return leave(request, reverse("project", args=[project.pk]))


def settings_form(project: Project, sent: QueryDict | None = None) -> ProjectSettingsForm:
    form = ProjectSettingsForm(sent, initial={"name": project.name, "model": project.model, **appearance_of(project)})
    if project.can_administer or "model" in form.data:
        form.set_model_choices(catalog.all_models())
    else:
        del form.fields["model"]
    return form


def project_settings(request: HttpRequest, project_id: str) -> HttpResponse:
    if request.method == "POST":
        with transaction.atomic():
            project = lock_project(user_of(request), project_id, Access.EDIT)
            form = settings_form(project, request.POST)
            changes = {name: value for name, value in valid(form).items() if name in form.changed_data}
            columns = {name: changes.pop(name, None) for name in ("name", "model")}
            services.update_project(
                user_of(request), project_id, presentation=project.presentation | changes, **columns
            )
        return leave(request, message=_("Saved."))
    project = get_project(user_of(request), project_id, Access.READ)
    context = {
        "project": project,
        "form": settings_form(project),
        "memberships": members.listed(project),
        "roles": MEMBER_ROLES,
        "has_groups": Group.objects.exists(),
        "days": settings.CONFIG.projects.trash_retention_days,
    }
    return render(request, "projects/settings.html", context)


@require_POST
def set_chat_search(request: HttpRequest, project_id: str) -> HttpResponse:
    services.update_project(
        user_of(request), project_id, chat_search_enabled=valid(SwitchForm(request.POST))["enabled"]
    )
    return stay(_("Saved."))


@require_POST
def set_archived(request: HttpRequest, project_id: str, archived: bool) -> HttpResponse:
    services.set_archived(user_of(request), project_id, archived=archived)
    return leave(request, message=_("Project archived.") if archived else _("Project unarchived."))
