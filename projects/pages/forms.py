from typing import cast

from django import forms
from django.utils.translation import gettext_lazy as _

from agent.catalog import Model
from core.pages import LongText, RequestKey
from core.stale_forms import KeepsNewerEdits
from projects.appearance import COLORS, ICONS


class ProjectForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=128)
    icon = forms.ChoiceField(label=_("Icon"), choices=list(ICONS.items()))
    color = forms.ChoiceField(label=_("Colour"), choices=list(COLORS.items()))


class NewProjectForm(ProjectForm):
    request_key = RequestKey()


class ProjectSettingsForm(KeepsNewerEdits, ProjectForm):
    model = forms.ChoiceField(
        label=_("Model"), required=False, help_text=_("Its chats use it, unless they have chosen another.")
    )

    def set_model_choices(self, models: list[Model]) -> None:
        field, chosen = cast(forms.ChoiceField, self.fields["model"]), self.initial["model"]
        if "model" in self.data:
            # The service checks the choice, and names a model that was removed while the page was open.
            field.choices = [(self.data["model"], "")]
            return
        was_removed = chosen and all(model.id != chosen for model in models)
        if len(models) < (1 if was_removed else 2):
            del self.fields["model"]
            return
        default = _("The default (%(name)s)") % {"name": models[0].title}
        removed = [(chosen, _("Choose a model"))] if was_removed else []
        field.choices = [*removed, ("", default), *((model.id, model.title) for model in models)]
        if was_removed:
            field.help_text = _("Its model is no longer here. Chats, summaries and memory wait until you choose one.")


class ExpectedInstructions(forms.Form):
    expected = LongText()


class InstructionsForm(ExpectedInstructions):
    instructions = LongText()
    # Only the button that overwrites a newer version sends this field. It holds the text of that version.
    replaces = LongText()


class SwitchForm(forms.Form):
    enabled = forms.BooleanField(required=False)
