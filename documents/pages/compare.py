"""Shows two documents side by side."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from core.errors import ContentMissing, NoText
from core.pages import leave, stay, user_of, valid
from documents.comparing.blocks import Kind
from documents.comparing.changes import Change
from documents.comparing.excerpts import as_html
from documents.comparing.redline import redline_response
from documents.comparing.stored import Compared, Side, TooLong
from documents.comparing.versions import get_version, newer_versions, versions_before
from documents.models import BULKY_FIELDS, Document
from documents.pages.browsing import selection_in
from documents.text.reading import StillReading
from documents.text.slices import page_at
from projects.access import Access, get_project

PAGE_SIZE = 100
MAX_VERSIONS_OFFERED = 50


class ComparisonQuery(forms.Form):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["with"] = forms.CharField(required=False, max_length=64)
        self.fields["as"] = forms.ChoiceField(choices=[("docx", "docx")], required=False)


def comparison_url(old: Document, new: Document) -> str:
    return f"{reverse('compare_document', args=[new.project_id, new.pk])}?{urlencode({'with': old.pk})}"


def preview_url(document: Document) -> str:
    if document.trashed_at:
        return reverse("trashed_document", args=[document.pk])
    return reverse("document", args=[document.project_id, document.pk])


def compare_selection(request: HttpRequest, project_id: str) -> HttpResponse:
    project = get_project(user_of(request), project_id, Access.READ)
    selection = selection_in(request, project)
    if len(selection.rows(project.pk)) != 2:
        return stay(_("Select two documents to compare them."))
    return leave(request, comparison_url(*sorted(selection.documents(project.pk), key=lambda each: each.created_at)))


def cell(document: Document, side: Side, change: Change, kind: Kind) -> dict[str, Any]:
    extent, *changed = (each.old if kind == "del" else each.new for each in [change.extent, *change.differences])
    span, first = side.words.span(extent), side.words.span(changed[0] if changed else extent)
    return {
        "html": as_html(side.words, extent, changed, kind),
        "follows": side.words_before(extent) if change.is_move else "",
        "page": page_at(side.file, first.start),
        "url": f"{preview_url(document)}?{urlencode({'offset': span.start, 'length': len(span)})}",
    }


def rows_of(old: Document, new: Document, compared: Compared, page: Page[Change]) -> Iterator[dict[str, Any]]:
    changes = compared.comparison.changes
    for index, change in enumerate(page, page.start_index() - 1):
        done = changes[index - 1].extent.new.stop if index else 0
        yield {
            "before": as_html(compared.new.words, range(done, change.extent.new.start)),
            "number": index + 1,
            "section": compared.section_of(change),
            "is_move": change.is_move,
            "is_edited": bool(change.differences),
            "old": cell(old, compared.old, change, "del"),
            "new": cell(new, compared.new, change, "ins"),
        }


def changes_shown(old: Document, new: Document, page_number: str | None) -> dict[str, Any]:
    try:
        compared = Compared(old, new, give_up=lambda: True)
    except StillReading:
        return {"still_reading": True}
    except (NoText, ContentMissing, TooLong) as problem:
        return {"problem": str(problem)}
    changes, words = compared.comparison.changes, compared.new.words
    page = Paginator(changes, PAGE_SIZE).get_page(page_number)
    is_last = changes and not page.has_next()
    return {
        "compared": compared,
        "margins_differ": bool(compared.old.margins or compared.new.margins),
        "page": page,
        "rows": list(rows_of(old, new, compared, page)),
        "after": as_html(words, range(changes[-1].extent.new.stop, len(words.keys))) if is_last else "",
    }


def compare_document(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    """Without `with`, a replaced document is compared with its successor, and any other with the one it replaced."""
    user = user_of(request)
    project = get_project(user, project_id, Access.READ)
    new, asked = get_version(user, project_id, document_id), valid(ComparisonQuery(request.GET))
    if not asked["with"] and (newer_id := newer_versions([new]).get(new.pk)):
        new, asked["with"] = get_version(user, project_id, newer_id), new.pk
    old = get_version(user, project_id, asked["with"]) if asked["with"] else versions_before(new).first()
    context: dict[str, Any] = {"project": project, "new": new}
    if old is None:
        context["problem"] = _("The trash has no earlier version of “%(name)s”.") % {"name": new.name}
    elif asked["as"]:
        try:
            return redline_response(Compared(old, new))
        except StillReading as progress:
            raise NoText(str(progress)) from None
    else:
        context |= changes_shown(old, new, request.GET.get("page")) | {
            "old": old,
            "old_url": preview_url(old),
            "new_url": preview_url(new),
            "url": comparison_url(old, new),
            "swapped_url": comparison_url(new, old),
            "versions": list(versions_before(new).defer(*BULKY_FIELDS)[:MAX_VERSIONS_OFFERED]),
        }
    return render(request, "documents/compare.html", context)
