from functools import partial
from urllib.parse import urlsplit

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth import get_user
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone

from deerflow_site.accounts import invitations
from deerflow_site.accounts.deleting import delete_user
from deerflow_site.accounts.models import Invitation, User
from tests.conftest import PASSWORD
from tests.trash.races import held, race

ADD = "/admin/accounts/invitation/add/"


def invite(operator, **fields):
    return operator.post(ADD, {"invitee": "Ada", "expires_in_days": 7} | fields).context["link"]


def accept(link, username="ada", password=PASSWORD):
    return Client().post(link, {"username": username, "password1": password, "password2": password})


def newcomers():
    return set(User.objects.exclude(username__startswith="operator").values_list("username", flat=True))


def test_the_invitee_chooses_a_password_and_is_logged_in_with_the_groups(operator):
    finance, _legal = (Group.objects.create(name=name) for name in ("Finance", "Legal"))
    link = invite(operator, groups=[finance.pk])
    assert [Client().get(link).status_code, Client().head(link).status_code] == [200, 200]

    user = get_user(accept(link).client)

    assert (user.username, user.check_password(PASSWORD), user.is_staff) == ("ada", True, False)
    assert (list(user.groups.all()), Invitation.objects.get().used_by) == ([finance], user)


def test_the_link_is_shown_once_under_the_public_address_and_stored_nowhere(operator, settings):
    settings.PUBLIC_URL = "http://projects.example"
    link = invite(operator)
    key = urlsplit(link).path.rpartition("/")[2]
    assert link == f"http://projects.example/invitation/{key}"
    later = operator.get(f"/admin/accounts/invitation/{Invitation.objects.get().pk}/change/").text
    assert key not in f"{later} {Invitation.objects.values().get()} {LogEntry.objects.values().get()}"


def test_adding_a_user_leads_to_an_invitation_which_only_superusers_make(operator, pages, staff):
    assert operator.get("/admin/accounts/user/add/").url == ADD
    assert pages.post(ADD, {"invitee": "Ada", "expires_in_days": 7}).status_code == 403
    assert operator.post(ADD, {"invitee": "Ada", "expires_in_days": 91}).status_code == 422
    assert not Invitation.objects.exists()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda operator: Invitation.objects.update(expires_at=timezone.now()), "has expired"),
        (lambda operator: operator.act("accounts/invitation", "revoke", Invitation.objects.get().pk), "withdrawn"),
        (lambda operator: User.objects.update(is_active=False), "withdrawn"),
        (lambda operator: User.objects.update(is_superuser=False), "withdrawn"),
        (lambda operator: delete_user(operator.user), "withdrawn"),
    ],
    ids=["expired", "revoked", "inviter deactivated", "inviter demoted", "inviter deleted"],
)
def test_a_link_that_no_longer_works_says_why(operator, spoil, said):
    link = invite(operator)
    spoil(operator)
    for page in (Client().get(link), accept(link)):
        assert (page.status_code, said in page.text) == (410, True)
    assert newcomers() == set()


def test_a_link_stays_used_even_when_its_account_is_deleted(operator):
    accept(link := invite(operator))
    assert "Deactivate its account" in operator.act("accounts/invitation", "revoke", Invitation.objects.get().pk)
    delete_user(User.objects.get(username="ada"))
    assert ("has been used" in accept(link, "eve").text, newcomers()) == (True, set())


def test_an_incomplete_link_is_not_found(operator):
    assert (accept(invite(operator)[:-1]).status_code, newcomers()) == (404, set())


def test_a_taken_name_or_a_weak_password_does_not_use_the_link_up(operator):
    link = invite(operator)
    assert "already exists" in accept(link, "OPERATOR").text
    assert "too common" in accept(link, password="password").text
    with held(partial(accept, link), (invitations, "accept_invitation")) as overtaken:
        User.objects.create_user("ada")
    assert "just taken" in overtaken.result().text
    assert accept(link, "lovelace").status_code == 302


def test_a_double_click_ends_logged_in_but_another_password_does_not(operator):
    accept(link := invite(operator))
    assert get_user(accept(link).client).username == "ada"
    assert accept(link, password="another long phrase").status_code == 410


def test_two_racing_uses_make_one_account(operator):
    link = invite(operator)
    first, second = race(partial(accept, link), partial(accept, link, "eve"), (invitations, "set_groups"))
    assert (first.status_code, second.status_code, newcomers()) == (302, 410, {"ada"})
