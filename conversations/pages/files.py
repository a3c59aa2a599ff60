"""A chat's files, and copying between them and a shelf."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from conversations import files, promotion, threads
from conversations.models import ThreadFile
from conversations.pages.forms import Paging, SaveForm
from core.pages import stay, user_of, valid
from documents.models import Document
from documents.pages.preview import preview_response, read_as_response
from documents.pages.table_corrections import correction_response
from documents.pages.taken_path_dialogs import answer, asks_if_taken, with_clashes
from documents.shelf import Added
from documents.taken_paths import Clashes
from documents.text import extraction
from projects.access import Access, get_project, projects_for


def get_file(request: HttpRequest, thread_id: str, file_id: str) -> ThreadFile:
    return get_object_or_404(threads.get_thread(user_of(request), thread_id).files, pk=file_id)


def read_file(request: HttpRequest, thread_id: str, file_id: str) -> ThreadFile:
    return get_object_or_404(threads.read_thread(user_of(request), thread_id).readable_files(), pk=file_id)


def waiting(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.get_thread(user_of(request), thread_id)
    return render(request, "conversations/_waiting.html", {"waiting": files.waiting_in_composer(thread)})


@require_POST
def remove(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponse:
    thread = threads.get_thread(user_of(request), thread_id)
    files.delete_upload(
        user_of(request), thread_id, get_object_or_404(files.waiting_in_composer(thread), pk=file_id).name
    )
    return waiting(request, thread_id)


def preview(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponseBase:
    file = read_file(request, thread_id, file_id)
    changes: dict[str, Any] = {
        "read_again_url": reverse("read_file_again", args=[thread_id, file_id]),
        "read_as_url": reverse("read_file_as", args=[thread_id, file_id]),
        "tables_url": reverse("read_file_tables", args=[thread_id, file_id]),
    }
    return preview_response(
        request,
        file,
        collections=files.queryable(file.thread, file.thread.readable_files()),
        original_url=file.artifact_url,
        download_url=file.download_url,
        save_url=reverse("save_file", args=[thread_id, file_id]) if promotion.can_save_from(file.thread) else None,
        **{} if file.thread.guest else changes,
    )


@require_POST
def read_again(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponse:
    extraction.read_again(get_file(request, thread_id, file_id))
    return stay("", "shelf-changed")


@require_POST
def read_as(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponse:
    return read_as_response(request, get_file(request, thread_id, file_id))


@require_POST
def read_tables(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponse:
    file = get_file(request, thread_id, file_id)
    return correction_response(request, file, files.queryable(file.thread, file.thread.files.all()))


@asks_if_taken
def save_to_project(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponse:
    file = read_file(request, thread_id, file_id)
    if request.method != "POST":
        projects = projects_for(user_of(request), Access.EDIT, active=True)
        twins = Document.objects.filter(project__in=projects, trashed_at=None, sha256=file.sha256)
        holders = projects.filter(pk__in=twins.values("project"))
        context: dict[str, Any] = {
            "title": _("Save to project"),
            "name": file.name,
            "chosen": file.thread.project_id,
            "holders": holders,
            "projects": projects.exclude(pk__in=holders),
        }
        if original := promotion.original_on_shelf(user_of(request), file):
            context |= {"name": original.document.name, "original": original}
        return render(request, "conversations/_save.html", context)
    sent = valid(SaveForm(request.POST))
    added = promotion.save_to_project(
        user_of(request),
        sent["project"],
        thread_id=thread_id,
        kind=file.kind,
        name=file.name,
        shelf_name=sent["name"],
        folder=sent["folder"] if sent["project"] == file.thread.project_id else "",
        if_taken=answer(request)["if_taken"],
    )
    return stay(saved_message(added), "shelf-changed", f"saved-{file.pk}")


def saved_message(added: Added) -> str:
    is_saved = added.is_new or added.replaced
    message = _("Saved to the project as “%(name)s”.") if is_saved else _("Already on the shelf as “%(name)s”.")
    return with_clashes(message % {"name": added.document.path}, Clashes(list(added.replaced)))


def save_button(request: HttpRequest, thread_id: str, file_id: str) -> HttpResponse:
    thread = threads.read_thread(user_of(request), thread_id)
    file = get_object_or_404(
        promotion.marking_saved(thread.readable_files(), user_of(request), thread.project_id), pk=file_id
    )
    return render(request, "conversations/_save_button.html", {"file": file})


def browser(request: HttpRequest, project_id: str) -> HttpResponse:
    project, offset = get_project(user_of(request), project_id, Access.READ), valid(Paging(request.GET))["offset"]
    groups, next_offset = promotion.files_by_thread(user_of(request), project, offset=offset)
    context = {"project": project, "groups": [group for group in groups if group.files], "next_offset": next_offset}
    return render(request, "conversations/_browser.html", context | {"offset": offset})
