"""What the commands that fill a shelf share."""

from django.contrib.auth import get_user_model
from django.core.management.base import CommandError, OutputWrapper
from tqdm import tqdm

from core.errors import BadInput, Forbidden
from core.users import AuthUser
from documents.paths import clean_folder
from projects.access import Access, get_project, projects_for
from projects.models import Project


def find_project(username: str, wanted: str) -> tuple[AuthUser, Project]:
    user = get_user_model().objects.filter(username=username).first()
    if user is None:
        raise CommandError(f"There is no user named {username}.")
    projects = projects_for(user, Access.READ)
    found = list(projects.filter(pk=wanted) or projects.filter(name=wanted))
    if len(found) != 1:
        problem = "several projects named" if found else "no project with the id or name"
        choices = "".join(f"\n  {project.pk}  {project.name}" for project in found or projects)
        raise CommandError(f"{username} has {problem} {wanted!r}.{choices}")
    if not found[0].is_active:
        raise CommandError(f"The project {found[0].name!r} is archived, so its shelf is read-only.")
    try:
        return user, get_project(user, found[0].pk, Access.EDIT)
    except Forbidden:
        raise CommandError(f"{username} is a viewer of {found[0].name!r}, and cannot change its shelf.") from None


def folder_option(sent: str) -> str:
    try:
        return clean_folder(sent)
    except BadInput as error:
        raise CommandError(f"--folder: {error}") from None


def print_outcome(output: OutputWrapper, outcome: str, path: object, reason: str) -> None:
    line = f"{outcome:8} {path}: {reason}" if reason else f"{outcome:8} {path}"
    with tqdm.external_write_mode():
        output.write("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))
        output.flush()
