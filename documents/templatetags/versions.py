from django import template

from documents.comparing import versions
from documents.models import Document, StoredFile

register = template.Library()


@register.filter
def has_another_version(file: StoredFile) -> bool:
    if not isinstance(file, Document):
        return False
    return bool(versions.newer_versions([file])) if file.trashed_at else versions.versions_before(file).exists()
