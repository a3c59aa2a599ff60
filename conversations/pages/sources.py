"""Citations as links into the preview."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from conversations.citations import Place, Source
from documents.models import Document


@dataclass(frozen=True)
class Cited:
    source: Source
    document: Document | None

    @property
    def is_on_shelf(self) -> bool:
        return self.document is not None and self.document.trashed_at is None

    def url(self, place: Place) -> str | None:
        if not (self.document and self.is_on_shelf):
            return None
        where = {"offset": place.offset, "length": place.length} | (
            {"page": place.first_page} if place.first_page else {}
        )
        return f"{reverse('document', args=[self.document.project_id, self.document.pk])}?{urlencode(where)}"

    @property
    def links(self) -> list[tuple[str, str | None]]:
        """One for each range of pages or, in a document without pages, for each passage."""
        links: dict[str, str | None] = {}
        for number, place in enumerate(sorted(self.source.places, key=lambda place: place.offset), 1):
            links.setdefault(label_of(place, number), self.url(place))
        return list(links.items())


def label_of(place: Place, number: int) -> str:
    if place.first_page is None:
        return _("passage %(number)d") % {"number": number}
    if place.first_page == place.last_page:
        return _("p. %(page)s") % {"page": place.first_page}
    return _("pp. %(first)s–%(last)s") % {"first": place.first_page, "last": place.last_page}


def look_up(owner_id: str, sources: Sequence[Source]) -> dict[str, Document]:
    documents = Document.objects.filter(owner_id=owner_id).only("project_id", "trashed_at")
    return documents.in_bulk({source.document_id for source in sources})


def linked_hit(hit: dict[str, Any], documents: dict[str, Document]) -> dict[str, Any]:
    cited = Cited(Source(hit["document_id"], hit["name"]), documents.get(hit["document_id"]))
    return hit | {"cited": cited, "url": cited.url(Place(hit["offset"], len(hit["text"]), hit["page"], hit["page"]))}
