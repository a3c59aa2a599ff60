from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from documents.pages.forms import ManyTexts
from documents.pages.grid import FORMATS
from reviews.grid import UNCHECKED
from reviews.models import Cell

STATUSES = [*Cell.Status.choices, (UNCHECKED, _("Not checked"))]


class ColumnsForm(forms.Form):
    """Each field comes once for each column."""

    column_name = ManyTexts()
    question = ManyTexts()
    type = ManyTexts()
    choices = ManyTexts()

    def clean(self) -> dict[str, Any]:
        lists = (self.cleaned_data.pop(name, []) for name in ("column_name", "question", "type", "choices"))
        columns = [
            {"name": name, "question": question, "type": kind, "choices": choices.splitlines()}
            for name, question, kind, choices in zip(*lists, strict=False)
            if name.strip() or question.strip()
        ]
        return self.cleaned_data | {"columns": columns}


class NewReviewForm(ColumnsForm):
    name = forms.CharField(label=_("Name"))
    scope = forms.CharField(required=False)


class ColumnSource(forms.Form):
    columns_from = forms.CharField(required=False)


class StartForm(forms.Form):
    model = forms.CharField(required=False, empty_value=None)


class GridQuery(forms.Form):
    q = forms.CharField(required=False, max_length=255)
    column = forms.CharField(required=False)
    status = forms.ChoiceField(choices=STATUSES, required=False)
    sort = forms.CharField(required=False)
    download = forms.ChoiceField(choices=[(name, name) for name in FORMATS], required=False)


class CellQuery(forms.Form):
    finding = forms.IntegerField(min_value=0, required=False)


class CellForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("correct", "undo", "check", "uncheck")])
    value = forms.CharField(required=False)
    # The value is wrapped in a list, so that null is not taken for a missing field.
    seen = forms.JSONField(required=False)

    def clean_seen(self) -> dict[str, Any]:
        seen = self.cleaned_data["seen"]
        return {"expected_value": seen[0]} if isinstance(seen, list) and seen else {}
