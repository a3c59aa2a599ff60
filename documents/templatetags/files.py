from django import template
from django.conf import settings

from documents.filetypes import extension
from documents.notes import is_editable
from documents.pages import snippets
from documents.text.causes import cause_in_words

register = template.Library()
register.filter(is_editable)

register.filter("cause_in_words", cause_in_words)
register.filter(snippets.marked)
register.filter(snippets.readable)
register.filter(snippets.with_phrase_marked)
register.simple_tag(snippets.snippet)


@register.filter
def file_type(name: str) -> str:
    return extension(name)[:4].upper() or "·"


@register.simple_tag
def upload_limits() -> object:
    return settings.CONFIG.uploads
