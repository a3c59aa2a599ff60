from collections import Counter
from collections.abc import Iterable

from django import template
from django.utils.html import format_html

from core.templatetags.ui import icon
from projects.appearance import appearance_of
from projects.models import Project

register = template.Library()


@register.simple_tag
def emblem(project: Project) -> str:
    look = appearance_of(project)
    return format_html('<span class="emblem {}">{}</span>', look["color"], icon(look["icon"]))


@register.simple_tag
def repeated_names(projects: Iterable[Project]) -> set[str]:
    return {name for name, count in Counter(project.name for project in projects).items() if count > 1}
