"""What a person's claims do to their account."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command

from core.errors import Conflict
from deerflow_site.accounts.groups import change_groups
from deerflow_site.accounts.models import Identity, User
from deerflow_site.accounts.sso import identities
from deerflow_site.accounts.sso.claims import person_from
from deerflow_site.accounts.sso.errors import Refused
from deerflow_site.config import Oidc
from tests.trash.races import closing

pytestmark = pytest.mark.usefixtures("installation")

ISSUER = "https://id.example"
DEFAULTS = Oidc()


def person(oidc=DEFAULTS, **claims):
    return person_from({"iss": ISSUER, "sub": "1"} | claims, {}, oidc)


def admit(oidc=DEFAULTS, **claims):
    return identities.admit(person(oidc, **claims), oidc)


def groups_of(user):
    return set(user.groups.values_list("name", flat=True))


@pytest.mark.parametrize(
    ("claims", "username"),
    [
        ({"preferred_username": "OWNER"}, "OWNER-2"),
        ({"preferred_username": "ｏｗｎｅｒ"}, "owner-2"),
        ({"preferred_username": "ACME\\ada (deleted)"}, "ACME-ada-deleted"),
        ({"preferred_username": "..", "email": "ada@acme.example"}, "ada"),
        ({"given_name": "小明", "family_name": "王"}, "小明-王"),
        ({}, "user"),
    ],
)
def test_a_new_account_has_a_valid_free_name_and_no_password_or_rights(owner, claims, username):
    user = admit(**claims, groups=["admin", "staff", "superuser"])
    user.full_clean()
    assert (user.username, user.has_usable_password(), user.is_staff) == (username, False, False)


def test_names_and_addresses_follow_the_provider():
    admit(given_name="Ada", family_name="Byron", email="old@acme.example")
    admit(family_name="Lovelace", email="new@acme.example")
    assert User.objects.values_list("first_name", "last_name", "email").get() == ("Ada", "Lovelace", "new@acme.example")


def test_the_provider_takes_away_only_the_groups_that_it_gave():
    user = admit(groups=["Finance", "Legal", "Sales"])
    legal = Group.objects.get(name="Legal")
    change_groups(user, add=[Group.objects.create(name="Board")], remove=[legal])
    change_groups(user, add=[legal])

    admit(groups=["Board", "Legal", "Sales"])
    assert groups_of(user) == {"Board", "Legal", "Sales"}
    admit()
    assert groups_of(user) == {"Board", "Legal"}


@pytest.mark.parametrize(
    ("claim", "claims", "groups"),
    [
        ("groups", {"groups": "Finance"}, {"Finance"}),
        ("groups", {"groups": ["a", "", None, ["b"], "x" * 151, "\ud800"]}, {"a"}),
        ("https://acme.example/roles", {"https://acme.example/roles": {"a": {}}}, {"a"}),
        ("access.roles", {"access": ["roles"]}, set()),
        (None, {"groups": ["a"]}, set()),
    ],
)
def test_groups_come_from_the_configured_claim(claim, claims, groups):
    assert groups_of(admit(Oidc(groups_claim=claim), **claims)) == groups


@pytest.mark.parametrize(
    "claims",
    [
        {"email_verified": False},
        {"email_verified": "false"},
        {"email_verified": None},
        {"email": "ada@notacme.example"},
        {"email": "ada@sub.acme.example"},
        {"email": "ada@acme.example@other.example"},
        {"email": "acme.example"},
        {"groups": ["Staff"]},
    ],
)
def test_a_person_must_meet_every_limit(claims):
    limits = Oidc(allowed_domains=["Acme.example"], allowed_groups=["staff", "guests"])
    welcome = {"email": "ada@ACME.example", "email_verified": True, "groups": ["staff"]}
    with pytest.raises(Refused):
        admit(limits, **welcome | claims)
    assert not (User.objects.exists() or Group.objects.exists())
    admit(limits, **welcome)


def test_one_verified_address_does_not_vouch_for_another():
    id_token = {"iss": ISSUER, "sub": "1", "email": "ada@other.example", "email_verified": True}
    assert not person_from(id_token, {"sub": "1", "email": "ada@acme.example"}, DEFAULTS).email_is_verified


def test_a_refused_person_loses_the_groups_that_they_left_and_gains_none():
    limits = Oidc(allowed_groups=["staff"])
    user = admit(limits, groups=["staff", "Finance"])
    with pytest.raises(Refused):
        admit(limits, groups=["Finance", "Alumni"])
    assert groups_of(user) == {"Finance"}


def test_a_deactivated_user_stays_out():
    admit()
    User.objects.update(is_active=False)
    with pytest.raises(Refused):
        admit()
    assert not User.objects.get().is_active


@pytest.mark.parametrize(("subjects", "names"), [("11", {"ada"}), ("12", {"ada", "ada-2"})])
def test_racing_first_logins_make_one_account_for_each_subject(subjects, names):
    together = Barrier(2)

    def log_in(subject):
        together.wait()
        return closing(partial(admit, sub=subject, preferred_username="ada", groups=["Finance"])).username

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(log_in, subjects)) == names
    assert User.objects.filter(groups__name="Finance").count() == User.objects.count() == len(names)


def test_linking_obeys_the_limits_and_replaces_only_a_link_to_another_issuer(owner):
    with pytest.raises(Refused):
        identities.link(owner, person(), Oidc(allowed_groups=["staff"]))
    identities.link(owner, person(groups=["Old"]), DEFAULTS)
    with pytest.raises(Conflict):
        identities.link(owner, person(sub="2"), DEFAULTS)
    identities.link(owner, person(iss="https://new.example", groups=["New"]), DEFAULTS)
    assert (Identity.objects.get().issuer, groups_of(owner)) == ("https://new.example", {"New"})


def test_no_one_unlinks_their_only_way_in():
    with pytest.raises(Conflict):
        identities.unlink(admit())


def test_accounts_follow_a_provider_to_its_new_address():
    user = admit()
    call_command("rename_issuer", ISSUER, "https://new.example/")
    assert admit(iss="https://new.example/") == user
    with pytest.raises(CommandError, match="No account"):
        call_command("rename_issuer", ISSUER, "https://new.example")
    admit()
    with pytest.raises(CommandError, match="both issuers"):
        call_command("rename_issuer", ISSUER, "https://new.example")
