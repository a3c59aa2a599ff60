from collections.abc import Collection
from typing import ClassVar, cast

from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Left
from django.db.models.lookups import In
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.ids import new_id
from documents import paths
from documents.filetypes import ReadAs
from projects.models import Project, WithRole, author_field

BULKY_FIELDS = ("text_offsets", "text_pages", "scanned_pages", "tables")
# Raise this when the readers' output changes. Files read by an earlier version are then read again.
READER_VERSION = 4


class TextStatus(models.TextChoices):
    PENDING = "pending", _("Pending")
    READY = "ready", _("Ready")
    NONE = "none", _("None")
    FAILED = "failed", _("Failed")


class TextSource(models.TextChoices):
    ORIGINAL = "original"  # The original already is UTF-8 with LF.
    DECODED = "decoded"
    CONVERTED = "converted"


class TableState(models.TextChoices):
    ON_REQUEST = "asked"  # The file has tables, which are built only when someone asks for them.
    DUE = "due"
    BUILT = "built"


class StoredFile(models.Model):
    """Immutable bytes in a folder that no other row shares, and the state of the text read from them."""

    area: ClassVar[str]
    KEY_FIELDS: ClassVar[tuple[str, ...]] = ("owner_id", "stored_relpath")

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("owner"))
    name = models.CharField(_("name"), max_length=255)
    stored_relpath = models.TextField()
    sha256 = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    text_status = models.CharField(_("text status"), max_length=8, choices=TextStatus, default=TextStatus.PENDING)
    text_cause = models.CharField(_("why there is no text"), max_length=16, blank=True)
    text_source = models.CharField(max_length=16, choices=TextSource, blank=True)
    text_encoding = models.CharField(max_length=32, null=True)
    text_chars = models.PositiveBigIntegerField(default=0)
    text_name = models.CharField(max_length=64, default="converted.md")
    text_version = models.PositiveSmallIntegerField(default=0)
    text_read_at = models.DateTimeField(null=True)
    read_as_encoding = models.CharField(max_length=32, null=True)
    read_as_source = models.BooleanField(default=False)
    text_claim = models.CharField(max_length=32, blank=True)
    text_claimed_until = models.DateTimeField(null=True)
    scan_total = models.PositiveIntegerField(default=0)
    scan_done = models.PositiveIntegerField(default=0)
    # The byte position of every BLOCK_CHARS-th character, then the length in bytes.
    text_offsets = models.JSONField(default=list)
    # The character at which each page starts.
    text_pages = models.JSONField(default=list)
    # During OCR, this maps each page number to its text, or to null until the page has been read.
    scanned_pages = models.JSONField(default=dict)

    # Null for a file that holds no tables.
    table_state = models.CharField(max_length=8, choices=TableState, null=True)
    table_cause = models.CharField(max_length=16, blank=True)
    # Each entry holds a table's name, sheet, stored file, columns, first rows and notes.
    tables = models.JSONField(default=list)
    # Both are keyed by a table's key in the file, and survive a rebuild. See names.py and corrections.py in tables/.
    table_names = models.JSONField(default=dict)
    table_corrections = models.JSONField(default=dict)

    indexed = models.BooleanField(default=False)
    # These three are set when indexing ends. A scope on a file that is not indexed means that it is being rebuilt.
    index_scope = models.CharField(max_length=64, blank=True)
    index_language = models.CharField(max_length=16, blank=True)
    passage_count = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @classmethod
    def key_of(cls, user_id: str, stored_relpath: str) -> str:
        return f"users/{user_id}/{cls.area}/{stored_relpath}"

    @property
    def path(self) -> str:
        """The file's folder, if it has one, and its name."""
        return self.name

    @property
    def key(self) -> str:
        return self.key_of(self.owner_id, self.stored_relpath)

    @property
    def namespace(self) -> str:
        return self.key.rsplit("/", 2)[0]

    @property
    def derived_key(self) -> str:
        return f"{self.namespace}/derived/{self.text_name}"

    @property
    def text_key(self) -> str:
        return self.key if self.text_source == TextSource.ORIGINAL else self.derived_key

    @property
    def read_as(self) -> ReadAs:
        return ReadAs(self.read_as_encoding, self.read_as_source)

    @read_as.setter
    def read_as(self, choice: ReadAs) -> None:
        self.read_as_encoding, self.read_as_source = choice.encoding, choice.as_source

    @property
    def is_scanning(self) -> bool:
        """Whether its text is published, and OCR is still to add to it."""
        return self.text_status == TextStatus.READY and self.text_version == READER_VERSION and self.scan_total > 0

    @property
    def guessed_encoding(self) -> str | None:
        return None if self.read_as_encoding else self.text_encoding

    @property
    def home_id(self) -> str:
        """The project, conversation or owner that the file was first stored for. It never changes."""
        raise NotImplementedError

    @property
    def address(self) -> dict[str, str]:
        """The fields that name this file in the results of the API and the tools."""
        raise NotImplementedError

    def neighbours(self) -> "models.QuerySet[StoredFile]":
        """Return all files on the same shelf or in the same conversation, this one included."""
        raise NotImplementedError

    def lock_neighbours(self) -> None:
        """Lock its project or conversation. That lock comes before the one on the file's own row."""
        raise NotImplementedError

    def shelf(self) -> "DocumentQuerySet":
        """The documents of its project, or of its conversation's."""
        raise NotImplementedError

    @classmethod
    def rows(cls) -> "models.QuerySet[StoredFile]":
        return cls._default_manager.all()

    @classmethod
    def stored_in_folder_of(cls, user_id: str) -> "models.QuerySet[StoredFile]":
        return cls.rows().filter(owner=user_id)

    @classmethod
    def live(cls) -> "models.QuerySet[StoredFile]":
        """The rows whose text may be read and written."""
        return cls.rows()


