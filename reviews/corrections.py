"""What a user says of a cell."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.errors import Conflict
from core.owners import Owner
from reviews.lookup import lock_review
from reviews.models import Cell, Review
from reviews.values import typed

UNCHANGED = object()


def cell_at(review: Review, document_id: str, column_id: str) -> Cell:
    """A cell that nothing has been written to yet comes unsaved."""
    row = get_object_or_404(review.live_rows().defer("progress"), document_id=document_id)
    column = get_object_or_404(review.columns, is_removed=False, pk=column_id)
    cell = Cell.objects.filter(row=row, column=column).first() or Cell()
    cell.row, cell.column = row, column
    return cell


@transaction.atomic
def change_cell(
    user: Owner,
    review_id: str,
    document_id: str,
    column_id: str,
    *,
    value: object = UNCHANGED,
    undo_correction: bool = False,
    checked: bool | None = None,
) -> Cell:
    """Correct a cell, return it to the model's answer, or mark it as checked. None corrects it to no value."""
    cell = cell_at(lock_review(user, review_id), document_id, column_id)
    if undo_correction:
        cell.is_corrected, cell.correction, cell.changed_since_correction, cell.is_checked = False, None, "", False
    if value is not UNCHANGED:
        cell.correction = None if value in (None, "") else typed(cell.column, value)
        cell.is_corrected, cell.changed_since_correction, cell.is_checked = True, "", True
    if checked is not None:
        if checked and cell.status in {Cell.Status.PENDING, Cell.Status.FAILED}:
            raise Conflict(_("This cell has no answer to check. Run the review, or correct the cell."))
        cell.is_checked = checked
        # Checking a correction confirms it for the document and the question as they are now.
        cell.changed_since_correction = "" if checked else cell.changed_since_correction
    cell.save()
    return cell
