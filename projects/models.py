from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.ids import new_id as new_id  # Released migrations import it from this module.


class MemoryPool(models.Model):
    memory_enabled = models.BooleanField(default=True)
    # Rises when the user edits the pool, so that extraction begun before the edit is discarded.
    memory_revision = models.PositiveIntegerField(default=0, editable=False)
    # Facts that gave way to newer ones since the user last removed one.
    facts_dropped = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        abstract = True


class Project(MemoryPool):
    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        ARCHIVED = "archived", _("Archived")

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="projects", verbose_name=_("owner")
    )
    name = models.CharField(_("name"), max_length=128)
    instructions = models.TextField(_("instructions"), blank=True)
    presentation = models.JSONField(_("presentation"), default=dict, blank=True)
    # The id of the model that its chats start with. Empty, or naming one that was removed, it means the default.
    model = models.CharField(max_length=32, blank=True)
    chat_search_enabled = models.BooleanField(_("search earlier chats"), default=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACTIVE)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.ACTIVE

    def facts(self) -> models.QuerySet["Fact"]:
        return Fact.objects.filter(project=self)


class PersonalMemory(MemoryPool):
    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)

    def __str__(self) -> str:
        return str(self.owner)

    def facts(self) -> models.QuerySet["Fact"]:
        return Fact.objects.filter(owner_id=self.owner_id, project=None)


class Fact(models.Model):
    """Something remembered about a project or, without one, about its owner."""

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    content = models.CharField(max_length=300)
    source_thread_id = models.CharField(max_length=64, null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.content

    @property
    def public_id(self) -> str:
        return f"{'project' if self.project_id else 'user'}:{self.pk}"
