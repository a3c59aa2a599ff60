"""The link that creates the first administrator. It stops working once there is one."""

from datetime import timedelta

from django.core.signing import BadSignature, TimestampSigner
from django.db import connection, transaction

from deerflow_site.accounts.models import User

LINK_LIFETIME = timedelta(days=1)
SALT = "first-account"


def is_needed() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def link_path() -> str:
    return "/setup/" + TimestampSigner(salt=SALT, sep=".").sign("admin")


def is_valid_link(key: str) -> bool:
    try:
        TimestampSigner(salt=SALT, sep=".").unsign(key, max_age=LINK_LIFETIME)
    except BadSignature:
        return False
    return True


@transaction.atomic
def create_first_account(user: User) -> bool:
    """Save `user`, whose password is already hashed, as the administrator. False if there already is one."""
    if connection.vendor == "postgresql":
        # Two requests could both find no administrator. There is no row to lock yet, so lock the table.
        connection.cursor().execute(f"LOCK TABLE {User._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")
    if not is_needed():
        return False
    user.is_staff = user.is_superuser = True
    user.save()
    return True
