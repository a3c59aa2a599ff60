"""The memory section of the Instructions tab, and the page of personal memory."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import reswap, retarget, trigger_client_event

from core.errors import Conflict
from core.pages import leave, stay, user_of, valid
from core.stale_forms import CHANGED_ELSEWHERE
from core.users import AuthUser
from projects import memory, proposals
from projects.access import Access, get_project
from projects.models import Project
from projects.pages.forms import ExpectedInstructions, SwitchForm


class SeenDeletions(forms.Form):
    newest = forms.DateTimeField()


class FactForm(forms.Form):
    content = forms.CharField(label=gettext_lazy("Fact"))


def memory_context(user: AuthUser, pool: memory.Pool) -> dict[str, Any]:
    facts, project = memory.with_authors(pool.facts()), pool if isinstance(pool, Project) else None
    return {
        "can_edit": not project or project.can_edit,
        "can_purge": not project or project.can_administer,
        "proposals": proposals.waiting(user, project) if project else [],
        "pool": pool,
        "facts": facts,
        "deleted_facts": memory.deleted_facts(pool),
        "days": settings.CONFIG.projects.trash_retention_days,
        "usage": memory.usage_of(facts),
        "memory_is_on": settings.CONFIG.memory.enabled,
    }


def personal_memory(request: HttpRequest) -> HttpResponse:
    pool = memory.get_pool(user_of(request), None)
    return render(request, "projects/personal_memory.html", memory_context(user_of(request), pool))


def memory_section(request: HttpRequest, pool: memory.Pool, project_id: str | None) -> HttpResponse:
    context = {"project": project_id and pool} | memory_context(user_of(request), pool)
    return render(request, "projects/_memory.html", context)


@require_POST
def set_extraction(request: HttpRequest, project_id: str | None = None) -> HttpResponse:
    pool = memory.set_extraction(user_of(request), project_id, **valid(SwitchForm(request.POST)))
    return memory_section(request, pool, project_id)


def write_fact(request: HttpRequest, project_id: str | None = None, fact_id: str | None = None) -> HttpResponse:
    """This is the dialog that adds a fact or, with `fact_id`, rewords one."""
    user = user_of(request)
    pool = get_project(user, project_id, Access.EDIT) if project_id else memory.get_pool(user, None)
    if request.method != "POST":
        fact = memory.fact_or_404(pool.facts(), fact_id) if fact_id else None
        return render(request, "projects/_fact.html", {"fact": fact, "limit": memory.MAX_FACT_CHARS})
    if fact_id and pool.fact_log().filter(pk=fact_id.partition(":")[2]).exclude(deleted_at=None).exists():
        raise Conflict(CHANGED_ELSEWHERE)
    content = valid(FactForm(request.POST))["content"]
    pool = (
        memory.edit_fact(user, project_id, fact_id, content) if fact_id else memory.add_fact(user, project_id, content)
    )
    response = reswap(retarget(memory_section(request, pool, project_id), "#memory"), "outerHTML")
    # Closing the dialog removes the form that sent this request, so that must wait until htmx has swapped.
    return trigger_client_event(response, "done", {"message": _("Saved.")}, after="swap")


@require_POST
def delete_fact(request: HttpRequest, fact_id: str, project_id: str | None = None) -> HttpResponse:
    pool = memory.delete_fact(user_of(request), project_id, fact_id)
    undo = reverse("restore_fact", args=[project_id, fact_id] if project_id else [fact_id])
    return stay(_("Fact deleted."), response=memory_section(request, pool, project_id), undo=undo)


@require_POST
def restore_fact(request: HttpRequest, fact_id: str, project_id: str | None = None) -> HttpResponse:
    section = memory_section(request, memory.restore_fact(user_of(request), project_id, fact_id), project_id)
    # The toast's Undo button has no htmx target, so set one here. Reloading the page would lose unsaved instructions.
    response = reswap(retarget(section, "#memory"), "outerHTML")
    # The new toast replaces the one whose button sent this request, so it must wait until htmx has swapped.
    return trigger_client_event(response, "done", {"message": _("Fact restored.")}, after="swap")


@require_POST
def erase_deleted_facts(request: HttpRequest, project_id: str | None = None) -> HttpResponse:
    if project_id:
        get_project(user_of(request), project_id, Access.ADMINISTER)
    newest = valid(SeenDeletions(request.POST))["newest"]
    pool = memory.erase_deleted_facts(user_of(request), project_id, deleted_by=newest)
    return stay(_("Deleted permanently."), response=memory_section(request, pool, project_id))


@require_POST
def promote_fact(request: HttpRequest, project_id: str, fact_id: str) -> HttpResponse:
    expected = valid(ExpectedInstructions(request.POST))["expected"]
    memory.promote_fact(user_of(request), project_id, fact_id, expected_instructions=expected)
    return leave(request, message=_("Moved into the instructions."))


@require_POST
def accept_fact(request: HttpRequest, project_id: str, fact_id: str) -> HttpResponse:
    project = proposals.accept(user_of(request), project_id, fact_id)
    return stay(_("The project's memory has it now."), response=memory_section(request, project, project_id))


@require_POST
def dismiss_fact(request: HttpRequest, project_id: str, fact_id: str) -> HttpResponse:
    return memory_section(request, proposals.dismiss(user_of(request), project_id, fact_id), project_id)
