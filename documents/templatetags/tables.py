"""A table's cells as HTML. A template's loop takes ten times as long over thousands of them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from html import escape
from itertools import zip_longest

from django import template
from django.utils.safestring import SafeString, mark_safe

MAX_CELL_CHARS = 500
# One tiny value gives its whole column many decimals. Past this many, the other values are padded only to cents.
MAX_PADDED_DECIMALS = 4

register = template.Library()


def number_as_text(value: float, decimals: int | None) -> str:
    if isinstance(value, float) and value and not 1e-15 < abs(value) < 1e21:
        return str(value)
    whole, _point, fraction = format(Decimal(str(value)), "f").partition(".")
    padding = 2 if decimals and decimals > MAX_PADDED_DECIMALS else decimals or 0
    return f"{whole}.{fraction.rstrip('0').ljust(padding, '0')}".removesuffix(".")


def shortened(text: str) -> str:
    return escape(text[:MAX_CELL_CHARS]) + "…" * (len(text) > MAX_CELL_CHARS)


def as_cell(value: object, decimals: int | None) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f'<td class="number">{number_as_text(value, decimals)}</td>'
    return f"<td>{'' if value is None else shortened(str(value))}</td>"


@register.simple_tag
def cells(
    values: Sequence[object], decimals: Sequence[int | None], ignored: Mapping[int, str] | None = None
) -> SafeString:
    """`decimals` may be empty, as in a result that a chat has stored."""
    html = [as_cell(value, scale) for value, scale in zip_longest(values, decimals)]
    for at, text in (ignored or {}).items():
        html[at] = f'<td class="ignored">{shortened(text)}</td>'
    return mark_safe("".join(html))
