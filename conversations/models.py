import uuid
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.ids import new_id
from core.users import AuthUser
from documents.models import Document, DocumentQuerySet, SourceKind, StoredFile
from projects.models import Project

THREAD_ID_PATTERN = r"[A-Za-z0-9_-]{1,64}"
MESSAGE_ID_PATTERN = r"[A-Za-z0-9_-]{1,128}"
MAX_TITLE_CHARS = 256
# In the search index, a chat's title is passage 0 and its messages start at 1.
TITLE_PASSAGE, FIRST_PASSAGE = 0, 1
UNSENT = Q(is_from_composer=True, message_seq=None)


def new_uuid() -> str:
    return str(uuid.uuid4())


class LiveThreads(models.Manager["Thread"]):
    def get_queryset(self) -> models.QuerySet["Thread"]:
        return super().get_queryset().filter(trashed_at=None, is_deleted=False)


class TrashedThreads(models.Manager["Thread"]):
    def get_queryset(self) -> models.QuerySet["Thread"]:
        return super().get_queryset().filter(trashed_at__isnull=False, is_deleted=False).order_by("-trashed_at", "id")


class Thread(models.Model):
    class Status(models.TextChoices):
        IDLE = "idle", _("Idle")
        BUSY = "busy", _("Busy")
        INTERRUPTED = "interrupted", _("Interrupted")
        ERROR = "error", _("Error")

    id = models.CharField(primary_key=True, max_length=64, default=new_uuid, editable=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="threads", verbose_name=_("owner")
    )
    project = models.ForeignKey(
        Project,
        models.SET_NULL,
        null=True,
        blank=True,
        db_index=False,
        related_name="threads",
        verbose_name=_("project"),
    )
    title = models.CharField(_("title"), max_length=MAX_TITLE_CHARS, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    pinned = models.BooleanField(_("pinned"), default=False)
    archived = models.BooleanField(_("archived"), default=False)
    # Whether its project's members can read it. Leaving the project makes it private again.
    shared = models.BooleanField(_("shared"), default=False, db_default=False)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.IDLE)
    # These are the ids of the model last chosen for the thread, and of the one it last ran with. See routing.py.
    model = models.CharField(max_length=32, blank=True)
    last_model = models.CharField(max_length=32, blank=True, default="", db_default="")
    # The `document_ids` and `folders` that the user has limited the chat to. Null means the whole shelf.
    sources = models.JSONField(null=True, blank=True)
    last_seq = models.PositiveIntegerField(default=0)
    # The seq of the current line's last message. Null while that is simply the journal's last.
    line_end = models.PositiveIntegerField(null=True, blank=True)
    # False as long as every message is in the current line, which spares most chats a subquery for their files.
    has_versions = models.BooleanField(default=False, db_default=False)
    # This rises when a run starts or another version is chosen, which tells an open page that it is out of date.
    revision = models.PositiveIntegerField(default=0, db_default=0)
    # This is the revision of the last switch of versions. An older page shows messages that have left the line.
    line_revision = models.PositiveIntegerField(default=0, db_default=0)
    # A program may upload files and then start a run without naming them. Those up to this time count as sent.
    uploads_sent_until = models.DateTimeField(null=True, blank=True)
    # The model gets this in place of the messages up to summary_through. The user still sees them all.
    summary = models.TextField(blank=True)
    summary_through = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)
    trashed_at = models.DateTimeField(_("trashed"), null=True, blank=True, editable=False)
    # A purge sets this before it removes a long thread's rows in batches.
    is_deleted = models.BooleanField(default=False, db_default=False, editable=False)

    objects = LiveThreads()
    trashed = TrashedThreads()
    with_deleted = models.Manager["Thread"]()

    # The member who is reading someone else's shared chat. conversations.access sets it.
    guest: AuthUser | None = None

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")
        ordering = ["-pinned", "-updated_at", "-id"]
        indexes = [
            models.Index(fields=["owner", "-pinned", "-updated_at", "-id"], name="threads_of_owner"),
            models.Index(fields=["project", "-pinned", "-updated_at", "-id"], name="threads_of_project"),
            models.Index(
                fields=["owner", "project", "-pinned", "-updated_at", "-id"],
                condition=Q(project=None),
                name="unassigned_threads",
            ),
            models.Index(
                fields=["owner", "-trashed_at"], condition=Q(trashed_at__isnull=False), name="trashed_threads"
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.pk

    @property
    def reader(self) -> AuthUser:
        """Links to documents, reviews and other chats lead only to what this user may open."""
        return self.guest or self.owner

    def messages(self) -> models.QuerySet["Event"]:
        """Return the messages of the current line, in order."""
        return self.events.filter(category="message", is_current=True)

    def messages_of_all_versions(self) -> models.QuerySet["Event"]:
        return self.events.filter(category="message")

    def visible_documents(self) -> DocumentQuerySet:
        """Return the documents that a run of this chat may see. If all its sources are gone, there are none."""
        shelf = Document.objects.on_shelf(self.project_id or "")
        return shelf if self.sources is None else shelf.among(**self.sources)

    def readable_files(self) -> models.QuerySet["ThreadFile"]:
        return self.files.exclude(UNSENT) if self.guest else self.files.all()

    def files_in_line(self) -> models.QuerySet["ThreadFile"]:
        """Return the files, without those that came with another version."""
        return self.readable_files().exclude(of_another_version()) if self.has_versions else self.readable_files()

    def files_for_the_agent(self) -> models.QuerySet["ThreadFile"]:
        sent = Q(message_seq__isnull=False) | Q(kind=SourceKind.OUTPUT)
        if self.uploads_sent_until:
            sent |= Q(created_at__lte=self.uploads_sent_until)
        return self.files_in_line().filter(sent)


def of_another_version() -> Exists:
    """Whether a file's message has left the current line."""
    return Exists(Event.objects.filter(thread=OuterRef("thread"), seq=OuterRef("message_seq"), is_current=False))


class SavedSummary(models.Model):
    """A thread's summary from before its line changed. It serves again whenever the line leads through `through`."""

    thread = models.ForeignKey(Thread, models.CASCADE, db_index=False, related_name="saved_summaries")
    through = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["thread", "through"], name="one_summary_a_seq")]

    def __str__(self) -> str:
        return f"{self.thread_id} through {self.through}"


