from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.users import AuthUser
from documents.storage import StorageUnavailable
from trash import reconcile, sweep


class Command(BaseCommand):
    help = "Purge expired trash and set unknown files aside. Damaged rows are only reported."
    requires_migrations_checks = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="say what would go, and change nothing")
        parser.add_argument(
            "--force",
            action="store_true",
            help="also set aside the unknown files that stay because their number suggests an outdated database",
        )

    def handle(self, *args: Any, dry_run: bool, force: bool, **options: Any) -> None:
        if (cutoff := sweep.retention_cutoff()) is None:
            raise CommandError("Nothing was swept: projects.trash_retention_days in config.yaml cannot be read.")
        self.dry_run = dry_run
        self.counts: Counter[str] = Counter()
        try:
            for user in get_user_model().objects.order_by("username"):
                self.purge(user)
                for user_id in reconcile.folders_swept_with(user):
                    self.act_on(reconcile.survey(user_id, cutoff), force=force)
            self.carry_out(reconcile.shared_staging_leftovers())
        except StorageUnavailable as error:
            raise CommandError(f"File storage is unavailable: {error}") from error
        self.stdout.write(", ".join(f"{what}: {count}" for what, count in self.counts.items()) or "Nothing to sweep.")
        if self.counts["failed"]:
            raise CommandError("Some files could not be removed or moved. Mend the cause in the log, and try again.")

    def act_on(self, survey: reconcile.Survey, *, force: bool) -> None:
        self.carry_out(survey.steps + survey.withheld if force else survey.steps)
        for step in [] if force else survey.withheld:
            self.report("withheld", repr(step.key))
        for file in survey.damaged:
            self.report("damaged", repr(file.key))

    def report(self, outcome: str, subject: str) -> None:
        self.counts[outcome] += 1
        self.stdout.write(f"{outcome:12} {subject}")

    def purge(self, user: AuthUser) -> None:
        outcomes = ((entry, True) for entry in sweep.expired(user)) if self.dry_run else sweep.purge_expired(user)
        for entry, erased in outcomes:
            outcome = "would purge" if self.dry_run else "purged" if erased else "failed"
            self.report(outcome, f"{user} {entry.id} {entry.name!r}")

    def carry_out(self, steps: Iterable[reconcile.Step]) -> None:
        for step in steps:
            done = "removed" if step.verb == "remove" else step.verb
            outcome = f"would {step.verb}" if self.dry_run else done if step.carry_out() else "failed"
            self.report(outcome, repr(step.key))
