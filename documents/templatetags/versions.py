from typing import Any, cast

from django import template

from documents.comparing import versions
from documents.models import Document, StoredFile

register = template.Library()


@register.filter
def has_another_version(file: StoredFile) -> bool:
    if not isinstance(file, Document):
        return False
    return bool(versions.newer_versions([file])) if file.trashed_at else versions.versions_before(file).exists()


@register.simple_tag(takes_context=True)
def replacing_ids(context: template.Context, project_id: str) -> set[str]:
    """Each row's menu asks, so the answer is kept for the rest of the page."""
    kept: dict[Any, Any] = context.render_context.dicts[0]
    if (key := (replacing_ids, project_id)) not in kept:
        kept[key] = versions.replacing_ids(project_id)
    return cast(set[str], kept[key])