class Extraction(models.Model):
    """The outcome of searching one batch of messages for facts to remember."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="extractions", verbose_name=_("conversation"))
    # Each is null until known. The second stays null if there was no project pool to write to.
    success = models.BooleanField(_("succeeded"), null=True)
    project_memory_apply_success = models.BooleanField(_("project memory written"), null=True)
    kept = models.PositiveIntegerField(_("facts kept"), default=0)
    dropped = models.JSONField(_("facts dropped"), default=dict, help_text=_("How many facts were dropped, by reason."))
    error = models.TextField(_("error"), blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("memory extraction")
        verbose_name_plural = _("memory extractions")

    def __str__(self) -> str:
        return f"#{self.pk}"


class Run(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        RUNNING = "running", _("Running")
        SUCCESS = "success", _("Success")
        ERROR = "error", _("Error")
        TIMEOUT = "timeout", _("Timeout")
        INTERRUPTED = "interrupted", _("Interrupted")

    id = models.CharField(primary_key=True, max_length=36, default=new_uuid, editable=False)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="runs", verbose_name=_("conversation"))
    # The project that it pinned, which it goes on reading even if its chat is moved.
    pinned_project_id = models.CharField(max_length=32, null=True)
    assistant_id = models.CharField(max_length=128, null=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.RUNNING)
    stop_reason = models.CharField(_("stop reason"), max_length=32, null=True)
    metadata = models.JSONField(default=dict)
    multitask_strategy = models.CharField(max_length=16, default="reject")
    stream_modes = models.JSONField(default=list)
    total_input_tokens = models.PositiveBigIntegerField(_("input tokens"), default=0)
    total_output_tokens = models.PositiveBigIntegerField(_("output tokens"), default=0)
    llm_call_count = models.PositiveIntegerField(_("model calls"), default=0)
    message_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)

    # Other processes use these fields to follow a run, to stop it, and to notice that its process has died.
    draft = models.JSONField(null=True)
    stop_requested = models.BooleanField(default=False)
    stopped_by_operator = models.BooleanField(default=False, db_default=False)
    heartbeat_at = models.DateTimeField(default=timezone.now)

    # Each pool's revision at admission; null if the pool may not learn from this run.
    project_memory_revision = models.PositiveIntegerField(null=True)
    personal_memory_revision = models.PositiveIntegerField(null=True)
    extraction = models.ForeignKey(
        Extraction, models.SET_NULL, null=True, related_name="runs", verbose_name=_("memory extraction")
    )

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        ordering = ["-created_at", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["thread"], condition=Q(status="running"), name="one_run_at_once")
        ]

    def __str__(self) -> str:
        return self.pk

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.RUNNING


class Event(models.Model):
    """A thread's journal. Its messages are the events of the category "message", as LangChain dictionaries."""

    class Type(models.TextChoices):
        HUMAN = "llm.human.input"
        AI = "llm.ai.response"
        TOOL = "llm.tool.result"
        START = "run.start"
        END = "run.end"
        ERROR = "run.error"
        CONTEXT = "context:memory"

    # Events and files have no foreign key constraint, because an import or a branch saves them before the thread.
    thread = models.ForeignKey(Thread, models.CASCADE, db_index=False, db_constraint=False, related_name="events")
    # Null for messages that were copied by a branch or an import.
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="events")
    seq = models.PositiveIntegerField()
    event_type = models.CharField(max_length=32, choices=Type)
    category = models.CharField(max_length=16)
    content = models.JSONField()
    metadata = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    # The messages form a tree, which versions.py explains.
    is_current = models.BooleanField(default=True, db_default=True)
    # The seq of the message that this event comes after, or 0 for none. Null means the one before it in the journal.
    follows = models.PositiveIntegerField(null=True)
    # For a message with `follows`, this is when it last left the current line.
    left_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["seq"]
        indexes = [models.Index(fields=["thread", "follows"], condition=Q(follows__isnull=False), name="forks")]
        constraints = [models.UniqueConstraint(fields=["thread", "seq"], name="one_event_a_seq")]

    def __str__(self) -> str:
        return f"{self.seq} {self.event_type}"

    @property
    def ends_run(self) -> bool:
        return self.event_type in {self.Type.END, self.Type.ERROR}

    @property
    def filenames(self) -> list[str]:
        """Return the names of the files that came with a user's message."""
        return [file["filename"] for file in self.extras.get("files", [])]

    @property
    def extras(self) -> dict[str, Any]:
        return dict(self.content.get("additional_kwargs", {}))


