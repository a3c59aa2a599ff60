from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from agent import connection

PROVIDERS = {
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com/v1",
    "Google Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "DeepSeek": "https://api.deepseek.com/v1",
    "Qwen": "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "Mistral": "https://api.mistral.ai/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
}
LOCAL_SERVERS = {
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
}


class ConnectionForm(forms.Form):
    base_url = forms.CharField(
        label=_("Base URL"),
        max_length=500,
        help_text=_("Any OpenAI-compatible endpoint. It usually ends in /v1."),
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
        help_text=_("It must be able to call tools."),
        widget=forms.TextInput({"spellcheck": "false", "autocomplete": "off"}),
    )
    context_tokens = forms.IntegerField(
        label=_("Context window, in tokens"),
        min_value=4096,
        max_value=100_000_000,
        help_text=_("Long chats are compacted to fit it."),
    )

    def __init__(self, data: Any = None) -> None:
        current = connection.effective(connection.saved_connection())
        super().__init__(data, initial={key: getattr(current, key) for key in ("base_url", "name", "context_tokens")})
        fixed = connection.overrides()
        self.can_forget_key = bool(current.api_key) and "api_key" not in fixed
        if self.can_forget_key:
            self.fields["api_key"].help_text = _("A key is saved. Leave this empty to keep it for the same base URL.")
        for name in fixed:
            self.fields[name].disabled = True
            self.fields[name].help_text = _("Fixed by config.yaml or the environment.")

    def clean_base_url(self) -> str:
        url: str = self.cleaned_data["base_url"].rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or " " in url or not url.isprintable():
            raise forms.ValidationError(_("Enter an address that starts with http:// or https://."))
        return url

    def values(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        forget = values.pop("forget_key")
        return values | {"api_key": values["api_key"] or ("" if forget else None)}
