from django.utils.translation import gettext_lazy as _

from documents.models import Document


class TrashedDocument(Document):
    """Gives the trash its own place in the admin."""

    class Meta:
        proxy = True
        verbose_name = _("trashed document")
        verbose_name_plural = _("trashed documents")
