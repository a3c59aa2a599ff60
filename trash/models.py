from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from documents.models import Document, StoredFile


class TrashedDocument(Document):
    """Gives the trash its own place in the admin."""

    class Meta:
        proxy = True
        verbose_name = _("trashed document")
        verbose_name_plural = _("trashed documents")

    @classmethod
    def rows(cls) -> QuerySet[StoredFile]:
        # Whoever walks over every kind of stored file has met these as Documents.
        return cls.objects.none()

    live = rows  # type: ignore[assignment]
