import re
from collections.abc import Container, Mapping
from datetime import datetime
from functools import cache

from django import template
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html, strip_spaces_between_tags
from django.utils.translation import gettext as _

from core import icons, markdown
from core.ids import new_id

register = template.Library()

register.simple_tag(new_id, name="request_key")
register.filter("markdown", markdown.to_html)


@register.simple_tag
@cache
def icon(name: str) -> str:
    if name not in icons.NAMES:
        raise LookupError(f"Add {name} to core.icons.NAMES")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', icons.sprite_url(), name)


@register.simple_tag(takes_context=True)
def link(context: template.RequestContext, name: str, *args: str) -> str:
    """Return a link's href, with aria-current if it leads to the page being shown."""
    url = reverse(name, args=args)
    return format_html('href="{}" aria-current="page"' if url == context.request.path else 'href="{}"', url)


@register.simple_tag
def for_selection(name: str, *args: str) -> str:
    """Return the attributes that make a button open a dialog about the ticked rows."""
    attributes = 'hx-get="{}" hx-target="#dialog" hx-include="#selection" hx-params="not csrfmiddlewaretoken"'
    return format_html(attributes, reverse(name, args=args))


@register.filter(is_safe=True)
def unindented(markup: str) -> str:
    """Like {% spaceless %}, but also inside tags. In a list of rows, indentation is a tenth of the page."""
    return re.sub(r"\n +", " ", strip_spaces_between_tags(markup))


@register.filter
def when(moment: datetime) -> str:
    """Show the time of day for today, and the date otherwise."""
    local, today = timezone.localtime(moment), timezone.localdate()
    pattern = "H:i" if local.date() == today else "MONTH_DAY_FORMAT" if local.year == today.year else "DATE_FORMAT"
    short, whole = formats.date_format(local, pattern), formats.date_format(local, "DATETIME_FORMAT")
    if local.date() == today:
        short = _("Today %(time)s") % {"time": short}
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(timespec="seconds"), whole, short)


@register.filter
def at(mapping: Mapping[object, object], key: object) -> object:
    return mapping.get(key)


@register.filter
def has(container: Container[object], item: object) -> bool:
    return item in container


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"
