"""What a user says of a cell."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.errors import ChangedMeanwhile, Conflict
from core.users import AuthUser
from projects.activity import Kind
from reviews import activity
from reviews.lookup import lock_review
from reviews.models import Cell, Review
from reviews.values import typed
from reviews.wording import in_words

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
    user: AuthUser,
    review_id: str,
    document_id: str,
    column_id: str,
    *,
    value: object = UNCHANGED,
    undo_correction: bool = False,
    checked: bool | None = None,
    expected_value: object = UNCHANGED,
) -> Cell:
    """Correct a cell, return it to the model's answer, or mark it as checked. None corrects it to no value."""
    review = lock_review(user, review_id)
    cell = cell_at(review, document_id, column_id)
    old_value, old_correction = cell.value, (cell.is_corrected, cell.correction)
    if undo_correction:
        cell.is_corrected, cell.correction, cell.changed_since_correction, cell.is_checked = False, None, "", False
    if value is not UNCHANGED:
        cell.correction = None if value in (None, "") else typed(cell.column, value)
        cell.is_corrected, cell.changed_since_correction, cell.is_checked = True, "", True
    # Sending the same correction again, as after a lost reply, overwrites nothing.
    is_repeat = (undo_correction or value is not UNCHANGED) and cell.value == old_value
    if expected_value not in (UNCHANGED, old_value) and not is_repeat:
        raise ChangedMeanwhile(in_words(old_value))
    if checked is not None:
        if checked and cell.status in {Cell.Status.PENDING, Cell.Status.FAILED}:
            raise Conflict(_("This cell has no answer to check. Run the review, or correct the cell."))
        cell.is_checked = checked
        # Checking a correction confirms it for the document and the question as they are now.
        cell.changed_since_correction = "" if checked else cell.changed_since_correction
    if (cell.is_corrected, cell.correction) != old_correction:
        cell.corrected_by = user if cell.is_corrected else None
        old, new = (in_words(each) or "–" for each in (old_value, cell.value))
        change = f"{cell.row.document.path} · {cell.column.name}: {old} → {new}"
        activity.record(review, user, Kind.CORRECTED if cell.is_corrected else Kind.UNCORRECTED, change, document_id)
    cell.save()
    return cell
