import os
from collections import Counter
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import httpx2
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from documents.management.shelf_commands import find_project, folder_option, print_outcome
from documents.sync.debouncing import Debouncer
from documents.sync.disk import HashCache, Scan, scan
from documents.sync.shelves import DryRunShelf, LocalShelf, RemoteShelf, Shelf, ShelfUnavailable
from documents.sync.syncing import ACTIONS, Step, Sync

TOKEN_VARIABLE = "DEERFLOW_TOKEN"
TIMEOUT_SECONDS = 120
DISK_POLL_SECONDS = 1.0
RETRY_SECONDS = 5.0
# While another document blocks a file's path, poll the shelf too, in case that document is moved.
SHELF_POLL_SECONDS = 3.0


def pause_after(began: float, at_least: float) -> float:
    """Pause long enough that polling a large tree or shelf takes at most a tenth of the time."""
    return max(at_least, 10 * (monotonic() - began))


class Command(BaseCommand):
    help = "Add, replace and move documents so that a project's shelf matches a folder on disk."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER", help=f"a user here, or a server's URL, with ${TOKEN_VARIABLE} set")
        parser.add_argument("project", metavar="PROJECT", help="the project's id or name")
        parser.add_argument("directory", metavar="DIR", type=Path)
        parser.add_argument("--folder", default="", help="the folder on the shelf that stands for DIR")
        parser.add_argument("--prune", action="store_true", help="trash the documents whose files have left DIR")
        parser.add_argument("--source", metavar="NAME", help="a lasting name for DIR, if its path changes between runs")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--dry-run", action="store_true", help="say what would change")
        mode.add_argument("--watch", action="store_true", help="keep going until Ctrl+C")

    def handle(self, *args: Any, user: str, project: str, directory: Path, folder: str, **options: Any) -> None:
        self.directory, self.folder, self.prune = directory, folder_option(folder), options["prune"]
        # Not resolve(): a link such as `current` may lead to another directory each time.
        source = options["source"] or os.path.abspath(directory)  # noqa: PTH100
        self.source, self.hashes = source.encode(errors="backslashreplace").decode(), HashCache()
        self.reported: set[Step] = set()
        with ExitStack() as cleanup:
            try:
                shelf = self.shelf_of(user, project, cleanup)
                counts = self.sync(DryRunShelf(shelf) if options["dry_run"] else shelf, found := self.scan())
            except ShelfUnavailable as error:
                raise CommandError(error) from error
            if options["dry_run"]:
                self.stdout.write("This was a dry run: nothing was changed.")
            if options["watch"]:
                with suppress(KeyboardInterrupt):
                    self.watch(shelf, Debouncer(found))
            elif counts["failed"]:
                raise CommandError("Some files were not synced.")

    def shelf_of(self, user: str, project: str, cleanup: ExitStack) -> Shelf:
        if "://" not in user:
            self.check_migrations()
            return LocalShelf(*find_project(user, project), self.source)
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise CommandError(f"Set {TOKEN_VARIABLE} to a token from the server's settings page.")
        try:
            address = httpx2.URL(user.partition("/workspace")[0].rstrip("/").removesuffix("/api"))
        except httpx2.InvalidURL as error:
            raise CommandError(f"{user} is not a server's address: {error}") from None
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        client = cleanup.enter_context(httpx2.Client(base_url=address, headers=headers, timeout=TIMEOUT_SECONDS))
        return RemoteShelf(client, project, self.source)

    def scan(self) -> Scan:
        try:
            return scan(self.directory, self.folder)
        except OSError as error:
            raise ShelfUnavailable(
                f"{error.filename} cannot be read, so nothing was changed: {error.strerror}"
            ) from error

    def sync(self, shelf: Shelf, found: Scan, unsettled: Collection[str] = ()) -> Counter[str]:
        counts, problems = Counter(dict.fromkeys(ACTIONS, 0)), set()
        sync = Sync(shelf, found, self.hashes, self.folder, unsettled)
        for step in sync.steps(prune=self.prune):
            counts[step.action] += 1
            if step.action in {"skipped", "failed"}:
                problems.add(step)
            if step.action != "unchanged" and step not in self.reported:
                print_outcome(self.stdout, *step)
        self.reported, self.last_sync = problems, sync
        if self.prune and not found.files:
            self.stdout.write(f"{self.directory} has no files to sync, so nothing was pruned.")
        elif self.prune and (spared := sync.spared()):
            self.stdout.write(f"Not pruned, because they were not synced from this directory: {spared}")
        summary = ", ".join(f"{action}: {count}" for action, count in counts.items())
        self.stdout.write(f"{summary}, hidden or ignored: {found.left_out}")
        self.stdout.flush()
        return counts

    def watch(self, shelf: Shelf, debouncer: Debouncer) -> None:
        # Only pauses count on this clock, so a file does not seem to have rested because a sync took long.
        clock, next_shelf_poll, last_error = 0.0, SHELF_POLL_SECONDS, ""
        while True:
            connection.close()
            try:
                began = monotonic()
                found = self.scan()
                pause = pause_after(began, DISK_POLL_SECONDS)
                due, is_outdated = debouncer.due(found, clock), False
                if not due and clock >= next_shelf_poll:
                    began = monotonic()
                    is_outdated = self.last_sync.is_outdated()
                    next_shelf_poll = clock + pause_after(began, SHELF_POLL_SECONDS)
                if due or is_outdated:
                    self.sync(shelf, found, debouncer.changes.keys() - due)
                    debouncer.note_synced(due, clock)
                last_error = ""
            except ShelfUnavailable as error:
                if str(error) != last_error:
                    self.stderr.write(f"{error} Trying again until it works.")
                pause, last_error = RETRY_SECONDS, str(error)
            sleep(pause)
            clock += pause
