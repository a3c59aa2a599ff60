from typing import Any

from django.conf import settings
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.text import normalize_newlines
from django.utils.translation import gettext as _

from agent import catalog
from core.background import MODEL_CALLS, enqueue
from core.errors import Conflict, Unprocessable
from core.ids import id_for, new_id
from core.users import AuthUser, author_of
from projects import activity
from projects.access import Access, get_project, lock_project
from projects.activity import Kind
from projects.models import InstructionVersion, Project, Role


def check_instructions(instructions: str) -> None:
    size, limit = len(instructions.encode()), settings.CONFIG.projects.instructions_max_bytes
    if size > limit:
        raise Unprocessable(
            _("The instructions are %(size)d bytes long in UTF-8, and the limit is %(limit)d bytes.")
            % {"size": size, "limit": limit}
        )


def check_unchanged(project: Project, expected_instructions: str) -> None:
    if normalize_newlines(project.instructions) != normalize_newlines(expected_instructions):
        raise Conflict(_("The instructions were changed elsewhere since you loaded them."))


def add_version(user: AuthUser, project: Project) -> None:
    """Record the project's instructions as their newest version. The caller holds the project's lock."""
    last = project.instruction_versions.values_list("number", flat=True).first() or 0
    project.instruction_versions.create(number=last + 1, instructions=project.instructions, author=author_of(user))


@transaction.atomic
def create_project(
    user: AuthUser,
    *,
    name: str,
    instructions: str = "",
    presentation: dict[str, Any] | None = None,
    model: str = "",
    chat_search_enabled: bool = True,
    request_key: str | None = None,
) -> Project:
    """A second call with the same `request_key` returns the project that the first one made."""
    check_instructions(instructions)
    fields = {
        "name": name,
        "instructions": instructions,
        "presentation": presentation or {},
        "model": catalog.id_of(model),
        "chat_search_enabled": chat_search_enabled,
    }
    pk = id_for(user.pk, request_key, name).hex if request_key else None
    if pk is None or Project._base_manager.filter(pk=pk).exclude(owner=user, trashed_at=None).exists():
        pk = new_id()
    project, is_new = Project.objects.get_or_create(pk=pk, owner=user, defaults=fields)
    project.role = Role.OWNER
    if is_new and instructions:
        add_version(user, project)
    return project


def settings_of(project: Project) -> dict[str, Any]:
    return {name: getattr(project, name) for name in ("name", "presentation", "model", "chat_search_enabled")}


@transaction.atomic
def update_project(
    user: AuthUser,
    project_id: str,
    *,
    name: str | None = None,
    instructions: str | None = None,
    presentation: dict[str, Any] | None = None,
    model: str | None = None,
    chat_search_enabled: bool | None = None,
    expected_instructions: str | None = None,
) -> Project:
    project = lock_project(user, project_id, Access.EDIT if model is None else Access.ADMINISTER)
    before = settings_of(project)
    # Sending the same text again, as after a lost reply, overwrites nothing.
    if expected_instructions is not None and instructions != project.instructions:
        check_unchanged(project, expected_instructions)
    if name is not None:
        project.name = name
    if instructions is not None:
        check_instructions(instructions)
        if instructions != project.instructions:
            project.instructions = instructions
            add_version(user, project)
            activity.record(project, user, Kind.INSTRUCTIONS)
    if presentation is not None:
        project.presentation = presentation
    if model is not None and model != project.model:
        project.model = catalog.id_of(model)
        for task in settings.TASKS_AFTER_CHOOSING_A_MODEL:
            enqueue(task, project.pk, lane=MODEL_CALLS)
    if chat_search_enabled is not None:
        project.chat_search_enabled = chat_search_enabled
    project.save()
    if settings_of(project) != before:
        renamed = f"{before['name']} → {project.name}" if before["name"] != project.name else ""
        activity.record(project, user, Kind.SETTINGS, detail=renamed)
    return project


def get_version(project: Project, number: int) -> InstructionVersion:
    return get_object_or_404(project.instruction_versions, number=number)


def restore_instructions(user: AuthUser, project_id: str, number: int) -> Project:
    """The earlier text becomes a new version, so the one that it replaces is kept as well."""
    version = get_version(get_project(user, project_id, Access.EDIT), number)
    return update_project(user, project_id, instructions=version.instructions)


@transaction.atomic
def set_archived(user: AuthUser, project_id: str, *, archived: bool) -> Project:
    project = lock_project(user, project_id, Access.ADMINISTER)
    if project.is_active == archived:
        project.status = Project.Status.ARCHIVED if archived else Project.Status.ACTIVE
        project.memory_revision += 1
        project.save()
        activity.record(project, user, Kind.ARCHIVED if archived else Kind.UNARCHIVED)
    return project
