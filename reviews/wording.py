from decimal import Decimal

from django.utils.translation import gettext as _


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, float):
        return format(Decimal(str(value)), "f")
    return "" if value is None else str(value)
