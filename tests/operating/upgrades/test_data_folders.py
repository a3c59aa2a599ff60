"""What earlier releases stored and queued opens with today's code."""

import json
import time
from functools import partial
from importlib import import_module

import pytest

from tests.client import Api, eventually, ok
from tests.operating.upgrades import harbour
from tests.operating.upgrades.loading import FORMATS, load
from tests.operating.work import PATIENCE

# The wording of a message may change, and `load` moves only the record's dates, not its times in seconds.
NOT_COMPARED = {"text_error", "modified"}
# These are queued in case something goes wrong, so they need not find any work.
PRECAUTIONS = {"recover_memory", "retry_memory"}
every_format = pytest.mark.parametrize("format_version", FORMATS)


@pytest.fixture
def stored(format_version, tmp_path, scripted_model):
    scripted_model.otherwise_in_background = harbour.background_reply
    site, record = load(format_version, tmp_path, scripted_model)
    yield site, record
    site.stop()


def differences(then, today, path=""):
    """Where today's answer departs from the release's. It may have further fields."""
    if isinstance(then, dict) and isinstance(today, dict):
        for key in then.keys() - NOT_COMPARED:
            yield from differences(then[key], today.get(key, "absent"), f"{path} {key}")
    elif isinstance(then, list) and isinstance(today, list) and len(then) == len(today):
        for number, pair in enumerate(zip(then, today, strict=True)):
            yield from differences(*pair, f"{path} {number}")
    elif then != today:
        yield f"{path}: {then!r} became {today!r}"


def wait_until_found(api, project, word):
    """It asks seldom, because searches would take the processor from the tasks, which run at a lower priority."""

    def is_found():
        return harbour.found_in(api, project, word) or time.sleep(0.5)

    eventually(is_found, 4 * PATIENCE)


def has_running_review(api, project):
    time.sleep(0.1)
    return any(each["status"] == "running" for each in ok(api.get(f"/api/projects/{project}/reviews"))["reviews"])


def check_accounts(site, record):
    reader, revoked, neighbour = (Api(site.url, record["tokens"][name]) for name in ("reader", "revoked", "neighbour"))
    with reader, revoked, neighbour, Api(site.url) as browser:
        route = f"/api/projects/{record['harbour']}"
        assert [each.get(route).status_code for each in (reader, revoked, neighbour)] == [200, 401, 404]
        assert reader.delete(route).status_code == 403
        [private] = ok(neighbour.get("/api/projects"))["projects"]
        assert neighbour.paths(private["id"]) == ["diary.txt"]
        token = browser.get("/login").cookies["csrftoken"]
        form = {"username": "owner", "password": harbour.PASSWORD, "csrfmiddlewaretoken": token}
        assert browser.post("/login", data=form).status_code == 302


@every_format
def test_a_data_folder_opens_whole(stored, format_version, scripted_model):
    site, record = stored
    project = record["harbour"]
    with Api(site.url, record["tokens"]["owner"]) as api, Api(site.url) as browser:
        site.start("--only", "web")
        today = {route: ok(api.get(route)) for route in record["answers"]}
        assert "\n".join(differences(record["answers"], today)) == ""
        if format_version == 1:
            # Until the tasks have run, its index is being rebuilt and its files keep the text that they had.
            assert api.search(project, "rent")["rebuilding"]
            [rules] = api.shelf(project, name="rules.html")
            assert "8065" in ok(api.text(project, rules["id"]))["content"]
        check_accounts(site, record)
        default = ok(api.get("/api/models"))["models"][0]
        assert (default["name"], default["context_tokens"], default["is_default"]) == ("saved", 20_000, True)
        # Files are read again only after the waiting scan, which is slow. The test of the tasks covers it.
        api.trash(record["office"], *[row["id"] for row in api.shelf(record["office"], name="scan.pdf")])
        site.stop()

        site.start()
        browser.cookies["sessionid"] = record["session"]
        # A review that was left running would take the replies that are scripted for the chats.
        homes = [each["id"] for each in ok(api.get("/api/projects"))["projects"]]
        eventually(lambda: not any(map(partial(has_running_review, api), homes)), 4 * PATIENCE)
        for each in (project, record["imported"]):
            for word in harbour.WORDS:
                wait_until_found(api, each, word)
            eventually(lambda each=each: not ok(api.get(f"/api/projects/{each}/tables"))["pending"], PATIENCE)
            harbour.check_shelf(api, each)
            harbour.check_chats(api, browser, each, scripted_model)
        assert {headers["Authorization"] for headers in scripted_model.headers} == {"Bearer sk-kept"}
        if format_version > 1:
            harbour.check_folders_and_versions(api, project)
            api.ask(harbour.chat_titled(api, project, "Dredging"))
            assert "Bearer sk-second" in [headers["Authorization"] for headers in scripted_model.headers]
        if format_version > 2:
            harbour.check_corrections(api, project)
            ok(api.post("/api/trash/threads/trashed/restore"))
            assert len(api.thread("trashed")["values"]["messages"]) == 2
        if format_version > 3:
            harbour.check_review(api, project)

        trashed = {document["name"]: document["id"] for document in api.trashed()}
        for name, word in {"old.txt": "quokka", "orphan.txt": "wombat"}.items():
            ok(api.post(f"/api/trash/documents/{trashed[name]}/restore", json={"project_id": project}))
            wait_until_found(api, project, word)
    assert "damaged: 0" in site.manage("check_shelf", "--hash").stdout
    assert "Traceback" not in site.log.read_text()


def state_after(site, call):
    program = f"from tests.operating.upgrades import unfinished_work; unfinished_work.{call}"
    done = site.manage("shell", "--verbosity=0", "-c", program, check=False)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@every_format
def test_each_queued_task_runs_and_does_its_work(stored, format_version):
    """No web process starts, because it would queue the unfinished work anew."""
    site, record = stored
    moved = import_module("deerflow_site.migrations.0002_move_queued_tasks").MOVED
    if format_version <= 2:
        assert len(set(record["queue"])) == {1: 6, 2: len(moved)}[format_version]

    site.manage("migrate")
    before = state_after(site, "print_state()")
    assert len(before["queue"]) == len(record["queue"])
    tasks = {path.rpartition(".tasks.")[2] for path in before["queue"].values()}
    assert tasks - PRECAUTIONS <= set(before["undone"])

    site.start("--only", "tasks")
    after = state_after(site, f"wait_for({list(before['queue'])}, {tasks})")
    assert "Traceback" not in site.log.read_text()
    assert not before["queue"].keys() & after["queue"].keys()
    assert not tasks & set(after["undone"])
