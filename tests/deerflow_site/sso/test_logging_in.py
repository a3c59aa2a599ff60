"""A real installation and a real provider. The tests share both, so each uses subjects of its own."""

import time

import httpx
import pytest

from tests.conftest import PASSWORD
from tests.deerflow_site.sso.visitors import Visitor, write_settings
from tests.oidc_provider import CLIENT_SECRET, Provider
from tests.servers import Installation

MAKE_ACCOUNTS = f"""
from deerflow_site.accounts.models import User
User.objects.create_superuser("root", "root@acme.example", {PASSWORD!r})
User.objects.create_user("local", password={PASSWORD!r})
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("sso"))
    with Provider(site.folder, site.url) as provider:
        write_settings(site, **provider.settings)
        with site:
            site.manage("shell", "-c", MAKE_ACCOUNTS)
            yield site, provider


@pytest.fixture
def provider(running):
    site, provider = running
    provider.reset()
    write_settings(site, **provider.settings)
    return provider


@pytest.fixture
def site(running, provider):
    yield running[0]
    log = running[0].log.read_text()
    assert CLIENT_SECRET not in log
    assert "Traceback" not in log


@pytest.fixture
def visitor(site):
    return Visitor(site)


def logged_in(site, subject):
    visitor = Visitor(site)
    visitor.log_in(subject)
    return visitor


def with_password(site, username):
    visitor = Visitor(site)
    visitor.submit("/login", username=username, password=PASSWORD)
    return visitor


def test_the_first_login_makes_an_account_and_later_ones_find_it_under_any_name(site, provider, visitor):
    provider.knows("1", preferred_username="ada", groups=["Finance", "Legal"])
    assert "Log in with Acme ID" in visitor.get("/login").text
    assert visitor.log_in("1", next="/workspace/settings/tokens").url.path == "/workspace/settings/tokens"
    assert (visitor.username, visitor.groups) == ("ada", ["Finance", "Legal"])
    assert "have no password here" in visitor.account_page()
    assert "Change password" not in visitor.account_page()

    provider.knows("1", preferred_username="lovelace", groups=["Legal"])
    assert logged_in(site, "1").username == "ada"
    assert visitor.groups == ["Legal"]


def test_the_name_and_address_of_a_local_account_do_not_open_it(provider, visitor):
    provider.knows("2", preferred_username="root", email="root@acme.example", email_verified=True)
    visitor.log_in("2")
    assert (visitor.username, visitor.get("/admin/").status_code) == ("root-2", 403)


def test_the_same_subject_at_another_issuer_is_another_person(site, provider):
    provider.knows("3", preferred_username="grace")
    assert logged_in(site, "3").username == "grace"
    with Provider(site.folder, site.url) as other:
        other.knows("3", preferred_username="grace")
        write_settings(site, **other.settings)
        assert logged_in(site, "3").username == "grace-2"


def test_limits_are_checked_at_every_login(site, provider, visitor):
    write_settings(site, **provider.settings, allowed_groups=["staff"], groups_claim="realm_access.roles")
    provider.knows("4", preferred_username="alan", realm_access={"roles": ["staff"]})
    assert logged_in(site, "4").username == "alan"

    provider.knows("4", preferred_username="alan", groups=["staff"])
    refused = visitor.log_in("4")
    assert (refused.status_code, "gives no access" in refused.text, visitor.username) == (403, True, None)


def test_a_login_lasts_as_long_as_the_setting_says(site, provider):
    write_settings(site, **provider.settings, session_hours=2)
    [cookie] = [cookie for cookie in logged_in(site, "5").cookies.jar if cookie.name == "sessionid"]
    assert round((cookie.expires - time.time()) / 3600) == 2


def test_a_local_user_links_their_account_and_unlinks_it(site, provider):
    provider.knows("6", preferred_username="someone", groups=["Linked"])
    local = with_password(site, "local")
    assert "Your account is linked" in local.link("6").text
    assert (logged_in(site, "6").username, local.groups) == ("local", ["Linked"])
    assert "belongs to another account" in with_password(site, "root").link("6").text

    local.submit("/workspace/settings/sso/unlink")
    assert (logged_in(site, "6").username, local.groups) == ("someone", [])


def test_linking_asks_again_who_is_at_the_browser(site):
    shared = logged_in(site, "7")
    shared.submit("/login", username="root", password=PASSWORD)
    address = shared.submit("/workspace/settings/sso/link").headers["HX-Redirect"]
    assert "/interaction/" in shared.get(address).url.path


def test_a_login_never_leads_to_another_site(site, provider, visitor):
    assert visitor.log_in("8", next=f"{provider.url}/jwks").url == f"{site.url}/"


def test_the_way_back_works_once_and_only_in_the_browser_that_set_out(site, visitor):
    address, other = visitor.way_back("9"), Visitor(site)
    assert (other.get(address).status_code, other.username) == (400, None)
    assert [visitor.get(address).status_code for _each in range(2)] == [200, 400]


@pytest.mark.parametrize("parameter", ["code_challenge", "nonce"])
def test_a_code_from_another_login_is_refused(visitor, parameter):
    address = httpx.URL(visitor.get("/login/sso", follow_redirects=False).headers["Location"])
    assert address.params["code_challenge_method"] == "S256"
    refused = visitor.as_subject(visitor.get(address.copy_set_param(parameter, "x" * 43)), "10")
    assert (refused.status_code, visitor.username) == (503, None)


def test_cancelling_at_the_provider_says_so(visitor):
    cancelled = visitor.log_in("")
    assert (cancelled.status_code, "was cancelled" in cancelled.text) == (403, True)


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/me", {"sub": "someone else"}),
        ("/me", "<html>Maintenance</html>"),
        ("/me", "[1]"),
        ("/token", {"id_token": None}),
        ("/token", {"id_token": "not a token"}),
        ("/token", f"No client has the secret {CLIENT_SECRET}"),
    ],
)
def test_an_unusable_answer_logs_no_one_in(provider, visitor, path, answer):
    provider.overrule(path, answer)
    failed = visitor.log_in("11")
    assert (failed.status_code, "login provider" in failed.text, visitor.username) == (503, True, None)
    assert CLIENT_SECRET not in failed.text


def test_claims_of_unusual_types_are_left_out(provider, visitor):
    provider.knows(
        "12", preferred_username=7, email=["a@acme.example"], given_name="N\0", family_name="Curie", groups=3
    )
    visitor.log_in("12")
    assert (visitor.username, visitor.groups) == ("Curie", [])


def test_a_provider_without_user_info_is_enough(provider, visitor):
    provider.overrule("/.well-known/openid-configuration", {"userinfo_endpoint": None})
    visitor.log_in("13")
    assert visitor.username.startswith("user")


def test_a_wrong_client_secret_is_explained_in_the_log(site, provider, visitor):
    write_settings(site, **provider.settings | {"client_secret": "wrong"})
    assert visitor.log_in("14").status_code == 503
    assert "invalid_client" in site.log.read_text()


def test_a_provider_that_goes_down_gives_a_clear_page_and_passwords_still_work(site, visitor):
    with Provider(site.folder, site.url) as failing:
        write_settings(site, **failing.settings)
        address = visitor.way_back("15")
    for page in (visitor.get(address), visitor.get("/login/sso")):
        assert (page.status_code, "not answering" in page.text) == (503, True)
    assert with_password(site, "root").username == "root"


@pytest.mark.parametrize(
    ("settings", "announced", "logged"),
    [
        ({"client_id": None}, {}, "client_id is missing"),
        ({"issuer": "127.0.0.1"}, {}, "must begin with https"),
        ({"alowed_groups": ["staff"]}, {}, "auth.oidc.alowed_groups"),
        ({}, {"issuer": "http://127.0.0.1/other"}, "calls itself"),
        ({}, {"token_endpoint": "ftp://127.0.0.1/token"}, "must use https"),
    ],
)
def test_a_wrong_set_up_gives_a_clear_page(site, provider, visitor, settings, announced, logged):
    write_settings(site, **provider.settings | settings)
    provider.overrule("/.well-known/openid-configuration", announced)
    page = visitor.get("/login/sso")
    assert (page.status_code, "not set up correctly" in page.text) == (503, True)
    assert logged in site.log.read_text()


def test_allauth_adds_no_page_of_its_own(site):
    root = with_password(site, "root")
    for path in ("/accounts/signup/", "/accounts/login/", "/admin/socialaccount/socialapp/", "/admin/account/"):
        assert root.get(path).status_code == 404, path
    assert root.get("/admin/auth/group/").status_code == 200
