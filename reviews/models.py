import json
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from core.ids import new_id
from documents.models import Document, DocumentQuerySet
from projects.models import Project, WithRole, author_field
from reviews.wording import in_words

MAX_DOCUMENTS = 10_000
MAX_COLUMNS = 50
MAX_NAME_CHARS = 128
MAX_COLUMN_NAME_CHARS = 100
MAX_QUESTION_CHARS = 2000
MAX_CHOICES = 50
MAX_CHOICE_CHARS = 100
MAX_TEXT_CHARS = 10_000  # This limits a value and a quote.
MAX_CHARS_IN_A_NOTE = 200

# A date is its ISO text.
Value = str | int | float | bool


class ReviewQuerySet(models.QuerySet["Review"]):
    def live(self) -> "ReviewQuerySet":
        return self.filter(trashed_at=None, project__trashed_at=None)

    def about(self, documents: DocumentQuerySet) -> "ReviewQuerySet":
        """Leave out reviews that have rows only for other documents, since their names and columns tell of those."""
        rows = Row.objects.filter(
            review=OuterRef("pk"), document__trashed_at=None, document__project_id=OuterRef("project_id")
        )
        return self.filter(Exists(rows.filter(document__in=documents.order_by())) | ~Exists(rows))

    def trashed(self) -> "ReviewQuerySet":
        return self.filter(trashed_at__isnull=False, is_erased=False).order_by("-trashed_at", "id")


class Review(WithRole, models.Model):
    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        STOPPED = "stopped", _("Stopped")
        DONE = "done", _("Done")

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("owner"))
    # There is no database constraint, because an import saves reviews before their project, and a purge
    # erases them after it.
    project = models.ForeignKey(
        Project, models.DO_NOTHING, db_constraint=False, related_name="reviews", verbose_name=_("project")
    )
    name = models.CharField(_("name"), max_length=MAX_NAME_CHARS)
    table_name = models.CharField(max_length=100)
    # New documents in and beneath this folder are offered. It is empty for the whole shelf, and null for a selection.
    folder = models.TextField(_("folder"), null=True)
    # The id of the model that the user chose, or empty to follow the project.
    model = models.CharField(max_length=32, blank=True)
    # The id of the model that the latest start gave the work to.
    last_model = models.CharField(max_length=32, blank=True)
    # The calls count as this user's, and end when they may no longer edit the project.
    started_by = author_field(_("started by"))
    # Causes are written in the language of whoever started it.
    language = models.CharField(max_length=16, blank=True)
    # The chat's run that asked for it, whose step shows its progress.
    run_id = models.CharField(max_length=36, blank=True)

    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.STOPPED)
    # Why it stopped by itself.
    cause = models.TextField(_("cause"), blank=True)
    paused_until = models.DateTimeField(null=True)
    failures_in_a_row = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(_("tokens in"), default=0)
    cached_tokens = models.PositiveBigIntegerField(_("cached"), default=0)
    output_tokens = models.PositiveBigIntegerField(_("tokens out"), default=0)

    created_at = models.DateTimeField(_("created"), default=timezone.now)
    started_at = models.DateTimeField(null=True)
    trashed_at = models.DateTimeField(_("trashed"), null=True)
    # True while a purge is deleting its rows.
    is_erased = models.BooleanField(default=False)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        verbose_name = _("review")
        verbose_name_plural = _("reviews")
        ordering = ["-created_at", "id"]
        constraints = [models.UniqueConstraint(fields=["project", "table_name"], name="one_review_a_table_name")]
        indexes = [models.Index(fields=["status"], condition=Q(status="running"), name="running_reviews")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])

    @property
    def can_change(self) -> bool:
        return self.can_edit and self.project.is_active

    @property
    def payer_id(self) -> str:
        return self.started_by_id or self.owner_id

    @property
    def is_running(self) -> bool:
        return self.status == self.Status.RUNNING

    @property
    def is_paused(self) -> bool:
        return self.is_running and self.paused_until is not None and self.paused_until > timezone.now()

    def live_columns(self) -> list["Column"]:
        return [column for column in self.columns.all() if not column.is_removed]

    def column_names(self) -> list[str]:
        return [column.name for column in self.live_columns()]

    def live_rows(self) -> models.QuerySet["Row"]:
        """A row is hidden while its document is in the trash, or on another project's shelf."""
        return self.rows.filter(document__trashed_at=None, document__project_id=self.project_id)


class Column(models.Model):
    class Type(models.TextChoices):
        TEXT = "text", _("Text")
        NUMBER = "number", _("Number")
        DATE = "date", _("Date")
        BOOLEAN = "boolean", _("Yes or no")
        CHOICE = "choice", _("Choice")

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    review = models.ForeignKey(Review, models.CASCADE, related_name="columns")
    position = models.PositiveIntegerField()
    name = models.CharField(_("name"), max_length=MAX_COLUMN_NAME_CHARS)
    question = models.TextField(_("question"))
    type = models.CharField(_("type"), max_length=8, choices=Type, default=Type.TEXT)
    choices = models.JSONField(_("choices"), default=list)
    # This rises when the question changes, so that an answer to the old question is not saved under the new one.
    version = models.PositiveIntegerField(default=1)
    # A removed column keeps its cells, so that removing it can be undone.
    is_removed = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("column")
        verbose_name_plural = _("columns")
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        """A page sends this back, which tells whether it showed the column as it is."""
        return f"{self.version} {self.name}"