class ThreadFile(StoredFile):
    area = "threads"

    thread = models.ForeignKey(Thread, models.CASCADE, db_index=False, db_constraint=False, related_name="files")
    kind = models.CharField(max_length=16, choices=SourceKind)
    # The message it came with, in the current line if one there has it. An upload without one waits in the composer.
    message_seq = models.PositiveIntegerField(null=True)
    # True if a person attached it on a page, and so expects it to stay theirs until they send it.
    is_from_composer = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["thread", "kind", "name"], name="one_file_a_name")]

    @property
    def home_id(self) -> str:
        # Search keys are hashed with this id. Outputs use their owner's, so that one lookup covers all chats.
        return self.owner_id if self.kind == SourceKind.OUTPUT else self.thread_id

    def neighbours(self) -> models.QuerySet["ThreadFile"]:
        return ThreadFile.objects.filter(thread_id=self.thread_id)

    def lock_neighbours(self) -> None:
        Thread.with_deleted.filter(pk=self.thread_id).select_for_update(no_key=True).only("pk").first()

    def shelf(self) -> DocumentQuerySet:
        project_id = Thread.with_deleted.filter(pk=self.thread_id).values_list("project_id", flat=True).first()
        return Document.objects.on_shelf(project_id or "")

    @property
    def address(self) -> dict[str, str]:
        return {"path": self.virtual_path}

    @property
    def virtual_path(self) -> str:
        return f"/mnt/user-data/{self.kind}s/{self.name}"

    @property
    def artifact_url(self) -> str:
        return f"/api/threads/{self.thread_id}/artifacts/mnt/user-data/{self.kind}s/{quote(self.name, safe='')}"

    @property
    def download_url(self) -> str:
        return f"{self.artifact_url}?download=true"


class IndexedChat(models.Model):
    """What the search index holds of a thread. Its id is the file_id of the thread's posting blocks."""

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    thread = models.OneToOneField(Thread, models.CASCADE, related_name="indexed")
    # A thread whose title or last_seq differs from these has to be indexed further.
    title = models.CharField(max_length=MAX_TITLE_CHARS, blank=True)
    through_seq = models.PositiveIntegerField(default=0)
    language = models.CharField(max_length=16, blank=True)
    passage_count = models.PositiveIntegerField(default=FIRST_PASSAGE)
    # The last batch is rewritten until it is full. Otherwise every turn would add blocks for a search to read.
    open_batch_after_seq = models.PositiveIntegerField(default=0)
    open_batch_first_passage = models.PositiveIntegerField(default=FIRST_PASSAGE)

    def __str__(self) -> str:
        return self.title


class ChatPassage(models.Model):
    """The position of an indexed passage in its message. The text is not copied."""

    chat = models.ForeignKey(IndexedChat, models.CASCADE, db_index=False, related_name="passages")
    number = models.PositiveIntegerField()
    seq = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "number"], name="one_chat_passage_a_number")]

    def __str__(self) -> str:
        return f"Passage {self.number} of {self.chat_id}"
