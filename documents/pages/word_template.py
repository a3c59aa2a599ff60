"""Chooses the Word template, on the Settings tab."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.pages import leave, user_of, valid
from documents.word_template import choose_template


class TemplateForm(forms.Form):
    document_id = forms.CharField(max_length=32, required=False, empty_value=None)
    seen = forms.CharField(max_length=32, required=False)


@require_POST
def choose(request: HttpRequest, project_id: str) -> HttpResponse:
    choose_template(user_of(request), project_id, **valid(TemplateForm(request.POST)))
    return leave(request, message=_("Saved."))
