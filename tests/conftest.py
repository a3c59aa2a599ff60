import os
import socket
import threading
from types import SimpleNamespace

import pytest
import uvicorn
import yaml
from django.conf import settings
from django.contrib.auth import get_user_model
from django.test import Client
from django.utils import translation

from agent import endpoint
from agent.services import save_model
from conversations.runs import live
from core.ids import new_id
from deerflow_site.accounts.tokens import SCOPES, create_token
from documents.storage import store
from documents.storage.staging import staging_area
from tests.client import Api, eventually
from tests.scripted_model import ScriptedModel

PASSWORD = "correct horse battery"


@pytest.fixture(scope="session")
def site(django_db_setup):
    """The address of the real ASGI application under uvicorn, on the test database. No task cluster runs."""
    from deerflow_site.asgi import application

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(application, lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    eventually(lambda: server.started)
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = True
    thread.join(10)


@pytest.fixture(autouse=True)
def in_english():
    """Django's test client leaves the language of its last request active in this thread."""
    translation.deactivate()


@pytest.fixture
def configure():
    """Adds to config.yaml: configure(projects={"trash_retention_days": 1})."""
    document = {}

    def write(**sections):
        for name, values in sections.items():
            document[name] = document.get(name, {}) | values
        draft = settings.CONFIG.path.with_suffix(".draft")
        draft.write_text(yaml.safe_dump(document))
        draft.replace(settings.CONFIG.path)

    yield write
    settings.CONFIG.path.unlink(missing_ok=True)


@pytest.fixture
def installation(transactional_db, configure):
    """The database and storage, emptied after the test."""
    yield
    live.stop_all()
    for thread in threading.enumerate():
        if thread.name == "storage-scan":
            thread.join()
    for storage in {store(), staging_area()}:
        storage.delete_tree("users")
    store().delete_tree("set-aside")


@pytest.fixture
def owner(installation):
    return get_user_model().objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def outsider(installation):
    """Has an account, and must never see anything of the owner's."""
    return get_user_model().objects.create_user("outsider", password=PASSWORD)


@pytest.fixture
def api_for(site):
    clients = []

    def connect(user, scopes=SCOPES):
        clients.append(Api(site, create_token(user, name="tests", scopes=scopes)[1]))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def api(api_for, owner):
    return api_for(owner)


@pytest.fixture
def outsider_api(api_for, outsider):
    return api_for(outsider)


@pytest.fixture
def pages(owner):
    """Django's test client, logged in as the owner."""
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture
def project(api):
    return api.new_project()


@pytest.fixture
def join(api_for, api, project):
    """Makes an account, and gives it a role in the project: join("erin", "editor")."""

    def add(username, role=None):
        user = get_user_model().objects.create_user(username)
        if role:
            api.set_role(project, username, role)
        pages = Client()
        pages.force_login(user)
        return SimpleNamespace(user=user, api=api_for(user), pages=pages)

    return add


@pytest.fixture
def editor(join):
    return join("erin", "editor")


@pytest.fixture
def viewer(join):
    return join("vera", "viewer")


@pytest.fixture
def thread(api):
    return api.new_thread()


@pytest.fixture
def scripted_model():
    """A running model server that the site has not been told about."""
    server = ScriptedModel()
    yield server
    server.close()
    endpoint.dialects.clear()


@pytest.fixture
def staff(owner):
    owner.is_staff = True
    owner.save()
    return owner


@pytest.fixture
def second_model(staff):
    """Another server, whose model is saved as "Other"."""
    server = ScriptedModel()
    server.id = new_id()
    save_model(staff, server.id, new_id(), base_url=server.url, api_key="sk-other", name="other", label="Other")
    yield server
    server.close()


@pytest.fixture
def model(scripted_model, configure):
    configure(model={"base_url": scripted_model.url, "name": "scripted"}, memory={"quiet_seconds": 0})
    return scripted_model


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI has every browser and server, so a skip there hides a test."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


def pytest_collection_modifyitems(config, items):
    """Tests marked for the other database or storage are left out: the suite's other run covers them."""
    here = {
        "postgres" if os.environ.get("DEERFLOW_TEST_DATABASE_URL") else "sqlite",
        "s3" if os.environ.get("DEERFLOW_TEST_STORAGE_URL") else "disk",
    }
    elsewhere = {"postgres", "sqlite", "s3", "disk"} - here
    left_out = [item for item in items if elsewhere & {marker.name for marker in item.iter_markers()}]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]
