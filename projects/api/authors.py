"""Replies name an author only where that can be someone other than the reader."""

from typing import Any

from core.users import AuthUser
from projects.models import Project

AUTHOR_HELP = "A username, or empty for a deleted account. In a project without members, absent if it is yours."


def author_context(reader: AuthUser, project: Project | None = None) -> dict[str, Any]:
    return {"reader_id": reader.pk, "is_shared": bool(project and project.is_shared)}


def author_name(context: Any, author_id: str | None, author: object) -> str | None:
    """Return None if the reply leaves the author out, and "" for a deleted account."""
    return str(author or "") if context["is_shared"] or author_id != context["reader_id"] else None
