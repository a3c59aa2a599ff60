"""The Word file on a project's shelf whose styles, header and footer the project's reports get."""

from base64 import b64decode
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from core.errors import ContentMissing, Unprocessable
from core.stale_forms import check_seen
from core.users import AuthUser
from documents import shelf
from documents.models import BULKY_FIELDS, Document, DocumentQuerySet
from documents.readers.results import Cause, Refusal
from documents.sandbox.client import run
from documents.storage import store
from documents.storage.storing import check_content
from projects import activity
from projects.access import Access, lock_project
from projects.models import Project


def candidates(project_id: str) -> DocumentQuerySet:
    is_word = Q(name__iendswith=".docx") | Q(name__iendswith=".dotx")
    return Document.objects.on_shelf(project_id).filter(is_word).defer(*BULKY_FIELDS).order_by("folder", "name")


def template_of(project_id: str) -> Document | None:
    """A template in the trash has no effect until it is restored."""
    return candidates(project_id).filter(pk__in=Project.objects.filter(pk=project_id).values("word_template")).first()


def read_with(job: str, template: Document) -> Any:
    check_content(template)
    try:
        with store().local_copy(template.key) as source:
            return run(job, source=source)
    except FileNotFoundError:
        raise ContentMissing from None
    except Refusal as refusal:
        if refusal.cause == Cause.TOO_LARGE:
            message = _("%(name)s is too large to be a template.")
        else:
            message = _("%(name)s cannot be a template. In Word, save it as a .docx without a password.")
        raise Unprocessable(message % {"name": template.name}) from None


def blank_copy(template: Document) -> bytes:
    """Return the template as a Word file without any text in its body."""
    return b64decode(read_with("documents.typesetting.blank_word_file:emptied", template))


def pdf_look(template: Document) -> dict[str, Any]:
    return dict(read_with("documents.typesetting.pdf_look.job:look_of", template))


def choose_template(user: AuthUser, project_id: str, document_id: str | None, *, seen: str | None = None) -> None:
    """None chooses no template. `seen` is the id that the user's page showed, which is empty if it showed none."""
    if document_id:
        document = shelf.get_document(user, project_id, document_id, Access.EDIT)
        if not candidates(project_id).filter(pk=document_id).exists():
            raise Unprocessable(_("A template has to be a .docx or .dotx file."))
        blank_copy(document)
    with transaction.atomic():
        project = lock_project(user, project_id, Access.EDIT)
        if document_id:
            shelf.get_document(user, project_id, document_id, Access.EDIT)  # It may have been replaced meanwhile.
        if project.word_template != document_id:
            current = template_of(project_id)
            check_seen(seen, current.pk if current else "")
            project.word_template = document_id
            project.save()
            activity.record(project, user, activity.Kind.SETTINGS)
