"""The editor for notes and other text documents."""

from contextlib import suppress
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import replace_url

from core import markdown
from core.errors import DomainError
from core.pages import LongText, leave, stay, user_of, valid
from documents import notes
from documents.filetypes import extension
from documents.models import Document
from documents.pages.dialogs import folder_in
from documents.pages.taken_path_dialogs import answer, asks_if_taken
from projects.access import Access, get_project


class TextForm(forms.Form):
    text = LongText(label=gettext_lazy("Text"), max_length=notes.MAX_BYTES)


class NewNoteForm(TextForm):
    name = forms.CharField(label=gettext_lazy("Name"))


class EditForm(TextForm):
    # The page's address names the version that it opened, and this field the one that it last saved or saw.
    version = forms.CharField(max_length=32, required=False)
    replaces = forms.CharField(max_length=32, required=False)
    as_copy = forms.BooleanField(required=False)


def editor_url(document: Document) -> str:
    return reverse("edit_document", args=[document.project_id, document.pk])


def opened(request: HttpRequest, document: Document, message: str) -> HttpResponse:
    """notes.js keeps its draft until it sees this header."""
    response = leave(request, editor_url(document), message)
    response["Note-Saved"] = "true"
    return response


@asks_if_taken
def new_note(request: HttpRequest, project_id: str) -> HttpResponse:
    project, folder = get_project(user_of(request), project_id, Access.EDIT, active=True), folder_in(request)
    if request.method != "POST":
        return render(request, "documents/note.html", {"project": project, "folder": folder, "is_markdown": True})
    sent = valid(NewNoteForm(request.POST))
    added = notes.create_note(user_of(request), project_id, folder=folder, if_taken=answer(request)["if_taken"], **sent)
    message = _("Saved to the project as “%(name)s”.") if added.is_new else _("Already on the shelf as “%(name)s”.")
    return opened(request, added.document, message % {"name": added.document.path})


def edit(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.EDIT, active=True)
    if request.method == "POST":
        return save(request, project_id, document_id)
    if (document := notes.current_version(user_of(request), project_id, document_id)) is None:
        raise Http404
    if document.pk != document_id:
        return redirect(editor_url(document))
    context = {
        "project": project,
        "document": document,
        "folder": document.folder,
        "text": notes.editable_text(document).text,
        "is_markdown": extension(document.name) in {"md", "markdown"},
    }
    return render(request, "documents/note.html", context)


def conflict(request: HttpRequest, version: str, newer: Document | None) -> HttpResponse:
    context: dict[str, Any] = {"version": version, "is_outdated": True, "newer": newer}
    if newer:
        with suppress(DomainError):
            context["their_text"] = notes.editable_text(newer).text
    return render(request, "documents/_note_state.html", context)


def save(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    user, sent = user_of(request), valid(EditForm(request.POST))
    version = sent["version"] or document_id
    if sent["as_copy"]:
        copy = notes.save_as_copy(user, project_id, version, sent["text"]).document
        return opened(request, copy, _("Saved to the project as “%(name)s”.") % {"name": copy.path})
    try:
        document = notes.save_text(user, project_id, sent["replaces"] or version, sent["text"])
    except notes.Outdated as outdated:
        return conflict(request, version, outdated.newer)
    response = render(request, "documents/_note_state.html", {"version": document.pk})
    response["Note-Saved"] = "true"
    message = _("Saved.") if document.pk == version else _("Saved. The earlier text is in the trash.")
    return stay(message, response=replace_url(response, editor_url(document)))


@require_POST
def preview(request: HttpRequest, project_id: str) -> HttpResponse:
    get_project(user_of(request), project_id, Access.EDIT)
    return HttpResponse(markdown.to_html(valid(TextForm(request.POST))["text"]))