def stored_file_models() -> list[type[StoredFile]]:
    return [model for model in apps.get_models() if issubclass(model, StoredFile) and not model._meta.proxy]


def stored_file_model(model_label: str) -> type[StoredFile]:
    """A task names a file by its model's label and its id."""
    return cast(type[StoredFile], apps.get_model(model_label))


class SourceKind(models.TextChoices):
    UPLOAD = "upload", _("Upload")
    OUTPUT = "output", _("Output")


class DocumentQuerySet(models.QuerySet["Document"]):
    def on_shelf(self, project_id: str) -> "DocumentQuerySet":
        return self.filter(project_id=project_id, trashed_at=None).order_by("-updated_at", "id")

    def beneath(self, folder: str) -> "DocumentQuerySet":
        if not folder:
            return self
        # Not startswith, which ignores letter case on SQLite.
        return self.alias(start=Left("folder", len(folder) + 1)).filter(start__in=[folder, f"{folder}/"])

    def among(self, document_ids: Collection[str], folders: Collection[str]) -> "DocumentQuerySet":
        """Keep these documents, any that have taken their place, and all in and beneath these folders."""
        chosen = Q(pk__in=document_ids) | Q(pk__in=Forwarding.objects.filter(pk__in=document_ids).values("successor"))
        for folder in folders:
            chosen |= Q(In(Left("folder", len(folder) + 1), [folder, f"{folder}/"]))
        return self.filter(chosen)

    def at(self, folder: str, name: str) -> "DocumentQuerySet":
        """Usually one at most, but an upload through the API can share a path. See documents.taken_paths."""
        return self.filter(folder=folder, name__in=paths.spellings(name))

    def trashed(self) -> "DocumentQuerySet":
        return self.filter(trashed_at__isnull=False).order_by("-trashed_at", "id")


