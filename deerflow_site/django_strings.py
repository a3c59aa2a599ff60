"""Django's own texts that its Chinese catalogue lacks. Naming them here puts them into ours, which is read first."""

from django.utils.translation import gettext_noop, ngettext_lazy

gettext_noop("Add link")
gettext_noop("After you’ve created a user, you’ll be able to edit more user options.")
gettext_noop("Change or view list link")
gettext_noop("Error:")
gettext_noop("Model name")
ngettext_lazy(
    "This password is too short. It must contain at least %d character.",
    "This password is too short. It must contain at least %d characters.",
)
