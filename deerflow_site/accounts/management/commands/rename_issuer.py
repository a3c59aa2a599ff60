from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.errors import Conflict
from deerflow_site.accounts.sso.identities import rename_issuer
from deerflow_site.process.migrating import migrate


class Command(BaseCommand):
    help = "Keep people's accounts when the same OpenID Connect provider moves to a new address."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("old")
        parser.add_argument("new")

    def handle(self, *args: Any, old: str, new: str, **options: Any) -> None:
        migrate()
        try:
            count = rename_issuer(old, new)
        except Conflict as error:
            raise CommandError(str(error)) from error
        if not count:
            raise CommandError(f"No account is linked to {old}.")
        self.stdout.write(f"Accounts now linked to {new}: {count}")