class Document(WithRole, StoredFile):
    """Its owner is its project's. Whoever added it is its author."""

    area = "projects"
    KEY_FIELDS = (*StoredFile.KEY_FIELDS, "stored_under")

    # There is no database constraint, because a trashed row outlives its project.
    project = models.ForeignKey(
        Project, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+", verbose_name=_("project")
    )
    folder = models.CharField(_("folder"), max_length=paths.MAX_FOLDER_BYTES, blank=True, default="")
    author = author_field(_("added by"))
    reading_corrected_by = author_field(_("reading corrected by"))
    # Stored files never move, so once it has changed hands this is the id of the user in whose folder it lies.
    stored_under = models.CharField(max_length=32, null=True)
    # This is true after a move, until the search index has the document's new path.
    label_due = models.BooleanField(default=False)
    source_kind = models.CharField(_("came as"), max_length=16, choices=SourceKind, default=SourceKind.UPLOAD)
    source_thread_id = models.CharField(max_length=64, null=True)
    source_name = models.CharField(max_length=255, null=True)
    # The user and the directory whose sync put it at this path. Empty if a person did, and null if that is unknown.
    synced_from = models.TextField(null=True)
    summary = models.TextField(_("summary"), null=True)
    summary_due = models.BooleanField(default=False)
    summarizing_until = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)
    trashed_at = models.DateTimeField(_("trashed"), null=True)
    trash_origin = models.JSONField(null=True)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        constraints = [
            models.UniqueConstraint(fields=["project", "sha256"], condition=Q(trashed_at=None), name="one_copy_a_shelf")
        ]
        indexes = [
            models.Index(
                fields=["project", "-updated_at", "id", "trashed_at"], condition=Q(trashed_at=None), name="shelf_order"
            ),
            models.Index(
                fields=["project", "folder", "-updated_at", "id", "trashed_at"],
                condition=Q(trashed_at=None),
                name="folder_order",
            ),
            models.Index(fields=["project", "folder", "name"], condition=Q(trashed_at=None), name="shelf_paths"),
            models.Index(fields=["owner"], condition=Q(label_due=True), name="awaiting_label"),
            models.Index(
                fields=["owner", "-trashed_at", "id"], condition=Q(trashed_at__isnull=False), name="trash_order"
            ),
            models.Index(
                fields=["project", "-trashed_at", "id"], condition=Q(trashed_at__isnull=False), name="project_trash"
            ),
            models.Index(fields=["project", "trashed_at"], condition=Q(indexed=False), name="awaiting_index"),
            # This covering index gives a search the statistics of a shelf without reading any row.
            models.Index(
                fields=[
                    "project",
                    "index_scope",
                    "index_language",
                    "indexed",
                    "passage_count",
                    "scan_total",
                    "trashed_at",
                ],
                condition=Q(trashed_at=None),
                name="shelf_statistics",
            ),
            models.Index(fields=["project", "trashed_at"], condition=Q(table_state__isnull=False), name="with_tables"),
            # This covering index lets the quota add up a user's files without reading their rows.
            models.Index(fields=["owner", "size_bytes"], name="sizes_of_owner"),
            models.Index(fields=["stored_under"], condition=Q(stored_under__isnull=False), name="changed_hands"),
            models.Index(fields=["created_at"], condition=Q(summary_due=True), name="awaiting_summary"),
            models.Index(
                fields=["summarizing_until"], condition=Q(summarizing_until__isnull=False), name="summarizing"
            ),
        ]

    @classmethod
    def live(cls) -> DocumentQuerySet:
        return cls.objects.filter(trashed_at=None)

    @classmethod
    def stored_in_folder_of(cls, user_id: str) -> DocumentQuerySet:
        return cls.objects.filter(Q(owner=user_id, stored_under=None) | Q(stored_under=user_id))

    @property
    def key(self) -> str:
        return self.key_of(self.stored_under or self.owner_id, self.stored_relpath)

    @property
    def home_id(self) -> str:
        return self.stored_relpath.partition("/")[0]

    def neighbours(self) -> DocumentQuerySet:
        return self.shelf()

    def lock_neighbours(self) -> None:
        Project.objects.filter(pk=self.project_id).select_for_update(no_key=True).only("pk").first()

    def shelf(self) -> DocumentQuerySet:
        return Document.objects.on_shelf(self.project_id)

    @property
    def path(self) -> str:
        return paths.join(self.folder, self.name)

    @property
    def address(self) -> dict[str, str]:
        return {"document_id": self.pk} | ({"path": self.path} if self.folder else {})


class Forwarding(models.Model):
    """Redirects from a replaced or merged document, which old answers may cite, to its successor."""

    # This is no foreign key, because the forwarding outlives the old document.
    old_id = models.CharField(primary_key=True, max_length=32)
    successor = models.ForeignKey(Document, models.CASCADE, related_name="forwardings")
    # True if the old one was merged into its twin, and false if it was replaced by a new version.
    same_content = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.old_id} to {self.successor_id}"


class StorageTally(models.Model):
    """An upper bound on the bytes that a user stores. documents.storage.quota explains it."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    at_most = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.owner_id}: {self.at_most}"


class Passage(models.Model):
    """A stretch of a file's text that search can return. A file's passages, in order, are its whole text."""

    # The file may be a Document or a ThreadFile, so nothing cascades: whoever deletes one calls index.forget.
    file_id = models.CharField(max_length=32)
    number = models.PositiveIntegerField()
    offset = models.PositiveBigIntegerField()
    page = models.PositiveIntegerField(null=True)
    section = models.TextField(blank=True)
    # Set if the passage starts inside a table, below its header row.
    table_header = models.TextField(blank=True)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file_id", "number"], name="one_passage_a_number")]

    def __str__(self) -> str:
        return self.text[:80]

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


class PostingBlock(models.Model):
    """Which of a file's passages hold each of some terms. documents.search.postings has the format."""

    file_id = models.CharField(max_length=32)
    first_passage = models.PositiveIntegerField()
    # The database's own full-text index covers these, and leads a search to the few blocks that it needs.
    keys = models.TextField()
    postings = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["file_id", "first_passage"], name="blocks_of_a_file")]

    def __str__(self) -> str:
        return f"Block {self.pk} of {self.file_id}"
