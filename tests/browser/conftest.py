"""Chromium against a real installation. Any console error that a test has not expected fails it."""

import json
import shutil

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.client import Api
from tests.conftest import PASSWORD
from tests.servers import Installation

PATIENCE_MS = 40_000
# All at once, because starting a command for each test would take longer than the tests.
MAKE_ACCOUNTS = f"""
import json
from django.contrib.auth.hashers import make_password
from django.test import Client
from deerflow_site.accounts.models import User
from deerflow_site.accounts.tokens import SCOPES, create_token
password, accounts = make_password({PASSWORD!r}), []
for number in range(120):
    user, client = User.objects.create(username=f"user{{number}}", password=password), Client()
    client.force_login(user)
    accounts.append([user.username, create_token(user, name="tests", scopes=SCOPES)[1], client.session.session_key])
print(json.dumps(accounts))
"""


# Not for the whole session: Django refuses to query while Playwright's event loop is running.
@pytest.fixture(scope="package")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="package")
def server(chromium, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("installation")) as installation:
        yield installation


@pytest.fixture(scope="package")
def accounts(server):
    return json.loads(server.manage("shell", "-c", MAKE_ACCOUNTS).stdout.splitlines()[-1])


@pytest.fixture
def account(accounts):
    return dict(zip(("username", "token", "session"), accounts.pop(), strict=True))


@pytest.fixture
def api(server, account):
    with Api(server.url, account["token"]) as client:
        yield client


@pytest.fixture
def configure(server):
    path, document = server.folder / "config.yaml", {}

    def write(**sections):
        for name, values in sections.items():
            document[name] = document.get(name, {}) | values
        path.with_suffix(".draft").write_text(yaml.safe_dump(document))
        path.with_suffix(".draft").replace(path)

    yield write
    path.unlink(missing_ok=True)


@pytest.fixture
def console_errors():
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def new_browser(chromium, console_errors):
    contexts = []

    def open_context(url, **options):
        context = chromium.new_context(base_url=url, reduced_motion="reduce", **{"locale": "en-US"} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
        context.on(
            "request",
            lambda sent: (
                sent.url.startswith("http") and not sent.url.startswith(url) and console_errors.append(sent.url)
            ),
        )
        contexts.append(context)
        return context

    yield open_context
    for context in contexts:
        context.close()


@pytest.fixture
def new_page(new_browser, server, account):
    def open_page(**options):
        context = new_browser(server.url, **options)
        context.add_cookies([{"name": "sessionid", "value": account["session"], "url": server.url}])
        return context.new_page()

    return open_page


@pytest.fixture
def page(new_page):
    return new_page()
