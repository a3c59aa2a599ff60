"""When a path is taken, a dialog asks what to do, and then resubmits the original form with the answer added."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django_htmx.http import reswap, retarget

from core.pages import valid
from documents.move import FolderExists
from documents.taken_paths import Clashes, IfTaken, PathTaken

NAMES_SHOWN = 5


class Answer(forms.Form):
    if_taken = forms.TypedChoiceField(
        choices=[(choice, choice) for choice in (IfTaken.REPLACE, IfTaken.RENAME, IfTaken.SKIP)],
        coerce=IfTaken,
        required=False,
        empty_value=IfTaken.REFUSE,
    )
    merge = forms.BooleanField(required=False)


def answer(request: HttpRequest) -> dict[str, Any]:
    return valid(Answer(request.POST))


def asks_if_taken(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def asking(request: HttpRequest, **ids: str | int) -> HttpResponse:
        try:
            return view(request, **ids)
        except (PathTaken, FolderExists) as taken:
            template = "documents/_taken.html" if isinstance(taken, PathTaken) else "documents/_merge.html"
            question = render(request, template, {"taken": taken, "sent": request.POST.dict()})
            return reswap(retarget(question, "#dialog"), "innerHTML")

    return asking


def first_few(names: list[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + "…" * (len(names) > NAMES_SHOWN)


def with_clashes(message: str, clashes: Clashes) -> str:
    sentences = [message]
    if count := len(clashes.replaced):
        words = ngettext(
            "%(count)d replaced document is in the trash.", "%(count)d replaced documents are in the trash.", count
        )
        sentences.append(words % {"count": count})
    if clashes.renamed:
        sentences.append(_("Kept under a new name: %(names)s.") % {"names": first_few(clashes.renamed)})
    if clashes.skipped:
        sentences.append(_("Skipped, because the name is taken: %(names)s.") % {"names": first_few(clashes.skipped)})
    return " ".join(sentences)
