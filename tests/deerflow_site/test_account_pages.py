import re
from datetime import timedelta

from django.test import Client

from deerflow_site.accounts import first_account, throttle
from deerflow_site.accounts.models import User
from tests.client import Api
from tests.conftest import PASSWORD


def log_in(password, client=None, path="/login"):
    return (client or Client()).post(path, {"username": "owner", "password": password})


def test_the_link_makes_one_administrator_and_then_stops_working(installation):
    client, link = Client(), first_account.link_path()
    form = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(link + "x", form).status_code == 404
    assert "too common" in client.post(link, form | {"password1": "password", "password2": "password"}).text
    assert client.post(link, form).url == "/"
    assert client.get("/workspace/settings/model").status_code == 200
    assert Client().post(link, form | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("admin", True)]


def test_a_link_that_no_longer_works_says_why(installation, monkeypatch):
    link = first_account.link_path()
    assert "expired or is incomplete" in Client().get(link[:-1]).text
    with monkeypatch.context() as a_day_later:
        a_day_later.setattr(first_account, "LINK_LIFETIME", timedelta(seconds=-1))
        assert "restart the server" in Client().get(link).text
    User.objects.create_superuser("admin")
    used = Client().get(link).text
    assert ("already exists" in used, 'href="/login"' in used) == (True, True)


def test_repeated_failures_lock_out_even_the_right_password(owner):
    for _ in range(throttle.PER_USERNAME_AND_ADDRESS):
        assert log_in("wrong").status_code == 200
    refused = log_in(PASSWORD)
    assert refused.status_code == 429
    assert "Too many failed logins" in refused.text


def test_a_login_clears_its_failures(owner):
    for _ in range(2):
        for _ in range(throttle.PER_USERNAME_AND_ADDRESS - 1):
            log_in("wrong")
        assert log_in(PASSWORD).url == "/"


def test_the_admin_has_no_login_of_its_own(owner):
    User.objects.update(is_staff=True)
    client = Client()
    assert log_in(PASSWORD, client, "/admin/login/?next=/admin/").url == "/login?next=/admin/"
    assert client.get("/").status_code == 302


def test_a_new_password_keeps_this_login_and_ends_the_others(pages):
    elsewhere = Client()
    log_in(PASSWORD, elsewhere)
    new = "another fine phrase"
    pages.post("/workspace/settings", {"old_password": PASSWORD, "new_password1": new, "new_password2": new})
    assert (pages.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)
    assert log_in(new).url == "/"
    pages.post("/logout")
    assert pages.get("/").status_code == 302


def test_a_token_is_shown_once_and_works_until_revoked(pages, owner, site):
    created = pages.post("/workspace/settings/tokens", {"name": "Script", "scopes": ["projects:read"]})
    secret = re.search(r"dfp_\w+", created.text)[0]
    assert secret not in pages.get("/workspace/settings/tokens").text
    with Api(site, secret) as api:
        assert api.get("/api/projects").status_code == 200
        pages.post(f"/workspace/settings/tokens/{owner.tokens.get().pk}/revoke")
        assert api.get("/api/projects").status_code == 401


def test_a_token_form_sent_again_makes_no_second_token_and_spares_one_in_use(pages, owner, site):
    def send():
        return pages.post("/workspace/settings/tokens", {"name": "S", "scopes": ["projects:read"], "request_key": "k"})

    lost, seen = (re.search(r"dfp_\w+", send().text)[0] for _ in range(2))
    with Api(site, lost) as with_lost, Api(site, seen) as with_seen:
        assert [api.get("/api/projects").status_code for api in (with_lost, with_seen)] == [401, 200]
        assert send().status_code == 409
        assert with_seen.get("/api/projects").status_code == 200
    assert owner.tokens.count() == 1


def test_a_double_click_on_the_first_account_logs_in_but_the_link_makes_no_second(installation):
    link, form = first_account.link_path(), {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    for browser in (Client(), Client()):
        assert browser.post(link, form).url == "/"
        assert browser.get("/").status_code == 200
    for other in ({"username": "eve"}, {"password1": "a guess at it", "password2": "a guess at it"}):
        assert Client().post(link, form | other).status_code == 404
    assert User.objects.count() == 1
