from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.http import Http404
from tqdm import tqdm

from core.errors import DomainError, Forbidden
from core.users import AuthUser
from documents.management.shelf_commands import find_project, folder_option, print_outcome
from documents.paths import join
from documents.shelf import add_document
from documents.storage import CHUNK_BYTES, StorageUnavailable
from documents.storage.staging import check_size
from documents.taken_paths import IfTaken, PathTaken
from projects.models import Project


def add(user: AuthUser, project: Project, path: Path, folder: str, if_taken: IfTaken) -> tuple[str, str]:
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            chunks = iter(partial(file.read, CHUNK_BYTES), b"")
            added = add_document(user, project.pk, name=path.name, chunks=chunks, folder=folder, if_taken=if_taken)
        held_as = added.document.path
        remark = "" if held_as == join(folder, path.name) else f"on the shelf as {held_as}"
        if added.replaced:
            return "added", "the document that had its path is in the trash"
        return "added" if added.is_new else "present", remark
    except PathTaken as error:
        return "skipped", str(error)
    except (Http404, Forbidden):
        raise CommandError("The project was archived or deleted meanwhile, or the user's role changed.") from None
    except StorageUnavailable as error:
        raise CommandError(f"File storage is unavailable; run this again when it is back. {error}") from error
    except (DomainError, OSError) as error:
        return "failed", getattr(error, "strerror", None) or str(error)


class Command(BaseCommand):
    help = "Put files, and the files in folders, on a project's shelf. What is already there is not added again."
    requires_migrations_checks = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("project", metavar="PROJECT", help="the project's id or name")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        parser.add_argument("--folder", default="", help="the folder on the shelf to put them in")
        parser.add_argument(
            "--if-taken",
            choices=["rename", "skip", "replace"],
            default="rename",
            help="what happens if a document with other content has a file's path",
        )

    def handle(self, *args: Any, user: str, project: str, paths: list[Path], folder: str, **options: Any) -> None:
        (author, target), folder = find_project(user, project), folder_option(folder)
        self.counts = Counter(added=0, present=0, skipped=0, failed=0)
        files = [(file, file.relative_to(path).parts[:-1]) for path in paths for file in self.files_in(path)]
        for file, inner_folders in tqdm(files, unit="file", disable=None, leave=False):
            self.report(file, *add(author, target, file, join(folder, *inner_folders), IfTaken(options["if_taken"])))
        self.stdout.write(", ".join(f"{outcome}: {count}" for outcome, count in self.counts.items()))
        if self.counts["failed"]:
            raise CommandError("Some files were not added.")

    def report(self, path: Path, outcome: str, reason: str) -> None:
        self.counts[outcome] += 1
        print_outcome(self.stdout, outcome, path, reason)

    def files_in(self, path: Path) -> Iterator[Path]:
        try:
            if path.is_file():
                yield path
            elif path.exists() and not path.is_dir():
                self.report(path, "failed", "Not a regular file.")
            else:
                for child in sorted(path.iterdir()):
                    if child.name.startswith("."):
                        self.report(child, "skipped", "hidden")
                    elif child.is_symlink() and child.is_dir():
                        self.report(child, "skipped", "a link to a folder")
                    else:
                        yield from self.files_in(child)
        except OSError as error:
            self.report(path, "failed", error.strerror or str(error))
