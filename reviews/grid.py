"""Reading a review: its rows with their cells, in order and filtered, and how many cells have each status."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from core.batching import in_batches
from documents import paths
from documents.models import DocumentQuerySet
from reviews.models import Cell, Column, Review
from reviews.values import comparable
from reviews.wording import in_words

ROWS_PER_QUERY = 200
UNCHECKED = "unchecked"


@dataclass(frozen=True)
class RowHead:
    id: int
    document_id: str
    folder: str
    name: str
    is_replaced: bool

    @property
    def path(self) -> str:
        return paths.join(self.folder, self.name)


def heads_of(review: Review, documents: DocumentQuerySet | None = None) -> list[RowHead]:
    """Return the rows, or those of some documents, in the order of their paths."""
    rows = review.live_rows() if documents is None else review.live_rows().filter(document__in=documents.order_by())
    fields = rows.values_list("pk", "document_id", "document__folder", "document__name", "is_replaced")
    return sorted((RowHead(*row) for row in fields), key=lambda head: (head.path.casefold(), head.id))


def with_cells(heads: Sequence[RowHead], columns: Sequence[Column]) -> Iterator[tuple[RowHead, list[Cell]]]:
    for batch in in_batches(heads, ROWS_PER_QUERY):
        stored = Cell.objects.filter(row_id__in=[head.id for head in batch], column__in=columns)
        cells = {(cell.row_id, cell.column_id): cell for cell in stored}
        for head in batch:
            row = [cells.get((head.id, column.pk)) or Cell(row_id=head.id) for column in columns]
            for cell, column in zip(row, columns, strict=True):
                cell.column = column
            yield head, row


def live_cells(review: Review, columns: Sequence[Column]) -> QuerySet[Cell]:
    on_shelf = {"row__document__trashed_at": None, "row__document__project_id": review.project_id}
    return Cell.objects.filter(column__in=columns, **on_shelf)


def status_counts(review: Review, columns: Sequence[Column]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    groups = live_cells(review, columns).values_list("is_corrected", "answer_status").annotate(Count("pk"))
    for is_corrected, status, count in groups:
        counts[Cell.Status.CORRECTED if is_corrected else status] += count
    counts[Cell.Status.PENDING] += review.live_rows().count() * len(columns) - counts.total()
    return {status: counts[status] for status in Cell.Status.values}


def matches(cell: Cell, status: str) -> bool:
    if status == UNCHECKED:
        return not cell.is_checked and cell.status != Cell.Status.PENDING
    return status in ("", cell.status)


def filtered(
    heads: list[RowHead], columns: Sequence[Column], *, text: str, status: str, in_paths: bool
) -> list[RowHead]:
    """Keep the rows with a cell in `columns` that has the status, and has the text in its value or its row's path."""
    if not (text or status):
        return heads
    wanted = comparable(text)

    def is_wanted(head: RowHead, cell: Cell) -> bool:
        searched = f"{head.path if in_paths else ''} {in_words(cell.value)}"
        return matches(cell, status) and wanted in comparable(searched)

    return [head for head, cells in with_cells(heads, columns) if any(is_wanted(head, cell) for cell in cells)]


def sorted_by(heads: list[RowHead], columns: Sequence[Column], sort: str) -> list[RowHead]:
    """`sort` is a column's id, or else means the path. A minus in front reverses it. Empty cells come last."""
    is_reversed = sort.startswith("-")
    column = next((each for each in columns if each.pk == sort.removeprefix("-")), None)
    if column is None:
        return heads[::-1] if is_reversed else heads
    values: dict[RowHead, Any] = {head: cell.value for head, [cell] in with_cells(heads, [column])}
    keys = {head: comparable(value) if isinstance(value, str) else value for head, value in values.items()}
    ranked = sorted((head for head in heads if keys[head] is not None), key=keys.__getitem__, reverse=is_reversed)
    return ranked + [head for head in heads if keys[head] is None]
