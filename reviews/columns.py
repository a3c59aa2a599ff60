"""Adding, rewording and removing a review's columns."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core.errors import Unprocessable
from core.pages import with_plain_newlines
from core.stale_forms import check_seen
from core.users import AuthUser
from projects.activity import Kind
from reviews import activity, models
from reviews.lookup import lock_review
from reviews.models import Cell, Column, Review
from reviews.values import comparable, typed

FIELDS = ("name", "question", "type", "choices")
OTHER_TYPE_NAMES = dict.fromkeys(["yes_no", "yes/no", "yes or no", "yes_or_no", "bool"], Column.Type.BOOLEAN.value)


def type_named(name: str) -> str:
    return OTHER_TYPE_NAMES.get(name.lower(), name.lower())


def fields_of(column: Column) -> dict[str, Any]:
    return {name: getattr(column, name) for name in FIELDS}


def fill(column: Column, name: str, question: str, type: str = "text", choices: Sequence[str] = ()) -> Column:
    """Set a column's fields, or raise Unprocessable."""
    column.name, column.question, column.type = (
        " ".join(name.split()),
        with_plain_newlines(question).strip(),
        type_named(type),
    )
    distinct = {comparable(choice): " ".join(choice.split()) for choice in choices if choice.strip()}
    column.choices = list(distinct.values()) if column.type == Column.Type.CHOICE else []
    if not 0 < len(column.name) <= models.MAX_COLUMN_NAME_CHARS:
        message = _("Each column needs a name of up to %(limit)d characters.")
        raise Unprocessable(message % {"limit": models.MAX_COLUMN_NAME_CHARS})
    if not 0 < len(column.question) <= models.MAX_QUESTION_CHARS:
        message = _("“%(name)s” needs a question of up to %(limit)d characters.")
        raise Unprocessable(message % {"name": column.name, "limit": models.MAX_QUESTION_CHARS})
    if column.type not in Column.Type.values:
        raise Unprocessable(_("A column's type is one of: %(types)s.") % {"types": ", ".join(Column.Type.values)})
    if column.type == Column.Type.CHOICE and not (
        2 <= len(column.choices) <= models.MAX_CHOICES and max(map(len, column.choices)) <= models.MAX_CHOICE_CHARS
    ):
        message = _("“%(name)s” needs 2 to %(limit)d choices, each of up to %(length)d characters.")
        facts = {"name": column.name, "limit": models.MAX_CHOICES, "length": models.MAX_CHOICE_CHARS}
        raise Unprocessable(message % facts)
    return column


def check_together(columns: Sequence[Column]) -> None:
    if not 0 < len(columns) <= models.MAX_COLUMNS:
        raise Unprocessable(_("A review has 1 to %(limit)d columns.") % {"limit": models.MAX_COLUMNS})
    names = [comparable(column.name) for column in columns]
    for position, column in enumerate(columns):
        if names[position] in names[:position]:
            raise Unprocessable(_("Two columns are named “%(name)s”.") % {"name": column.name})


def new_columns(review: Review, described: Sequence[Mapping[str, Any]]) -> list[Column]:
    """Return checked, unsaved columns."""
    columns = [fill(Column(review=review, position=at), **fields) for at, fields in enumerate(described)]
    check_together(columns)
    return columns


@transaction.atomic
def add_column(user: AuthUser, review_id: str, **fields: Any) -> Column:
    review = lock_review(user, review_id)
    column = fill(Column(review=review, position=review.columns.count()), **fields)
    check_together([*review.live_columns(), column])
    column.save(force_insert=True)
    activity.record(review, user, Kind.REVIEW_CHANGED, f"+ {column.name}")
    return column


@transaction.atomic
def change_column(
    user: AuthUser, review_id: str, column_id: str, *, seen_state: str | None = None, **changes: Any
) -> Column:
    """A new question, type or list of choices makes the column's answers outdated. A new name does not."""
    review = lock_review(user, review_id)
    column = get_object_or_404(review.columns, is_removed=False, pk=column_id)
    before, state, asked = fields_of(column), column.state, (column.question, column.type, column.choices)
    fill(column, **before | changes)
    if fields_of(column) == before:
        return column
    old = f"{before['name']}: {before['question']}"
    check_seen(seen_state, state, old)
    check_together([*(each for each in review.live_columns() if each != column), column])
    if asked != (column.question, column.type, column.choices):
        column.version += 1
        carry_corrections(column)
        column.cells.update(answer_status=Cell.Status.PENDING, is_checked=False)
    column.save()
    activity.record(review, user, Kind.REVIEW_CHANGED, f"{old} → {column.name}: {column.question}")
    return column


def carry_corrections(column: Column) -> None:
    corrected = list(column.cells.filter(is_corrected=True))
    for cell in corrected:
        try:
            cell.correction = None if cell.correction is None else typed(column, cell.correction)
        except Unprocessable as error:
            message = _("A correction would be lost: %(cause)s Change it first, or add a new column.")
            raise Unprocessable(message % {"cause": error}) from None
        cell.changed_since_correction = cell.changed_since_correction or Cell.Change.REWORDED
    Cell.objects.bulk_update(corrected, ["correction", "changed_since_correction"], batch_size=200)


@transaction.atomic
def set_removed(user: AuthUser, review_id: str, column_id: str, *, is_removed: bool) -> Column:
    review = lock_review(user, review_id)
    column = get_object_or_404(review.columns, pk=column_id)
    others = [each for each in review.live_columns() if each != column]
    if is_removed and not others:
        raise Unprocessable(_("A review needs a column. Add another before you remove this one."))
    # A later column may have taken the name, which must not keep this one's corrections from coming back.
    taken, stem = {comparable(each.name) for each in others}, column.name[: models.MAX_COLUMN_NAME_CHARS - 5]
    names = chain([column.name], (f"{stem} ({number})" for number in count(2)))
    column.name, column.is_removed = next(name for name in names if comparable(name) not in taken), is_removed
    column.save(update_fields=["name", "is_removed"])
    check_together(review.live_columns())
    activity.record(review, user, Kind.REVIEW_CHANGED, f"{'−' if is_removed else '+'} {column.name}")
    return column
