from typing import Any

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.api import FileName, Input, OptionalMethodField, StrictBoolean, Text
from core.users import AuthUser
from projects.api.authors import AUTHOR_HELP, author_context, author_name
from reviews import grid
from reviews.models import MAX_COLUMNS, MAX_DOCUMENTS, Cell, Column, Review
from reviews.outstanding import outstanding

PRIVATE_FIELDS = ("name", "question", "choices", "folder", "table", "columns", "quote", "value", "findings", "cause")
TYPE_HELP = f"One of {', '.join(Column.Type.values)}."


class Scalar(serializers.JSONField):
    """A text, a number, a date as YYYY-MM-DD, or true or false."""


class NewColumn(Input):
    name = Text()
    question = Text()
    type = Text(default=Column.Type.TEXT, help_text=TYPE_HELP)
    choices = serializers.ListField(child=Text(), default=list, help_text="For the type choice.")


class ColumnChange(Input):
    name = Text(required=False)
    question = Text(required=False)
    type = Text(required=False, help_text=TYPE_HELP)
    choices = serializers.ListField(child=Text(), required=False)


class Start(Input):
    model = Text(required=False, allow_null=True, allow_blank=True, help_text="A model's id, label or name.")


class NewReview(Start):
    name = Text()
    columns = serializers.ListField(child=NewColumn(), max_length=MAX_COLUMNS)
    folder = FileName(required=False, allow_null=True)
    document_ids = serializers.ListField(child=Text(), required=False, allow_null=True, max_length=MAX_DOCUMENTS)
    start = StrictBoolean(default=True, help_text="False creates it stopped, so that its cost can be read first.")


class ReviewChange(Input):
    name = Text()


class CellChange(Input):
    value = Scalar(required=False, allow_null=True, help_text="A correction. Null says that there is no answer.")
    undo_correction = StrictBoolean(required=False)
    checked = StrictBoolean(required=False)
    expected_value = Scalar(
        required=False, allow_null=True, help_text="The value as you last read it. If it has changed, the reply is 409."
    )


class ColumnSerializer(serializers.ModelSerializer[Column]):
    choices = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Column
        fields = ["id", "name", "question", "type", "choices"]


class FindingSerializer(serializers.Serializer[Any]):
    value = Scalar()
    quote = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)


class OverruledSerializer(serializers.Serializer[Cell]):
    status = serializers.ChoiceField(Cell.Status.values, source="answer_status")
    value = Scalar(source="answer", allow_null=True)
    quote = serializers.CharField(allow_blank=True)
    page = serializers.IntegerField(allow_null=True)


class CellSerializer(serializers.Serializer[Cell]):
    status = serializers.ChoiceField(Cell.Status.values)
    value = Scalar(allow_null=True)
    quote = serializers.CharField(source="current_quote", allow_null=True)
    page = serializers.IntegerField(source="current_page", allow_null=True)
    cause = serializers.CharField(source="note", help_text="Why it failed, or what else to know about it.")
    checked = serializers.BooleanField(source="is_checked")
    findings = FindingSerializer(source="current_findings", many=True, help_text="Each of several answers.")
    corrected_by = OptionalMethodField(help_text=AUTHOR_HELP)
    overruled = serializers.SerializerMethodField(help_text="The model's answer, where a correction differs from it.")

    @extend_schema_field(OverruledSerializer(allow_null=True))
    def get_overruled(self, cell: Cell) -> dict[str, Any] | None:
        return OverruledSerializer(cell).data if cell.is_overruled else None

    def get_corrected_by(self, cell: Cell) -> str | None:
        if not cell.is_corrected:
            return None
        return author_name(self.context, cell.corrected_by_id, cell.corrected_by)


class RowSerializer(serializers.Serializer[Any]):
    document_id = serializers.CharField()
    name = serializers.CharField()
    folder = serializers.CharField()
    cells = serializers.DictField(child=CellSerializer(), help_text="By the column's name.")


class ReviewSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    project_id = serializers.CharField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Review.Status.values)
    cause = serializers.CharField(help_text="Why it stopped by itself.")
    table = serializers.CharField(source="table_name")
    folder = serializers.CharField(allow_null=True, help_text="Empty for the whole shelf, and null for a selection.")
    created_at = serializers.DateTimeField()


class UsageSerializer(serializers.ModelSerializer[Review]):
    class Meta:
        model = Review
        fields = ["input_tokens", "cached_tokens", "output_tokens"]


class NextRunSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    new = serializers.IntegerField()
    replaced = serializers.IntegerField()
    model = serializers.CharField(source="model.id", default=None, allow_null=True)
    tokens = serializers.IntegerField(help_text="An estimate, in and out together.")


class GridSerializer(ReviewSerializer):
    columns = ColumnSerializer(many=True)
    rows = RowSerializer(many=True)
    total = serializers.IntegerField()
    limit = serializers.IntegerField()
    offset = serializers.IntegerField()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="The cells of each status.")
    next_run = NextRunSerializer(allow_null=True, help_text="What a run would read. Null while it is running.")
    usage = UsageSerializer()


def page_of_grid(user: AuthUser, review: Review, limit: int, offset: int) -> dict[str, Any]:
    columns, heads = review.live_columns(), grid.heads_of(review)
    rows = [
        vars(head) | {"cells": {cell.column.name: cell for cell in cells}}
        for head, cells in grid.with_cells(heads[offset : offset + limit], columns)
    ]
    prefetch_related_objects(
        [cell for row in rows for cell in row["cells"].values() if cell.is_corrected], "corrected_by"
    )
    page = {"columns": columns, "rows": rows, "total": len(heads), "limit": limit, "offset": offset}
    progress = {
        "counts": grid.status_counts(review, columns),
        "next_run": None if review.is_running else outstanding(review),
        "usage": review,
    }
    return GridSerializer(vars(review) | page | progress, context=author_context(user, review.project)).data
