"""The grid's controls for correcting how a table is read."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from core.api import MAX_OFFSET
from core.pages import stay, user_of, valid
from documents import shelf
from documents.models import StoredFile
from documents.search.collection import Files
from documents.tables import corrections
from documents.tables.catalog import Table
from projects.access import Access

COLUMN_TYPES: dict[str, tuple[Any, dict[str, str] | None]] = {
    "": (_("Automatic"), None),
    "text": (_("Text"), {"type": "text"}),
    "point": (_("Number (1,234.5)"), {"type": "number", "mark": "."}),
    "comma": (_("Number (1.234,5)"), {"type": "number", "mark": ","}),
    "day": (_("Date, day first"), {"type": "date", "order": "day"}),
    "month": (_("Date, month first"), {"type": "date", "order": "month"}),
    "year": (_("Date, year first"), {"type": "date", "order": "year"}),
    "duration": (_("Duration"), {"type": "duration"}),
}
# Each key is the start of a DuckDB type's name. Any other type is a number.
TYPE_WORDS = {
    "VARCHAR": _("Text"),
    "DATE": _("Date"),
    "TIMESTAMP": _("Date and time"),
    "TIME": _("Time"),
    "INTERVAL": _("Duration"),
    "BOOLEAN": _("Yes or no"),
}


class CorrectionForm(forms.Form):
    table = forms.CharField(required=False)
    range = forms.CharField(label=_("Range"), required=False, max_length=40)
    header_rows = forms.IntegerField(
        label=_("Header rows"), required=False, min_value=0, max_value=corrections.MAX_HEADER_ROWS
    )
    count_row = forms.IntegerField(required=False, min_value=1, max_value=MAX_OFFSET)
    set_aside_row = forms.IntegerField(required=False, min_value=1, max_value=MAX_OFFSET)
    column = forms.CharField(required=False, strip=False)
    type = forms.ChoiceField(choices=[(key, key) for key in COLUMN_TYPES], required=False)
    reset = forms.BooleanField(required=False)

    def change(self) -> corrections.Change:
        """Each control sends only its own fields."""
        sent = valid(self)
        change = {key: sent[key] for key in ("range", "header_rows") if key in self.data}
        toggled = {sent["count_row"]: True, sent["set_aside_row"]: False}
        change["rows"] = [{"row": row, "data": is_data} for row, is_data in toggled.items() if row]
        return change | ({"columns": {sent["column"]: COLUMN_TYPES[sent["type"]][1]}} if sent["column"] else {})


def column_controls(table: Table) -> list[dict[str, Any]]:
    chosen = table.correction.get("columns", {})
    return [
        {
            "name": name,
            "type": next((word for start, word in TYPE_WORDS.items() if sql_type.startswith(start)), _("Number")),
            "chosen": next((key for key, (_label, choice) in COLUMN_TYPES.items() if choice == chosen.get(name)), ""),
        }
        for name, sql_type in zip(table.entry["columns"], table.entry["types"], strict=True)
    ]


def correction_response(request: HttpRequest, file: StoredFile, collections: list[Files]) -> HttpResponse:
    form = CorrectionForm(request.POST)
    sent = valid(form)
    changes = {sent["table"]: form.change()} if sent["table"] else {}
    corrections.read_tables(user_of(request), file, collections, changes, reset=sent["reset"])
    return stay("", "tables-changed")


@require_POST
def read_tables(request: HttpRequest, project_id: str, document_id: str) -> HttpResponse:
    document = shelf.get_document(user_of(request), project_id, document_id, Access.EDIT)
    return correction_response(request, document, [document.shelf()])
