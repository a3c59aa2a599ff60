from typing import Any

from django import forms
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth.forms import AdminPasswordChangeForm, AuthenticationForm, UserCreationForm
from django.contrib.auth.models import Group
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from core.errors import TooBusy
from core.pages import RequestKey
from deerflow_site.accounts import throttle
from deerflow_site.accounts.models import User
from deerflow_site.accounts.tokens import SCOPES

PASSWORD_RULES = _("At least 8 characters, and not a common password.")


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.fields["password1"].help_text, self.fields["password2"].help_text = PASSWORD_RULES, ""


class OperatorPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    # Django builds its own text as the module loads, so that one is always in English.
    usable_password_help_text: Any = _("Disabling removes the password. The user cannot log in, but their tokens work.")


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        attempt = self.cleaned_data["username"][:150], self.request.META.get("REMOTE_ADDR", "")[:64]
        try:
            throttle.begin_login(*attempt)
        except TooBusy as error:
            raise forms.ValidationError(str(error), code="throttled") from None
        cleaned = super().clean()
        throttle.login_succeeded(*attempt)
        return cleaned


class Chooser(FilteredSelectMultiple):
    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        # Django's script puts the lists first in their parent, which would otherwise be before the label.
        return format_html("<div>{}</div>", super().render(*args, **kwargs))


class InvitationForm(forms.Form):
    invitee = forms.CharField(
        label=_("Invitee"), max_length=128, help_text=_("Whom it is for. The invitee chooses their own username.")
    )
    groups = forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"),
        label=_("Groups"),
        required=False,
        widget=Chooser(_("groups"), is_stacked=False),
    )
    expires_in_days = forms.IntegerField(label=_("Days until it expires"), min_value=1, max_value=90, initial=7)


class TokenForm(forms.Form):
    request_key = RequestKey()
    name = forms.CharField(label=_("Name"), max_length=128)
    scopes = forms.MultipleChoiceField(label=_("Scopes"), choices=[(scope, scope) for scope in SCOPES])
    expires_in_days = forms.IntegerField(
        label=_("Days until it expires"),
        min_value=1,
        max_value=365,
        required=False,
        help_text=_("Leave this empty for a token that never expires."),
    )
