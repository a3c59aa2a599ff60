import re
from collections.abc import Callable

from django import forms
from django.utils.translation import gettext_lazy as _

from core.api import MAX_OFFSET, is_storable
from documents import listing
from documents.pages.grid import FORMATS
from documents.paths import clean_folder
from documents.search.searching import MAX_QUERY_CHARS
from documents.text.choices import ENCODINGS
from documents.text.quotes import MAX_QUOTE_CHARS

MAX_KEY_SENTENCES = 5


class ManyTexts(forms.TypedMultipleChoiceField):
    """A repeated field with no fixed choices."""

    def __init__(self, coerce: Callable[[str], str] = str) -> None:
        super().__init__(coerce=coerce, required=False)

    def valid_value(self, value: str) -> bool:
        return is_storable(value)


class ListQuery(forms.Form):
    folder = forms.CharField(required=False)
    name = forms.CharField(required=False, max_length=listing.MAX_FILTER_CHARS)
    type = forms.ChoiceField(choices=[(key, key) for key in listing.TYPES], required=False)
    sort = forms.ChoiceField(choices=[(key, key) for key in listing.ORDERS], required=False)

    def clean_folder(self) -> str:
        return clean_folder(self.cleaned_data["folder"])


class SelectionQuery(ListQuery):
    ids = ManyTexts()
    folders = ManyTexts(clean_folder)
    all = forms.BooleanField(required=False)


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    seen_name = forms.CharField(required=False, strip=False, empty_value=None)


class MoveForm(forms.Form):
    to = forms.CharField(required=False)


class SeenCount(forms.Form):
    count = forms.IntegerField()


class ShelfQuery(ListQuery):
    q = forms.CharField(required=False, max_length=MAX_QUERY_CHARS)
    only = forms.CharField(required=False, max_length=64, empty_value=None)


class WatchedRows(forms.Form):
    ids = forms.RegexField(r"\A[\w,]*\Z", max_length=4000)


class ReadAsForm(forms.Form):
    encoding = forms.TypedChoiceField(choices=[(name, name) for name in ENCODINGS], required=False, empty_value=None)
    as_source = forms.BooleanField(required=False)


class PreviewQuery(forms.Form):
    view = forms.ChoiceField(
        choices=[(name, name) for name in ("original", "page", "text", "formatted", "table")], required=False
    )
    part = forms.ChoiceField(choices=[(name, name) for name in ("picture", "marks", "excerpt")], required=False)
    no_pdf_viewer = forms.BooleanField(required=False)
    page = forms.IntegerField(min_value=1, max_value=MAX_OFFSET, required=False)
    offset = forms.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)
    length = forms.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)
    sheet = forms.IntegerField(min_value=1, max_value=MAX_OFFSET, required=False)
    sql = forms.CharField(required=False)
    download = forms.ChoiceField(choices=[(name, name) for name in FORMATS], required=False)
    quote = forms.CharField(max_length=MAX_QUOTE_CHARS, required=False)
    # Each is a sentence of the passage that holds a claim's figures or quoted words.
    key = ManyTexts()

    def clean_key(self) -> list[range]:
        spans = (re.fullmatch(r"(\d{1,12})-(\d{1,12})", each) for each in self.cleaned_data["key"][:MAX_KEY_SENTENCES])
        return [range(int(span[1]), int(span[2])) for span in spans if span]
