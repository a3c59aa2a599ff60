from collections.abc import Sequence
from html import escape

from django import template
from django.conf import settings
from django.utils.safestring import SafeString, mark_safe

from documents.filetypes import extension
from documents.pages import snippets
from documents.text.causes import cause_in_words

MAX_CELL_CHARS = 500

register = template.Library()

register.filter("cause_in_words", cause_in_words)
register.filter(snippets.with_phrase_marked)
register.simple_tag(snippets.snippet)


@register.filter
def file_type(name: str) -> str:
    return extension(name)[:4].upper() or "·"


def as_table_cell(value: object) -> str:
    text = "" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")
    shown = escape(text[:MAX_CELL_CHARS]) + "…" * (len(text) > MAX_CELL_CHARS)
    return f'<td class="number">{shown}</td>' if isinstance(value, int | float) else f"<td>{shown}</td>"


@register.filter
def as_table_rows(rows: Sequence[Sequence[object]]) -> SafeString:
    """A template's loop takes ten times as long over thousands of cells."""
    return mark_safe("".join(f"<tr>{''.join(map(as_table_cell, row))}</tr>" for row in rows))


@register.simple_tag
def upload_limits() -> object:
    return settings.CONFIG.uploads
