"""One step of one row: at most one model call, and then a transaction that saves what it gave."""

import logging
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F
from django.http import Http404
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent import client
from agent.catalog import Model
from agent.errors import ModelError, RateLimited, Stopped
from agent.models import Purpose
from agent.reply import Reply
from agent.usage import record_usage
from core.errors import DomainError, NoText
from documents.models import Document, StoredFile
from documents.storage import StorageUnavailable
from documents.text import reading
from reviews.models import SETTLED, Cell, Column, Review, Row, text_signature_of
from reviews.reading import outcomes
from reviews.reading.asking import Asking
from reviews.reading.progress import ColumnProgress, Progress

logger = logging.getLogger(__name__)

# A task ends after Q_CLUSTER's timeout, so the last call of a shift has to end before that.
MAX_CALL_SECONDS = 1400
OUTAGE_PAUSE_SECONDS = 10
# A wrong key or a server that is down would otherwise fail every document in turn.
MAX_FAILURES_IN_A_ROW = 10
ANSWER_FIELDS = ["answer_status", "answer", "quote", "page", "offset", "length", "findings", "cause"]


def unsettled(row: Row, columns: list[Column]) -> list[Column]:
    settled = set(row.cells.filter(SETTLED).values_list("column_id", flat=True))
    return [column for column in columns if column.pk not in settled]


@dataclass
class Step:
    row: Row
    model: Model
    stop: Future[None]
    columns: list[Column] = field(default_factory=list)
    progress: Progress | None = None
    reply: Reply | None = None
    results: outcomes.Outcomes | None = None
    model_failure: str = ""
    pause_seconds: float = 0

    def take(self) -> None:
        with translation.override(self.row.review.language or None):
            try:
                self.progress = self.resumed(self.row.document)
                if self.progress.columns:
                    reading.from_text(self.row.document, self.advance, lambda: True)
                else:
                    self.results = {}
            except (Stopped, Http404, reading.StillReading):
                pass
            except RateLimited as limit:
                self.pause_seconds = limit.delay_for_a_task
            except StorageUnavailable:
                self.pause_seconds = OUTAGE_PAUSE_SECONDS
            except ModelError as error:
                self.model_failure = str(error)
                self.fail(str(error))
            except DomainError as error:
                # A file without text is offered again once it has some, since its text_signature then changes.
                self.fail(str(error), is_worth_retrying=not isinstance(error, NoText))
            except DatabaseError:
                raise
            except Exception:
                logger.exception("Could not review %s", self.row)
                self.fail(_("Something went wrong on the server. It has been logged."))
            self.save()
        if self.reply:
            record_usage(self.row.review.payer_id, self.model, self.reply, Purpose.REVIEW)

    def fail(self, cause: str, *, is_worth_retrying: bool = True) -> None:
        column_ids = self.progress.columns if self.progress else ()
        self.results = outcomes.failed(column_ids, cause, is_worth_retrying=is_worth_retrying)

    def resumed(self, document: Document) -> Progress:
        """Return the saved progress as far as it still holds, or else a new one for the cells that need an answer."""
        row, signature = self.row, text_signature_of(document)
        if row.text_signature != signature:
            with transaction.atomic():
                row.cells.update(answer_status=Cell.Status.PENDING)
                Row.objects.filter(pk=row.pk).update(text_signature=signature, progress=None)
            row.text_signature, row.progress = signature, None
        self.columns = unsettled(row, row.review.live_columns())
        if row.progress:
            progress = Progress.model_validate(row.progress)
            versions = {column.pk: column.version for column in self.columns}
            progress.columns = {
                pk: state for pk, state in progress.columns.items() if versions.get(pk) == state.version
            }
            if self.model.context_tokens < progress.context_tokens:
                progress.context_tokens = self.model.context_tokens
                progress.begin_part(progress.start)
            progress.uses_tools &= self.model.tools
            if progress.columns:
                return progress
        return Progress(
            began_at=timezone.now(),
            columns={column.pk: ColumnProgress(version=column.version) for column in self.columns},
            context_tokens=self.model.context_tokens,
            columns_per_call=len(self.columns),
            uses_tools=self.model.tools,
        )

    def advance(self, file: StoredFile) -> None:
        assert self.progress and isinstance(file, Document)
        if text_signature_of(file) != self.row.text_signature or file.is_scanning:
            return  # Its text was made anew just now. The next step starts over.
        columns = [column for column in self.columns if column.pk in self.progress.columns]
        if not self.progress.is_finished:
            Asking(file, self.row.review.project.instructions, columns, self.progress, self.send).make_next_call()
        if self.progress.is_finished:
            self.results = outcomes.outcomes_of(self.progress, file)

    def send(self, request: dict[str, Any]) -> Reply:
        seconds = min(settings.CONFIG.runs.timeout_seconds, MAX_CALL_SECONDS)
        self.reply = client.stream(self.model, request, seconds=seconds, stop=self.stop)
        return self.reply

    @transaction.atomic
    def save(self) -> None:
        reviews = Review.objects.filter(pk=self.row.review_id)
        if (review := reviews.select_for_update(no_key=True).first()) is None:
            return
        reviews.update(**self.changes_to(review))
        claimed = Row.objects.filter(pk=self.row.pk, claim=self.row.claim)
        changes: dict[str, Any] = {"claim": "", "claimed_until": None}
        # Nothing is added for a trashed document, which a purge may be erasing.
        if self.progress and claimed.filter(document__trashed_at=None).exists():
            changes["progress"] = self.progress.model_dump(mode="json", exclude_defaults=True)
            if self.results is not None:
                changes |= self.save_cells(review, self.progress, self.results)
        claimed.update(**changes)

    def changes_to(self, review: Review) -> dict[str, Any]:
        counts = ("input_tokens", "cached_tokens", "output_tokens") if self.reply else ()
        changes: dict[str, Any] = {name: F(name) + getattr(self.reply, name) for name in counts}
        if self.pause_seconds:
            changes["paused_until"] = timezone.now() + timedelta(seconds=self.pause_seconds)
        if self.model_failure:
            changes["failures_in_a_row"] = review.failures_in_a_row + 1
            if review.is_running and changes["failures_in_a_row"] >= MAX_FAILURES_IN_A_ROW:
                changes |= {"status": Review.Status.STOPPED, "cause": self.model_failure}
        elif self.reply:
            changes["failures_in_a_row"] = 0
        return changes

    def save_cells(self, review: Review, progress: Progress, results: outcomes.Outcomes) -> dict[str, Any]:
        """Return the changes to the row."""
        columns = review.live_columns()
        asked = [each for each in columns if each.pk in results and progress.columns[each.pk].version == each.version]
        self.row.cells.filter(column__in=asked, is_corrected=False).update(is_checked=False)
        Cell.objects.bulk_create(
            [Cell(row=self.row, column=column, **results[column.pk]) for column in asked],
            update_conflicts=True,
            unique_fields=["row", "column"],
            update_fields=[*ANSWER_FIELDS, "is_worth_retrying"],
        )
        # A start that came during this pass may have been for a column that the pass did not have.
        was_restarted = review.started_at is not None and review.started_at > progress.began_at
        is_due = was_restarted and bool(unsettled(self.row, [each for each in columns if each not in asked]))
        # After a failed call the progress stays, so that the next run goes on from that part.
        return {"is_due": is_due, "is_replaced": False} | ({} if self.model_failure else {"progress": None})
