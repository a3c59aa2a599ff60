from functools import partial
from unittest import mock

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Group

from deerflow_site.accounts import groups
from deerflow_site.accounts.admin import groups as group_admin
from tests.forms import filled_in
from tests.trash.races import race


@pytest.fixture
def finance(installation):
    return Group.objects.create(name="Finance")


def form_of(operator, route, field):
    page = operator.get(route)
    shown = [hidden["value"] for hidden in BeautifulSoup(page.text, "lxml").select(f"[name=initial-{field}]")]
    return filled_in(page, "#content-main form") | {f"initial-{field}": shown}


def test_a_group_is_made_with_users_and_shows_no_permissions(operator, owner, outsider):
    assert "permissions" not in form_of(operator, "/admin/auth/group/add/", "users")
    operator.post("/admin/auth/group/add/", {"name": "Finance", "users": [owner.pk, outsider.pk]})
    assert set(Group.objects.get(name="Finance").user_set.all()) == {owner, outsider}


def test_a_groups_old_page_changes_only_what_its_operator_changed(operator, owner, outsider, finance):
    finance.user_set.set([owner, outsider])
    form = form_of(operator, route := f"/admin/auth/group/{finance.pk}/change/", "users")
    finance.user_set.set([owner, operator.user])

    assert operator.post(route, form | {"name": "Money", "users": [outsider.pk]}).status_code == 302
    assert list(Group.objects.get(name="Money").user_set.all()) == [operator.user]


def test_a_users_old_page_changes_only_what_its_operator_changed(operator, owner, finance):
    left, joined, chosen = (Group.objects.create(name=name) for name in ("Left", "Joined", "Chosen"))
    owner.groups.set([finance, left])
    form = form_of(operator, route := f"/admin/accounts/user/{owner.pk}/change/", "groups")
    owner.groups.set([finance, joined])

    assert operator.post(route, form | {"groups": [left.pk, chosen.pk]}).status_code == 302
    assert set(owner.groups.all()) == {joined, chosen}


def test_both_pages_leave_memberships_to_the_service(operator, owner, finance):
    with mock.patch.object(groups, "set_groups") as service:
        operator.post(f"/admin/auth/group/{finance.pk}/change/", {"name": "Finance", "users": [owner.pk]})
        operator.post(f"/admin/accounts/user/{owner.pk}/change/", {"username": "owner", "groups": [finance.pk]})
    assert (service.call_args_list, owner.groups.count()) == ([mock.call(owner, {finance})] * 2, 0)


@pytest.mark.parametrize("how", ["one", "bulk"])
def test_a_group_is_deleted_by_the_service(operator, owner, finance, how):
    owner.groups.add(finance)
    with mock.patch.object(group_admin, "delete_group", wraps=groups.delete_group) as service:
        operator.remove("auth/group", finance.pk, how)
    assert (service.call_count, Group.objects.count(), operator.log()) == (1, 0, [str(finance.pk)])


def test_two_changes_at_once_both_count(owner, finance):
    legal = Group.objects.create(name="Legal")
    race(*(partial(groups.change_groups, owner, add=[group]) for group in (finance, legal)), (groups, "set_groups"))
    assert set(owner.groups.all()) == {finance, legal}
