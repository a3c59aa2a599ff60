"""Groups give access to projects, so every change of membership ends in `set_groups` or `delete_group`."""

from collections.abc import Iterable

from django.contrib.auth.models import Group
from django.db import transaction

from deerflow_site.accounts.models import Identity, User
from projects.members import changing_access


def lock_user(user: User) -> None:
    """Keep everyone else from changing the user's groups until the transaction ends."""
    User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()


def locked_groups(user: User) -> set[Group]:
    lock_user(user)
    return set(Group.objects.filter(user=user))


@transaction.atomic
def set_groups(user: User, groups: Iterable[Group]) -> None:
    wanted = set(groups)
    lost = locked_groups(user) - wanted
    with changing_access(groups=lost):
        user.groups.set(wanted)
    # If an administrator gives a lost group back, it must count as theirs and not as the provider's.
    Identity.groups.through.objects.filter(identity__user=user, group__in=lost).delete()


@transaction.atomic
def change_groups(user: User, *, add: Iterable[Group] = (), remove: Iterable[Group] = ()) -> None:
    set_groups(user, (locked_groups(user) - set(remove)) | set(add))


def delete_group(group: Group) -> None:
    with changing_access(groups=[group]):
        group.delete()
