"""From a person at the provider to an account. Only the issuer and the subject ever find one."""

import logging
import re
from contextlib import suppress
from itertools import count

from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from core.errors import Conflict
from deerflow_site.accounts.groups import change_groups, lock_user, locked_groups, set_groups
from deerflow_site.accounts.models import Identity, User
from deerflow_site.accounts.sso.claims import Person
from deerflow_site.accounts.sso.errors import Refused
from deerflow_site.config import Oidc

logger = logging.getLogger(__name__)


def admit(person: Person, oidc: Oidc) -> User:
    """Return the person's account, new or brought up to date, or raise Refused."""
    check_limits(person, oidc)
    # Two first logins can race for a subject or a username. The second attempt sees what the winner saved.
    with suppress(IntegrityError):
        return save_account(person)
    return save_account(person)


def link(user: User, person: Person, oidc: Oidc) -> None:
    """Let `person` log in as `user` from now on, in place of any identity at an earlier issuer."""
    check_limits(person, oidc)
    try:
        with transaction.atomic():
            lock_user(user)
            if Identity.objects.filter(user=user, issuer=person.issuer).exclude(subject=person.subject).exists():
                raise Conflict(_("Your account is already linked to another login at the provider."))
            fields = {"issuer": person.issuer, "subject": person.subject}
            identity, _created = Identity.objects.update_or_create(fields, user=user)
            sync_groups(identity, person.groups)
    except IntegrityError:
        raise Conflict(_("That login already belongs to another account here.")) from None


@transaction.atomic
def unlink(user: User) -> None:
    if not user.has_usable_password():
        raise Conflict(_("Your account has no password, so you could not log in again."))
    lock_user(user)
    change_groups(user, remove=Group.objects.filter(identities__user=user))
    Identity.objects.filter(user=user).delete()


def rename_issuer(old: str, new: str) -> int:
    try:
        with transaction.atomic():
            return Identity.objects.filter(issuer=old.rstrip("/")).update(issuer=new.rstrip("/"))
    except IntegrityError:
        raise Conflict(_("Someone has an account under both issuers. Delete the one that is not needed.")) from None


def unmet_limit(person: Person, oidc: Oidc) -> str | None:
    if oidc.allowed_groups and person.groups.isdisjoint(oidc.allowed_groups):
        return "allowed_groups"
    _name, at, domain = person.email.lower().rpartition("@")
    domains = {allowed.lower().removeprefix("@") for allowed in oidc.allowed_domains}
    if domains and not (person.email_is_verified and at and domain in domains):
        return "allowed_domains"
    return None


def check_limits(person: Person, oidc: Oidc) -> None:
    if limit := unmet_limit(person, oidc):
        logger.warning("auth.oidc.%s keeps out %r", limit, person)
        drop_lost_groups(person)
        raise Refused(_("Your login worked, but it gives no access to this site. Ask an administrator."))


@transaction.atomic
def drop_lost_groups(person: Person) -> None:
    """A refused person may still have a token or a session, which must not keep the groups that they have left."""
    if identity := Identity.objects.filter(issuer=person.issuer, subject=person.subject).first():
        lock_user(identity.user)
        change_groups(identity.user, remove=identity.groups.exclude(name__in=person.groups))


@transaction.atomic
def save_account(person: Person) -> User:
    identity = Identity.objects.filter(issuer=person.issuer, subject=person.subject).first()
    if identity is None:
        user = User.objects.create_user(free_username(person))
        identity = Identity.objects.create(user=user, issuer=person.issuer, subject=person.subject)
    if not identity.user.is_active:
        raise Refused(_("This account has been deactivated or deleted."))
    details = {"first_name": person.first_name, "last_name": person.last_name, "email": person.email}
    User.objects.filter(pk=identity.user_id).update(**{name: value for name, value in details.items() if value})
    sync_groups(identity, person.groups)
    return identity.user


def free_username(person: Person) -> str:
    wishes = (person.username, person.email.partition("@")[0], f"{person.first_name} {person.last_name}", "user")
    cleaned = (re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wish)).strip(".-")[:140] for wish in wishes)
    wish = next(filter(None, cleaned))
    names = (f"{wish}-{number}" if number > 1 else wish for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def sync_groups(identity: Identity, names: frozenset[str]) -> None:
    by_hand = locked_groups(identity.user) - set(identity.groups.all())
    Group.objects.bulk_create([Group(name=name) for name in sorted(names)], ignore_conflicts=True)
    claimed = set(Group.objects.filter(name__in=names))
    set_groups(identity.user, by_hand | claimed)
    identity.groups.set(claimed - by_hand)
