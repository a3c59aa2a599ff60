from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from agent import catalog
from agent.addresses import base_of, wire_in
from agent.catalog import Model
from agent.context_sizes import usual_context_size
from agent.models import MAX_CONCURRENT_CALLS, MIN_CONTEXT_TOKENS, WireChoice
from core.stale_forms import CHANGED_ELSEWHERE, KeepsNewerEdits

# The connection test fills in these fields. The page puts these values back when another model is chosen.
UNTESTED = {"context_tokens": "", "tools": True, "search_first": False, "vision": False, "wire": "", "tested": ""}


class ModelForm(KeepsNewerEdits, forms.Form):
    base_url = forms.CharField(
        label=_("Base URL"),
        max_length=500,
        help_text=_("The address of an OpenAI-compatible API, or of Anthropic's. It usually ends in /v1."),
        widget=forms.TextInput({"inputmode": "url", "spellcheck": "false", "autocomplete": "off"}),
    )
    api_key = forms.CharField(
        label=_("API key"),
        max_length=8000,
        required=False,
        help_text=_("Local servers usually need none. Once saved, a key is never shown again."),
        validators=[RegexValidator(r"\A[!-~]+\Z", _("A key has no spaces or special letters. Copy it again."))],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    forget_key = forms.BooleanField(label=_("Remove the saved key"), required=False)
    name = forms.CharField(
        label=_("Model"),
        max_length=200,
        help_text=_("As the server names it."),
        widget=forms.TextInput({"spellcheck": "false", "autocomplete": "off"}),
    )
    label = forms.CharField(
        label=_("Shown as"), max_length=200, required=False, help_text=_("Optional. A name that users will know.")
    )
    context_tokens = forms.IntegerField(
        label=_("Context window, in tokens"),
        min_value=MIN_CONTEXT_TOKENS,
        max_value=100_000_000,
        required=False,
        help_text=_("The test fills it in. Empty means the usual size of a well-known model, or else 32,768."),
        error_messages={"min_value": _("A chat needs at least %(limit_value)s. Raise it on the model's server first.")},
    )
    concurrent_calls = forms.IntegerField(
        label=_("Calls at once for reviews"),
        min_value=1,
        max_value=MAX_CONCURRENT_CALLS,
        required=False,
        help_text=_("For all models of this connection. Empty means 4, or 1 for a server on this machine."),
    )
    tools = forms.BooleanField(
        label=_("Calls tools"), required=False, help_text=_("It searches and reads by itself, and can write files.")
    )
    search_first = forms.BooleanField(
        label=_("Search first"),
        required=False,
        help_text=_("The best passages go with each question. It helps small models, which use tools badly."),
    )
    vision = forms.BooleanField(
        label=_("Sees pictures"), required=False, help_text=_("It gets attached pictures, and can look at PDF pages.")
    )
    wire = forms.ChoiceField(
        label=_("API"),
        choices=WireChoice.choices,
        required=False,
        help_text=_("Automatic uses OpenAI's and Anthropic's own APIs at their addresses, and else Chat Completions."),
    )
    tested = forms.CharField(max_length=64, required=False, widget=forms.HiddenInput)

    def __init__(self, saved: Model, data: Any = None) -> None:
        current, fixed = catalog.effective(saved), catalog.overrides(saved)
        shown = self.base_fields.keys() - {"api_key", "forget_key"}
        initial = {name: getattr(current, name) for name in shown}
        if not (saved.name or "context_tokens" in fixed):
            initial["context_tokens"] = None
        super().__init__(data, initial=initial)
        self.can_forget_key = bool(current.api_key) and "api_key" not in fixed
        if self.can_forget_key:
            self.fields["api_key"].help_text = _("A key is saved. Leave this empty to keep it for the same base URL.")
        for name in fixed:
            self.fields[name].disabled = True
            self.fields[name].help_text = _("Fixed by config.yaml or the environment.")

    def clean_base_url(self) -> str:
        url: str = self.cleaned_data["base_url"]
        try:
            parts = urlsplit(url)
            usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or " " in url or not url.isprintable():
            raise forms.ValidationError(_("Enter an address that starts with http:// or https://."))
        return base_of(url)

    def clean(self) -> dict[str, Any] | None:
        typed_for = self.cleaned_data.get("base_url")
        super().clean()
        # Someone else has changed the address meanwhile. The typed key must not go to a server it was not meant for.
        if self.cleaned_data.get("api_key") and self.cleaned_data.get("base_url", typed_for) != typed_for:
            self.add_error("base_url", CHANGED_ELSEWHERE)
        if wire := wire_in(self.data.get("base_url", "")):
            self.cleaned_data["wire"] = wire
        return self.cleaned_data

    def changes(self) -> dict[str, Any]:
        """Return the values to save. They leave out `api_key` if the saved key is to be kept."""
        values = dict(self.cleaned_data)
        if not (values.pop("forget_key") or values["api_key"]):
            del values["api_key"]
        if values["context_tokens"] is None:
            values["context_tokens"] = usual_context_size(values["base_url"], values["name"])
        return values
