from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from django import template
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from conversations.access import readable_chats
from conversations.chosen_sources import fingerprint_of
from conversations.models import Thread
from conversations.pages.line import heading_of
from conversations.pages.sidebar import sidebar_of
from conversations.pages.source_picker import chips_of
from conversations.pages.sources import Citable
from core.markdown import without_markup
from core.pages import user_of
from documents.models import Document
from documents.pages.preview import IMAGES
from documents.text.pictures import is_picture
from projects.models import Fact, Project

register = template.Library()

register.simple_tag(sidebar_of)
register.filter(is_picture)
register.filter(heading_of)
register.filter("source_chips", chips_of)
register.filter("sources_fingerprint", fingerprint_of)
register.filter(without_markup)
register.filter("as_html", Citable.html)
register.filter("as_plain_text", Citable.plain)


@register.filter
def chat_title(thread: Thread) -> str:
    return thread.title or _("New chat")


@register.filter
def has_thumbnail(name: str) -> bool:
    return PurePosixPath(name).suffix[1:].lower() in IMAGES


@register.simple_tag
def source_chats(request: HttpRequest, rows: Iterable[Document | Fact]) -> dict[Any, Thread]:
    """Return the chats that documents or facts came from, by id, if the user can open them."""
    ids = {row.source_thread_id for row in rows if row.source_thread_id}
    return readable_chats(user_of(request)).only("title").in_bulk(ids) if ids else {}


@register.simple_tag
def search_is_on() -> bool:
    return bool(settings.CONFIG.projects.search_enabled)


@register.simple_tag
def shareable_counts(project: Project) -> dict[str, int]:
    """Count what a new member would see."""
    return {
        "shelf": Document.objects.on_shelf(project.pk).count(),
        "trashed": Document.objects.trashed().filter(project=project).count(),
        "reviews": project.reviews.filter(is_erased=False).count(),
        "chats": project.threads.filter(shared=True).count(),
    }
