from enum import IntEnum
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from core.ids import new_id
from core.users import AuthUser
from projects.facts import newest_that_fit, replay


class Access(IntEnum):
    """What an action does to a project. Each level includes those before it."""

    READ = 1  # Read, search, query, download and export; chat in it.
    EDIT = 2  # Change its name, instructions, memory, shelf and reviews; restore from its trash.
    ADMINISTER = 3  # Manage its members, choose its model; archive, delete, restore and hand it over; purge.


class Role(models.TextChoices):
    VIEWER = "viewer", _("Viewer")
    EDITOR = "editor", _("Editor")
    OWNER = "owner", _("Owner")

    @property
    def access(self) -> Access:
        return {Role.VIEWER: Access.READ, Role.EDITOR: Access.EDIT, Role.OWNER: Access.ADMINISTER}[self]


MEMBER_ROLES = [(role.value, role.label) for role in (Role.VIEWER, Role.EDITOR)]


class WithRole:
    """A row on which the gate notes the role of the user who asked for it. Pages then choose their controls by it."""

    role = Role.VIEWER

    @property
    def can_edit(self) -> bool:
        return self.role.access >= Access.EDIT

    @property
    def can_administer(self) -> bool:
        return self.role.access >= Access.ADMINISTER


def author_field(label: StrOrPromise) -> "models.ForeignKey[Any, Any]":
    """What a user added stays when their account is deleted, and then has no author."""
    return models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, db_index=False, related_name="+", verbose_name=label
    )


class MemoryPool(models.Model):
    memory_enabled = models.BooleanField(default=True)
    # Switching memory, archiving and deleting increment this, so that an extraction begun earlier is discarded.
    memory_revision = models.PositiveIntegerField(default=0, editable=False)
    # Extraction skips messages up to this time, because they could bring back deleted facts that have been erased.
    learns_since = models.DateTimeField(null=True, editable=False)
    # Counts the facts that newer ones have evicted since the user last removed one.
    facts_dropped = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        abstract = True

    def fact_log(self) -> "FactLog":
        raise NotImplementedError

    def facts(self) -> list["Fact"]:
        """Return the facts in force. The limits apply here too: switching a chat's version can bring facts back."""
        return newest_that_fit(replay(self.fact_log()))


class LiveProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(trashed_at=None)


class TrashedProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(trashed_at__isnull=False).order_by("-trashed_at", "id")


class Project(WithRole, MemoryPool):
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
    # The id of the model that its chats start with, or empty for the default.
    model = models.CharField(max_length=32, blank=True)
    chat_search_enabled = models.BooleanField(_("search earlier chats"), default=True)
    # The id of the document that its Word files are modelled on. documents/word_template.py reads and writes it.
    word_template = models.CharField(max_length=32, null=True, editable=False)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACTIVE)
    # True while it has a membership. projects.members keeps this in step, which spares most requests a query.
    is_shared = models.BooleanField(_("shared"), default=False, db_default=False, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)
    trashed_at = models.DateTimeField(null=True, editable=False)
    # A trashed project remembers its chats here, so that a restore can link them again.
    former_thread_ids = models.JSONField(default=list, editable=False)

    objects = LiveProjects()
    trashed = TrashedProjects()

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.ACTIVE

    @property
    def can_change_shelf(self) -> bool:
        return self.can_edit and self.is_active

    def fact_log(self) -> "FactLog":
        return Fact.objects.filter(project=self)


class Membership(models.Model):
    """Gives a user, or everyone in a group, a role in a project. The owner has none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships", verbose_name=_("project"))
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("user")
    )
    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("group"))
    role = models.CharField(_("role"), max_length=8, choices=MEMBER_ROLES)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        ordering = ["created_at", "id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_role_a_user"),
            models.UniqueConstraint(fields=["project", "group"], name="one_role_a_group"),
            models.CheckConstraint(
                condition=Q(user=None, group__isnull=False) | Q(user__isnull=False, group=None),
                name="a_user_or_a_group",
                violation_error_message=_("Choose either a user or a group."),
            ),
        ]

    def __str__(self) -> str:
        return str(self.member)

    @property
    def member(self) -> AuthUser | Group:
        return cast(AuthUser | Group, self.user or self.group)


class Activity(models.Model):
    """One change to a shared project. activity.py writes these and puts them into words."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="activity")
    author = author_field(_("author"))
    kind = models.CharField(max_length=32)
    subject = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    # The ids of the documents and reviews that the two texts tell of, separated by spaces.
    row_ids = models.TextField(blank=True)
    # How many documents it concerns. The subject is the first of them.
    count = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.kind} in {self.project_id}"


class InstructionVersion(models.Model):
    """A text that a project's instructions have had. The newest is the one that they have now."""

    # There is no database constraint, because an import saves the versions first, and the project last.
    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="instruction_versions"
    )
    number = models.PositiveIntegerField()
    instructions = models.TextField(blank=True)
    author = author_field(_("author"))
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.project_id} version {self.number}"


class PersonalMemory(MemoryPool):
    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)

    def __str__(self) -> str:
        return str(self.owner)

    def fact_log(self) -> "FactLog":
        return Fact.objects.filter(owner_id=self.owner_id, project=None)


class AcceptedFacts(models.Manager["Fact"]):
    def get_queryset(self) -> models.QuerySet["Fact"]:
        return super().get_queryset().filter(is_proposed=False)


class ProposedFacts(models.Manager["Fact"]):
    def get_queryset(self) -> models.QuerySet["Fact"]:
        return super().get_queryset().filter(is_proposed=True)


class Fact(models.Model):
    """Something stated about a project or, without one, about its owner. facts.py says which rows are in force."""

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    # Whoever stated it. A project's fact stays when that account is deleted, and then has none.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    # Empty if the row only withdraws another fact.
    content = models.CharField(max_length=300, blank=True)
    # The text of the fact that it corrects or withdraws.
    replaces = models.CharField(max_length=300, blank=True, default="")
    source_thread_id = models.CharField(max_length=64, null=True)
    # The message that stated it: 0 if it depends on none, and null if that has not been looked up yet.
    source_seq = models.PositiveIntegerField(null=True)
    # True while that message is not in its chat's current line.
    is_retracted = models.BooleanField(default=False)
    # If set, only models on this server get the fact, because it was said to no other.
    server = models.CharField(max_length=500, blank=True, default="")
    created_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True)
    # True while it waits for its owner to accept it. Nobody else sees it, and no model gets it.
    is_proposed = models.BooleanField(default=False, db_default=False)

    objects = AcceptedFacts()
    proposed = ProposedFacts()
    with_proposed = models.Manager["Fact"]()

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.content

    @property
    def public_id(self) -> str:
        return f"{'project' if self.project_id else 'user'}:{self.pk}"

    @property
    def key(self) -> str:
        """Rows with the same key state the same fact."""
        return self.content.casefold()


FactLog = models.QuerySet[Fact]
