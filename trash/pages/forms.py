from django import forms
from django.utils.translation import gettext_lazy as _

from core.pages import RequestKey
from documents.pages.forms import ListQuery, ManyTexts

NEW_PROJECT = "new"


class TrashQuery(ListQuery):
    origin = forms.CharField(max_length=64, required=False)


class TrashSelection(TrashQuery):
    ids = ManyTexts()
    all = forms.BooleanField(required=False)
    oldest = forms.DateTimeField(required=False)
    newest = forms.DateTimeField(required=False)


class RestoreForm(forms.Form):
    """Without a project, the document goes back to its own."""

    project = forms.CharField(label=_("Project"), max_length=64, required=False)


class RestoreManyForm(forms.Form):
    """Without a project, each document goes back to its own."""

    project = forms.CharField(max_length=64, required=False)
    new_name = forms.CharField(label=_("Name"), max_length=128, required=False)
    with_replaced = forms.BooleanField(required=False)
    request_key = RequestKey()


class SeenTrash(forms.Form):
    newest = forms.DateTimeField()
