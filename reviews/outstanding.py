"""What the next run of a review would read, with which model, and at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Exists, OuterRef
from django.utils.translation import gettext as _

from agent import catalog
from agent.catalog import Model
from core.errors import Conflict
from documents.models import Document, DocumentQuerySet, TextStatus
from reviews.models import SETTLED, Cell, Review, text_signature
from reviews.reading.parts import PartSize

TEXT_FIELDS = ("text_status", "text_chars", "text_encoding")


def model_for(review: Review, models: list[Model]) -> Model | None:
    """Without a choice a review follows the default model, but only while that is on the server it last used."""
    if chosen := review.model or review.project.model:
        return catalog.find(models, chosen)
    last, default = catalog.find(models, review.last_model), catalog.find(models, "")
    return default if last and default and last.server == default.server else last


def usable_model(review: Review) -> Model:
    models = catalog.all_models()
    if not models:
        raise Conflict(_("A review needs a model, and none is connected."))
    if (model := model_for(review, models)) is None:
        raise Conflict(_("The model that this review uses is no longer here, so nothing was sent. Choose another."))
    return model


def new_documents(review: Review) -> DocumentQuerySet:
    if review.folder is None:
        return Document.objects.none()
    in_scope = Document.objects.on_shelf(review.project_id).beneath(review.folder)
    return in_scope.exclude(Exists(review.rows.filter(document=OuterRef("pk"))))


@dataclass
class Outstanding:
    # These rows have cells that are missing, outdated, or worth another try.
    row_ids: list[int] = field(default_factory=list)
    new: int = 0
    replaced: int = 0
    # The text of these is not there yet, so their files' sizes stand in for it.
    unread: int = 0
    # This is None if the review has no usable model.
    model: Model | None = None
    part_size: PartSize | None = None
    tokens: int = 0

    @property
    def documents(self) -> int:
        return len(self.row_ids) + self.new

    def add_text(self, status: str, offsets: Sequence[int], size_bytes: int) -> None:
        self.unread += status == TextStatus.PENDING
        if self.part_size and status in {TextStatus.PENDING, TextStatus.READY}:
            self.tokens += self.part_size.likely_tokens(offsets[-1] if status == TextStatus.READY else size_bytes)


def outstanding(review: Review) -> Outstanding:
    work, columns = Outstanding(model=model_for(review, catalog.all_models())), review.live_columns()
    if work.model:
        work.part_size = PartSize.of(review.project.instructions, columns, work.model.context_tokens)
    settled_cells = Cell.objects.filter(SETTLED, column__in=columns).order_by()
    settled = dict(settled_cells.values_list("row_id").annotate(Count("pk")))
    of_document = [f"document__{name}" for name in ("text_offsets", "size_bytes", *TEXT_FIELDS)]
    rows = review.live_rows().values_list("pk", "is_replaced", "text_signature", *of_document)
    for pk, is_replaced, signature, offsets, size_bytes, status, chars, encoding in rows:
        is_read_anew = status != TextStatus.PENDING and signature not in ("", text_signature(status, chars, encoding))
        if is_read_anew or settled.get(pk, 0) < len(columns):
            work.row_ids.append(pk)
            work.replaced += is_replaced
            work.add_text(status, offsets, size_bytes)
    for text in new_documents(review).values_list("text_status", "text_offsets", "size_bytes"):
        work.new += 1
        work.add_text(*text)
    return work
