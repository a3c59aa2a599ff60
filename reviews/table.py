"""A review as a table for SQL, charts and downloads."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from core.escaping import one_line
from documents.models import DocumentQuerySet
from documents.tables.computed import ComputedTable
from documents.tables.engine.numbers import CURRENCY, MAX_EXACT_DECIMALS
from reviews import grid
from reviews.models import Cell, Column, Review
from reviews.outstanding import new_documents
from reviews.wording import in_words

TYPES: dict[str, str] = {Column.Type.DATE: "DATE", Column.Type.BOOLEAN: "BOOLEAN"}
DOCUMENTS_NAMED = 3
AMOUNT = re.compile(rf"(?<![A-Za-z])({CURRENCY}) ?\d|\d ?({CURRENCY})(?![A-Za-z])")


def distinct(names: Sequence[str], taken: Collection[str]) -> list[str]:
    """The user's column names stay as they are, so ours give way."""
    used, free = {name.casefold() for name in taken}, []
    for name in names:
        while name.casefold() in used:
            name += "_"
        used.add(name.casefold())
        free.append(name)
    return free


class ReviewTable(ComputedTable):
    """In SQL, an unverified value is NULL until the user has checked it, so that no sum rests on an invented quote."""

    # Each of the review's columns brings these along.
    details = {"quote": "VARCHAR", "page": "INTEGER", "status": "VARCHAR"}

    def __init__(self, review: Review, documents: DocumentQuerySet) -> None:
        self.review, self.documents, self.name = review, documents, review.table_name

    @property
    def origin(self) -> dict[str, Any]:
        review = self.review
        named = {"review_id": review.pk, "path": review.get_absolute_url(), "name": review.name}
        return {"table": self.name, **named, "sheet": None}

    @cached_property
    def columns(self) -> list[Column]:
        return self.review.live_columns()

    @cached_property
    def heads(self) -> list[grid.RowHead]:
        return grid.heads_of(self.review, self.documents)

    def cells_of(self, columns: Sequence[Column]) -> QuerySet[Cell]:
        return grid.live_cells(self.review, columns).filter(row__document__in=self.documents.order_by())

    def type_of(self, column: Column) -> str:
        if column.type != Column.Type.NUMBER:
            return TYPES.get(column.type, "VARCHAR")
        stored = (value for pair in column.cells.values_list("answer", "correction") for value in pair)
        decimals = max((len(in_words(value).partition(".")[2]) for value in stored if type(value) is float), default=0)
        return "DOUBLE" if decimals > MAX_EXACT_DECIMALS else f"DECIMAL(38,{decimals})" if decimals else "BIGINT"

    @cached_property
    def entry(self) -> dict[str, Any]:
        ours = ["document", "document_id", *(f"{column.name}_{key}" for column in self.columns for key in self.details)]
        free = iter(distinct(ours, [column.name for column in self.columns]))
        typed = [(next(free), "VARCHAR"), (next(free), "VARCHAR")]
        for column in self.columns:
            typed += [(column.name, self.type_of(column)), *((next(free), kind) for kind in self.details.values())]
        return {
            "rows": len(self.heads),
            "columns": [name for name, _kind in typed],
            "types": [kind for _n, kind in typed],
        }

    def fields_of(self, cell: Cell) -> list[Any]:
        is_doubtful = cell.status == Cell.Status.UNVERIFIED and not cell.is_checked
        return [None if is_doubtful else cell.value, cell.current_quote, cell.current_page, cell.status]

    def rows(self) -> Iterator[Sequence[Any]]:
        for head, cells in grid.with_cells(self.heads, self.columns):
            fields = (field for cell in cells for field in self.fields_of(cell))
            # As text, a number reaches its DECIMAL without passing through floating point.
            yield [head.path, head.document_id, *(in_words(each) if type(each) is float else each for each in fields)]

    def notes_on(self, columns: Collection[str]) -> list[str]:
        read = [column for column in self.columns if column.name in columns]
        notes = list(self.notes_on_gaps(read))
        for column in read:
            notes += [*self.notes_on_doubts(column), *self.notes_on_currencies(column)]
        if new := new_documents(self.review).filter(pk__in=self.documents.order_by()).count():
            notes.append(
                _("Documents that were added since the last run have no row yet (%(count)d).") % {"count": new}
            )
        return notes

    def notes_on_gaps(self, columns: Sequence[Column]) -> Iterator[str]:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        keys = ("column_id", "answer_status", "is_corrected", "is_checked")
        for pk, status, is_corrected, is_checked, count in (
            self.cells_of(columns).values_list(*keys).annotate(Count("pk"))
        ):
            counts[pk]["known" if is_corrected or is_checked else status] += count
        for column in columns:
            found = counts[column.pk]
            found["pending"] += len(self.heads) - found.total()
            if found["pending"] or found["failed"] or found["unverified"]:
                yield _(
                    "“%(column)s” is incomplete. It is NULL in cells that are pending (%(pending)d), "
                    "failed (%(failed)d), or unverified and not checked (%(unverified)d)."
                ) % {"column": column.name, **{key: found[key] for key in ("pending", "failed", "unverified")}}

    def notes_on_doubts(self, column: Column) -> Iterator[str]:
        """An unsettled answer and an outdated correction count like any value, so the result repeats their warning."""
        unsettled = Q(is_corrected=False, answer_status=Cell.Status.FOUND) & ~Q(cause="")
        outdated = Q(is_corrected=True) & ~Q(changed_since_correction="")
        cells = self.cells_of([column]).filter(unsettled | outdated, is_checked=False).defer("quote", "findings")
        warnings, paths = {cell.row_id: cell.warning for cell in cells}, defaultdict(list)
        for head in self.heads:
            if head.id in warnings:
                paths[warnings[head.id]].append(one_line(head.path))
        for warning, every in paths.items():
            more = f", … ({len(every)})" if len(every) > DOCUMENTS_NAMED else ""
            yield f"“{column.name}”, {', '.join(every[:DOCUMENTS_NAMED])}{more}: {warning}"

    def notes_on_currencies(self, column: Column) -> Iterator[str]:
        if column.type == Column.Type.NUMBER:
            cells = self.cells_of([column]).filter(answer_status=Cell.Status.FOUND, is_corrected=False)
            found = {"".join(each) for quote in cells.values_list("quote", flat=True) for each in AMOUNT.findall(quote)}
            if len(found) > 1:
                message = _("The quotes of “%(column)s” name several currencies (%(text)s). Check before summing.")
                yield message % {"column": column.name, "text": ", ".join(sorted(found))}


class DownloadedReview(ReviewTable):
    """A download shows every value beside its status, as the page does."""

    details = ReviewTable.details | {"checked": "BOOLEAN", "note": "VARCHAR"}

    def fields_of(self, cell: Cell) -> list[Any]:
        return [cell.value, cell.current_quote, cell.current_page, cell.status, cell.is_checked, self.note_on(cell)]

    def note_on(self, cell: Cell) -> str | None:
        """The quote of an overruled answer stands here, beside the value that it was given for."""
        if not cell.is_overruled:
            return cell.note or None
        answer = cell.note or _("The model's answer:") + f" {cell.answer_in_words}"
        page = _("p. %(page)s") % {"page": cell.page} if cell.page else ""
        return f"{answer}\n“{cell.quote}” {page}".rstrip() if cell.quote else answer


def tables_of(documents: DocumentQuerySet) -> list[ReviewTable]:
    """settings.COMPUTED_TABLES names this."""
    reviews = Review.objects.live().filter(project_id__in=documents.order_by().values("project_id")[:1])
    return [ReviewTable(review, documents) for review in reviews.about(documents)]
