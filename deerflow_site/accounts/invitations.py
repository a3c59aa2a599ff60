import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import Conflict
from deerflow_site.accounts.groups import set_groups
from deerflow_site.accounts.models import Invitation, User
from deerflow_site.accounts.tokens import digest


def create_invitation(
    administrator: User, *, invitee: str, expires_in_days: int, groups: Iterable[Group] = ()
) -> tuple[Invitation, str]:
    """Return the invitation and the key for its link. Only the key's hash is stored."""
    # The key is hexadecimal, because mail programs leave a final hyphen or underscore out of a link.
    key = secrets.token_hex(24)
    expires_at = timezone.now() + timedelta(days=expires_in_days)
    invitation = Invitation(digest=digest(key), invitee=invitee, created_by=administrator, expires_at=expires_at)
    with transaction.atomic():
        invitation.save()
        invitation.groups.set(groups)
    return invitation, key


def find(key: str) -> Invitation | None:
    return Invitation.objects.select_related("created_by").filter(digest=digest(key)).first()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> bool:
    """Save `user`, whose password is already hashed, with the invitation's groups. False if it is no longer open."""
    invitation = Invitation.objects.select_for_update().get(pk=invitation.pk)
    if invitation.state != Invitation.State.OPEN:
        return False
    try:
        user.save()
    except IntegrityError:
        raise Conflict(_("Someone has just taken this username. Choose another.")) from None
    set_groups(user, invitation.groups.all())
    invitation.used_at, invitation.used_by = timezone.now(), user
    invitation.save(update_fields=["used_at", "used_by"])
    return True


@transaction.atomic
def revoke_invitation(invitation: Invitation) -> None:
    invitation = Invitation.objects.select_for_update().get(pk=invitation.pk)
    if invitation.used_at:
        raise Conflict(_("This invitation has been used. Deactivate its account instead."))
    invitation.revoked_at = invitation.revoked_at or timezone.now()
    invitation.save(update_fields=["revoked_at"])