class Row(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, db_index=False, related_name="rows")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    # The text_signature of the text that its cells come from. Empty until it has been read.
    text_signature = models.CharField(max_length=64, blank=True)
    # True from the replacement of its document until the new version has been read.
    is_replaced = models.BooleanField(default=False)

    is_due = models.BooleanField(default=False)
    # What the finished calls have given so far. reading/progress.py has its shape.
    progress = models.JSONField(null=True)
    claim = models.CharField(max_length=32, blank=True)
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "document"], name="one_row_a_document")]
        indexes = [
            models.Index(fields=["review", "id"], condition=Q(is_due=True), name="due_rows"),
            models.Index(fields=["claimed_until"], condition=Q(claimed_until__isnull=False), name="claimed_rows"),
        ]

    def __str__(self) -> str:
        return f"{self.document_id} in {self.review_id}"


def text_signature(status: str, chars: int, encoding: str | None) -> str:
    """This changes when a file is read anew to another text, and is the same after an export and an import."""
    return f"{status} {chars} {encoding or ''}"


def text_signature_of(document: Document) -> str:
    return text_signature(document.text_status, document.text_chars, document.text_encoding)


class Cell(models.Model):
    """The model's answer, and what the user made of it. A cell that has neither has no row in the database."""

    class Status(models.TextChoices):
        FOUND = "found", _("Found")
        ABSENT = "absent", _("Not in the document")
        UNVERIFIED = "unverified", _("Unverified")
        FAILED = "failed", _("Failed")
        PENDING = "pending", _("Pending")
        CORRECTED = "corrected", _("Corrected")

    class Change(models.TextChoices):
        REPLACED = "replaced", _("The document was replaced after this correction.")
        REWORDED = "reworded", _("The question was changed after this correction.")

    row = models.ForeignKey(Row, models.CASCADE, db_index=False, related_name="cells")
    column = models.ForeignKey(Column, models.CASCADE, related_name="cells")

    # An outdated answer is pending again. It keeps its value and its quote until the next run.
    answer_status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    answer = models.JSONField(null=True)
    quote = models.TextField(blank=True)
    page = models.PositiveIntegerField(null=True)
    offset = models.PositiveBigIntegerField(null=True)
    length = models.PositiveIntegerField(default=0)
    # Where the document gave different answers, this holds each with its value, quote, page, offset and length.
    findings = models.JSONField(default=list)
    cause = models.TextField(blank=True)
    # False for a failure that would only be paid for again, such as a page that cannot be read.
    is_worth_retrying = models.BooleanField(default=False)

    # No run writes the following fields, except that a new answer is no longer checked.
    is_corrected = models.BooleanField(default=False)
    correction = models.JSONField(null=True)
    corrected_by = author_field(_("corrected by"))
    changed_since_correction = models.CharField(max_length=8, choices=Change, blank=True)
    is_checked = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["row", "column"], name="one_cell_a_place")]

    def __str__(self) -> str:
        return f"{self.column_id} of row {self.row_id}"

    @property
    def status(self) -> "Cell.Status":
        return self.Status.CORRECTED if self.is_corrected else self.Status(self.answer_status)

    @property
    def value(self) -> Any:
        if self.is_corrected:
            return self.correction
        return None if self.answer_status == self.Status.PENDING else self.answer

    @property
    def value_as_json(self) -> str:
        """A page sends this back, which tells whether it showed the value that the cell has."""
        return json.dumps([self.value])

    @property
    def is_located(self) -> bool:
        return self.offset is not None and self.answer_status != self.Status.PENDING

    @property
    def is_overruled(self) -> bool:
        """Whether a correction stands in place of another answer. The quote then speaks only for that answer."""
        agrees = self.answer_status in {self.Status.FOUND, self.Status.ABSENT} and self.answer == self.correction
        return self.is_corrected and self.answer_status != self.Status.PENDING and not agrees

    @property
    def answer_in_words(self) -> str:
        status = str(self.get_answer_status_display())
        if self.answer is None or self.answer_status == self.Status.FAILED:
            return status
        words = Truncator(in_words(self.answer)).chars(MAX_CHARS_IN_A_NOTE)
        return words if self.answer_status == self.Status.FOUND else f"{words} ({status})"

    @property
    def current_quote(self) -> str | None:
        return None if self.answer_status == self.Status.PENDING or self.is_overruled else self.quote or None

    @property
    def current_page(self) -> int | None:
        return self.page if self.is_located and not self.is_overruled else None

    @property
    def current_findings(self) -> list[dict[str, Any]]:
        return [] if self.answer_status == self.Status.PENDING else list(self.findings)

    @property
    def warning(self) -> str:
        if self.is_corrected:
            return str(self.get_changed_since_correction_display())
        return "" if self.answer_status == self.Status.PENDING else self.cause

    @property
    def note(self) -> str:
        if self.is_overruled and self.changed_since_correction:
            return f"{self.warning} {_('The model now answers:')} {self.answer_in_words}"
        return self.warning


# A run fills every other cell. It also asks again behind a correction that may no longer hold, for comparison.
SETTLED = (~Q(answer_status=Cell.Status.PENDING) & Q(is_worth_retrying=False)) | Q(
    is_corrected=True, changed_since_correction=""
)
