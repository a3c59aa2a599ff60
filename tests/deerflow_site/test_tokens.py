import hashlib
import io
import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from deerflow_site.accounts.models import Token
from deerflow_site.accounts.tokens import SCOPES
from tests.client import Api, ok

PATS = "/api/v1/auth/pats"


def create(pages, **fields):
    return pages.post(PATS, {"name": "laptop", "scopes": ["projects:read"]} | fields, "application/json")


def test_a_new_token_is_shown_once_and_stored_as_a_digest(pages, site):
    created = ok(create(pages, expires_in_days=1), 201)
    assert re.fullmatch(r"dfp_[A-Za-z0-9]{43}", created["token"])
    assert Token.objects.get().digest == hashlib.sha256(created["token"].encode()).hexdigest()
    [listed] = ok(pages.get(PATS))
    assert listed.keys() == {"id", "name", "scopes", "expires_at", "last_used_at", "created_at", "revoked_at"}
    assert ok(Api(site, created["token"]).get("/api/projects")) == {"projects": []}


@pytest.mark.parametrize(
    ("fields", "status"),
    [({"scopes": ["all"]}, 400), ({"scopes": []}, 422), ({"name": ""}, 422), ({"expires_in_days": 366}, 422)],
)
def test_a_bad_request_makes_no_token(pages, fields, status):
    assert create(pages, **fields).status_code == status
    assert not Token.objects.exists()


def test_only_its_owner_revokes_a_token(api, pages, outsider):
    path, stranger = f"{PATS}/{Token.objects.get().pk}", Client()
    stranger.force_login(outsider)
    assert stranger.delete(path).status_code == 404
    ok(api.get("/api/projects"))
    ok(pages.delete(path))
    assert ok(api.get("/api/projects"), 401) == {"detail": "Invalid token"}


def test_an_expired_token_is_refused(api):
    Token.objects.update(expires_at=timezone.now())
    assert api.get("/api/projects").status_code == 401


def test_a_deactivated_users_token_is_refused(api, owner):
    owner.is_active = False
    owner.save()
    assert api.get("/api/projects").status_code == 401


@pytest.mark.parametrize("header", ["Bearer dfp_wrong", "Basic b3duZXI6eA==", "Bearer", ""])
def test_a_bad_header_never_falls_back_to_the_cookie(pages, header):
    assert ok(pages.get("/api/projects", headers={"Authorization": header}), 401) == {"detail": "Invalid token"}


def test_without_credentials_the_answer_says_so(site, installation):
    assert ok(Api(site).get("/api/projects"), 401)["detail"]["code"] == "not_authenticated"


def test_a_token_also_works_as_an_api_key(api, site):
    ok(Api(site).get("/api/projects", headers={"x-api-key": api.token}))


def test_a_cookie_login_needs_the_csrf_token(owner):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner)
    assert browser.post("/api/projects", {"name": "x"}, "application/json").status_code == 403


def test_last_use_is_written_at_most_every_five_minutes(api):
    for age, rewritten in ((290, False), (310, True)):
        before = timezone.now() - timedelta(seconds=age)
        Token.objects.update(last_used_at=before)
        ok(api.get("/api/projects"))
        assert (Token.objects.get().last_used_at > before) == rewritten


def test_the_command_prints_a_token_with_all_scopes(site, installation):
    with pytest.raises(CommandError, match="--create-user"):
        call_command("create_token", "robot")
    call_command("create_token", "robot", "--create-user", stdout=(out := io.StringIO()))
    ok(Api(site, out.getvalue().splitlines()[-1]).get("/api/projects"))
    token = Token.objects.get()
    assert set(token.scopes) == set(SCOPES)
    assert not token.owner.is_staff
    assert not token.owner.has_usable_password()
