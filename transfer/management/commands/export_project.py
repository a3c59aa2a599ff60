from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.errors import ContentMissing
from core.ids import new_id
from documents.zips.packing import zip_name
from projects.models import Project
from transfer.exporting import Export


class Command(BaseCommand):
    help = "Write a project, with its documents and the conversations that its owner can read, to a zip."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project_id", help="the 32 characters in the project's address")
        parser.add_argument("destination", type=Path, help="a new file, or a folder to put it in")

    def handle(self, *args: Any, project_id: str, destination: Path, **options: Any) -> None:
        project = Project.objects.filter(pk=project_id).first()
        if project is None:
            raise CommandError(f"There is no project with the id {project_id}.")
        export = Export(project.owner, project)
        target = destination / zip_name(project.name) if destination.is_dir() else destination
        if target.exists():
            raise CommandError(f"{target} already exists.")
        draft = target.with_name(f"{new_id()}.partial")
        try:
            with draft.open("xb") as file:
                file.writelines(export.archive())
            draft.rename(target)
        except (OSError, ContentMissing) as error:
            raise CommandError(f"{target} was not written: {error}") from error
        finally:
            draft.unlink(missing_ok=True)
        if export.zip.missing:
            raise CommandError("\n".join([f"{target} was written without these damaged files:", *export.zip.missing]))
        self.stdout.write(str(target))
