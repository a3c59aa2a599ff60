"""What the pages of a user and of a group share. Each saves only the memberships that its operator changed."""

from typing import Any

from django import forms
from django.http import HttpRequest

from core.service_admin import ServiceAdmin


class MembershipChanges(forms.BaseForm):
    """Sets `added` and `removed` from what the page showed, so that an old page undoes no newer change."""

    field_name: str
    added: list[Any]
    removed: list[Any]

    def clean(self) -> dict[str, Any] | None:
        field: Any = self[self.field_name]
        shown = set(forms.MultipleHiddenInput().value_from_datadict(self.data, self.files, field.html_initial_name))
        # Taking the value out also keeps Django from saving it past the services.
        chosen = {str(row.pk): row for row in self.cleaned_data.pop(self.field_name, [])}
        self.added = [row for pk, row in chosen.items() if pk not in shown]
        self.removed = [row for row in field.field.queryset if str(row.pk) in shown and str(row.pk) not in chosen]
        return super().clean()


class MembershipAdmin(ServiceAdmin):
    membership_field: str

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        return type(form.__name__, (MembershipChanges, form), {"field_name": self.membership_field})
