from django import forms

from core.wire import MAX_OFFSET
from documents.search.searching import MAX_QUERY_CHARS
from documents.tables.pages import FORMATS
from documents.text.choices import ENCODINGS
from documents.text.quotes import MAX_QUOTE_CHARS


class ShelfQuery(forms.Form):
    q = forms.CharField(required=False, max_length=MAX_QUERY_CHARS)
    only = forms.CharField(required=False, max_length=64, empty_value=None)


class WatchedRows(forms.Form):
    ids = forms.RegexField(r"\A[\w,]*\Z", max_length=4000)


class ReadAsForm(forms.Form):
    encoding = forms.TypedChoiceField(choices=[(name, name) for name in ENCODINGS], required=False, empty_value=None)
    as_source = forms.BooleanField(required=False)


class PreviewQuery(forms.Form):
    view = forms.ChoiceField(
        choices=[(name, name) for name in ("original", "text", "formatted", "table")], required=False
    )
    no_pdf_viewer = forms.BooleanField(required=False)
    page = forms.IntegerField(min_value=1, max_value=MAX_OFFSET, required=False)
    offset = forms.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)
    length = forms.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)
    sheet = forms.IntegerField(min_value=1, max_value=MAX_OFFSET, required=False)
    sql = forms.CharField(required=False)
    download = forms.ChoiceField(choices=[(name, name) for name in FORMATS], required=False)
    quote = forms.CharField(max_length=MAX_QUOTE_CHARS, required=False)
