from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from conversations.models import MAX_TITLE_CHARS, MESSAGE_ID_PATTERN
from conversations.runs.run_request import PageState
from core.api import MAX_OFFSET
from core.pages import LongText, RequestKey
from documents.pages.forms import ManyTexts
from documents.selection import Selection


class Paging(forms.Form):
    offset = forms.IntegerField(min_value=0, max_value=MAX_OFFSET, required=False)

    def clean_offset(self) -> int:
        return self.cleaned_data["offset"] or 0


class ChatQuery(Paging):
    q = forms.CharField(max_length=MAX_TITLE_CHARS, required=False)
    archived = forms.BooleanField(required=False)


class ProjectChoice(forms.Form):
    project = forms.CharField(label=_("Project"), max_length=64, required=False, empty_value=None)


class ModelChoice(forms.Form):
    model = forms.CharField(label=_("Model"), max_length=200)


class SourcesForm(forms.Form):
    """The cleaned data gains `sources`."""

    ids = ManyTexts()
    folders = ManyTexts()

    def clean(self) -> dict[str, Any]:
        sent = self.cleaned_data
        return sent | {"sources": Selection(sent.get("ids", []), sent.get("folders", []))}


class RunForm(forms.Form):
    """The cleaned data gains `shown`. Its `model` is empty unless the user has picked another one on this page."""

    model = forms.CharField(max_length=200, required=False)
    shown_model = forms.CharField(max_length=200, required=False)
    shown_sources = forms.CharField(max_length=200, required=False)
    revision = forms.IntegerField(required=False)

    def clean(self) -> dict[str, Any]:
        sent = self.cleaned_data
        if sent.get("model") == sent.get("shown_model"):
            sent["model"] = ""
        shown = PageState(sent.get("revision"), sent.get("shown_model", ""), sources=sent.get("shown_sources", ""))
        return sent | {"shown": shown}


class FileIds(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return value.isalnum()


class MessageForm(ProjectChoice, RunForm):
    text = LongText()
    files = FileIds(required=False)  # type: ignore[assignment]
    message_id = forms.RegexField(rf"\A{MESSAGE_ID_PATTERN}\Z", required=False, empty_value=None)


class MessageChoice(forms.Form):
    message_id = forms.CharField(max_length=200)


class RegenerateForm(MessageChoice, RunForm):
    pass


class EditForm(MessageChoice, RunForm):
    text = LongText()


class VersionChoice(MessageChoice):
    open_there = forms.BooleanField(required=False)


class PositionQuery(forms.Form):
    at = forms.IntegerField(min_value=0, max_value=MAX_OFFSET)


class TitleForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=MAX_TITLE_CHARS)


class FlagsForm(forms.Form):
    deerflow_pinned = forms.NullBooleanField()
    deerflow_archived = forms.NullBooleanField()


class BranchForm(MessageChoice):
    request_key = RequestKey()
    outside_project = forms.BooleanField(required=False)


class AttachForm(forms.Form):
    thread = forms.CharField(max_length=64, required=False)
    request_key = RequestKey()


class SaveForm(forms.Form):
    project = forms.CharField(label=_("Project"), max_length=64)
    name = forms.CharField(label=_("Name"))
    folder = forms.CharField(label=_("Folder"), required=False)
