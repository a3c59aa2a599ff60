"""A review in an export: its columns in the manifest, and a line of JSON for each row."""

import csv
import io
from collections.abc import Container, Iterator, Mapping
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import Field

from agent import catalog
from core.errors import Unprocessable
from documents.models import Document
from documents.tables.engine.formulas import cell_as_text
from projects.models import Project
from reviews import grid
from reviews.columns import new_columns
from reviews.models import MAX_TEXT_CHARS, Cell, Column, Review, Row
from reviews.table import DownloadedReview
from reviews.values import typed
from transfer import manifest
from transfer.archive import Archive, invalid
from transfer.history import lines_of
from transfer.manifest import DocumentId, Many, Record, Seq, Size, Text

CELLS_PER_BATCH = 200

Value = Text | int | Annotated[float, Field(allow_inf_nan=False)] | bool | None


class Quoted(Record):
    quote: Annotated[Text, Field(max_length=MAX_TEXT_CHARS)]
    page: Seq | None
    offset: Size | None
    length: Seq


class Finding(Quoted):
    value: Value


class CellRecord(Quoted):
    answer_status: Literal["found", "absent", "unverified", "failed", "pending"]
    answer: Value
    findings: Many[Finding]
    cause: Text
    is_worth_retrying: bool
    is_corrected: bool
    correction: Value
    changed_since_correction: Literal["", "replaced", "reworded"]
    is_checked: bool


class RowRecord(Record):
    document_id: DocumentId
    text_signature: Annotated[Text, Field(max_length=64)]
    is_replaced: bool
    # In the order of the review's columns.
    cells: Many[CellRecord]


def lines_for(review: Review, columns: list[Column], exported: Container[str]) -> Iterator[bytes]:
    signatures = dict(review.rows.values_list("pk", "text_signature"))
    for head, cells in grid.with_cells(
        [each for each in grid.heads_of(review) if each.document_id in exported], columns
    ):
        record = RowRecord(
            document_id=head.document_id,
            text_signature=signatures.get(head.id, ""),
            is_replaced=head.is_replaced,
            cells=[
                CellRecord(**{name: plain(getattr(cell, name)) for name in CellRecord.model_fields}) for cell in cells
            ],
        )
        yield record.model_dump_json().encode() + b"\n"


def plain(value: Any) -> Any:
    return value.value if isinstance(value, Cell.Status) else value


def readable_copy(review: Review) -> Iterator[bytes]:
    """Yield a CSV file for people. An import ignores it."""
    table = DownloadedReview(review, Document.objects.on_shelf(review.project_id))
    yield "\ufeff".encode()
    for row in chain([table.entry["columns"]], table.rows()):
        line = io.StringIO()
        csv.writer(line).writerow(cell_as_text(each) if isinstance(each, str) else each for each in row)
        yield line.getvalue().encode()


class ImportedReview:
    def __init__(self, project: Project, entry: manifest.Review, models: list[catalog.Model]) -> None:
        self.entry = entry
        fields = entry.model_dump(exclude={"id", "model", "columns", "rows"})
        self.review = Review(owner_id=project.owner_id, project=project, **fields)
        self.review.model = catalog.imported_choice(models, entry.model)
        try:
            self.columns = new_columns(self.review, [column.model_dump() for column in entry.columns])
        except Unprocessable as error:
            raise invalid(manifest.MANIFEST, error) from None

    def cell(self, row: Row, column: Column, record: CellRecord) -> Cell:
        cell = Cell(row=row, column=column, **record.model_dump())
        # An outdated answer may have the column's earlier type, and is never used as a value.
        if cell.answer is not None and cell.answer_status != Cell.Status.PENDING:
            cell.answer = typed(column, cell.answer)
        cell.corrected_by_id = self.review.owner_id if cell.is_corrected else None
        if cell.correction is not None:
            cell.correction = typed(column, cell.correction)
        return cell

    def batches(self, archive: Archive, documents: Mapping[str, Document]) -> Iterator[tuple[list[Row], list[Cell]]]:
        rows, cells, unused, number = list[Row](), list[Cell](), dict(documents), 0
        try:
            for line in lines_of(archive, self.entry.rows):
                number += 1
                record = RowRecord.model_validate_json(line)
                if (document := unused.pop(record.document_id, None)) is None:
                    raise ValueError("its document is not in the export, or has another row")
                fields = record.model_dump(include={"text_signature", "is_replaced"})
                rows.append(row := Row(review=self.review, document_id=document.pk, **fields))
                cells += [self.cell(row, *pair) for pair in zip(self.columns, record.cells, strict=True)]
                if len(cells) >= CELLS_PER_BATCH:
                    yield rows, cells
                    rows, cells = [], []
        except (ValueError, Unprocessable) as error:
            raise invalid(f"{self.entry.rows.path}:{number}", error) from None
        yield rows, cells
