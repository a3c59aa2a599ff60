"""A form changes only what its user saw and changed, however long its page has been open."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.errors import ChangedMeanwhile

CHANGED_ELSEWHERE = _("This was changed elsewhere since you opened the page. Reload it to see the new value.")


def check_seen(seen: str | None, now: str, in_words: str = "") -> None:
    """Refuse to change a value that is no longer the one that the user saw. None means that they did not say."""
    if seen is not None and seen != now:
        raise ChangedMeanwhile(in_words or now)


class KeepsNewerEdits(forms.BaseForm):
    """Each field also submits the value that the page showed. Give the form today's values as its `initial`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = not (field.disabled or isinstance(field.widget, forms.PasswordInput))

    def clean(self) -> dict[str, Any] | None:
        for field in self:
            if field.html_initial_name not in self.data or field.name not in self.cleaned_data:
                continue
            was_changed_elsewhere = field.field.has_changed(field.initial, self.data[field.html_initial_name])
            if was_changed_elsewhere and field.name not in self.changed_data:
                self.cleaned_data[field.name] = field.field.clean(field.field.prepare_value(field.initial))
            elif was_changed_elsewhere and field.field.has_changed(field.initial, field.data):
                self.add_error(field.name, CHANGED_ELSEWHERE)
        return super().clean()
