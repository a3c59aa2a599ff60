from django.utils.translation import gettext_lazy as _

from conversations.models import Thread, TrashedThreads
from documents.models import Document
from reviews.models import Review


class TrashedDocument(Document):
    """Gives the trash its own place in the admin."""

    class Meta:
        proxy = True
        verbose_name = _("trashed document")
        verbose_name_plural = _("trashed documents")


class TrashedThread(Thread):
    """Gives the trashed chats their own place in the admin."""

    objects = TrashedThreads()  # type: ignore[misc]

    class Meta:
        proxy = True
        verbose_name = _("trashed conversation")
        verbose_name_plural = _("trashed conversations")


class TrashedReview(Review):
    """Gives the trashed reviews their own place in the admin."""

    class Meta:
        proxy = True
        verbose_name = _("trashed review")
        verbose_name_plural = _("trashed reviews")
