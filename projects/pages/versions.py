"""The page of the instructions' versions."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.api import MAX_OFFSET
from core.pages import leave, user_of, valid
from projects import services
from projects.access import Access, get_project
from projects.pages.diff import differences

PAGE_SIZE = 20


class VersionQuery(forms.Form):
    version = forms.IntegerField(min_value=1, max_value=MAX_OFFSET, required=False)
    # The version to compare with. It defaults to the previous one, and 0 turns the comparison off.
    against = forms.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)


class RestoreForm(forms.Form):
    version = forms.IntegerField(min_value=1, max_value=MAX_OFFSET)


def versions(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    asked, history = valid(VersionQuery(request.GET)), project.instruction_versions.select_related("author")
    context = {"project": project, "page": Paginator(history, PAGE_SIZE).get_page(request.GET.get("page"))}
    if not (numbers := list(history.values_list("number", flat=True))):
        return render(request, "projects/instruction_versions.html", context)

    shown = services.get_version(project, asked["version"] or numbers[0])
    against = shown.number - 1 if asked["against"] is None else asked["against"]
    other = services.get_version(project, against) if against else shown
    older, newer = sorted([shown, other], key=lambda version: version.number)
    chosen = {
        "numbers": numbers,
        "shown": shown,
        "against": against,
        "older": older,
        "newer": newer,
        "pieces": differences(older.instructions, newer.instructions),
    }
    return render(request, "projects/instruction_versions.html", context | chosen)


@require_POST
def restore_version(request: HttpRequest, project_id: str) -> HttpResponse:
    get_project(user_of(request), project_id, Access.EDIT)
    number = valid(RestoreForm(request.POST))["version"]
    services.restore_instructions(user_of(request), project_id, number)
    message = _("Version %(number)d was restored.") % {"number": number}
    return leave(request, reverse("instructions", args=[project_id]), message)
