"""What the first release stored, queued and exported opens with today's code."""

import html
import io
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests import samples
from tests.client import Api, eventually, ok
from tests.operating.work import PATIENCE
from tests.scripted_model import calls, says
from tests.servers import MANAGE, Installation

FIRST_RELEASE = "78adb86"
LEASE = samples.pdf(["The tenant is Norvik.", "The rent is 4,350 euros."])
LIST_QUEUE = "from django_q.models import OrmQ; print('queued:', *(row.func() for row in OrmQ.objects.all()))"
LOG_IN = """
from django.test import Client
from deerflow_site.accounts.models import User
client = Client()
client.force_login(User.objects.get())
print(client.session.session_key)
"""


@pytest.fixture
def first_release(tmp_path):
    """The command of a checkout of that release."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {FIRST_RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "release", filter="data")
    return [sys.executable, str(tmp_path / "release" / "manage.py")]


def last_line(site, program):
    return site.manage("shell", "-c", program).stdout.splitlines()[-1]


def queued_functions(site):
    return {path.rpartition(".")[2] for path in last_line(site, LIST_QUEUE).split()[1:]}


def found_in(api, project, query):
    return [(hit["name"], hit["page"]) for hit in api.search(project, query)["results"]]


def import_archive(api, archive):
    return ok(api.post("/api/projects/import", files={"file": ("export.zip", archive)}), 201)["id"]


def leave_tasks_queued(api, project, thread):
    """One of each kind, while no task cluster runs."""
    api.upload(project, "minutes.docx", samples.docx(["The venue is booked."]))
    ok(api.text(project, api.upload(project, "wide.txt", "A barge is hired.".encode("utf-16"))))
    api.text(project, api.upload(project, "scan.pdf", samples.scanned_pdf([f"Invoice 4821{n}" for n in range(4)])))
    api.ask(thread, "The kiln arrives in June.")


def check_shelf(api, project):
    eventually(lambda: not api.search(project, "rent")["pending"], PATIENCE)
    assert found_in(api, project, "4350") == [("lease.pdf", 2)]
    assert found_in(api, project, "venue") == [("minutes.docx", None)]
    assert found_in(api, project, "barges") == [("wide.txt", None)]
    assert found_in(api, project, "48213")[0] == ("scan.pdf", 4)


def check_chat(api, browser, project, messages):
    [chat] = ok(api.get(f"/api/projects/{project}/threads"))
    thread = chat["thread_id"]
    said = [message["content"] for message in api.thread(thread)["values"]["messages"] if message["type"] != "tool"]
    assert said == [message["content"] for message in messages if message["type"] != "tool"]
    assert api.get(f"/api/threads/{thread}/artifacts/mnt/user-data/uploads/mail.txt").text == "We paid in May."
    [lease] = [document["id"] for document in api.shelf(project) if document["name"] == "lease.pdf"]
    page = browser.get(f"/workspace/chats/{thread}").text
    assert f"/documents/{lease}?offset=" in page
    assert "No longer available" not in page
    assert f"/workspace/chats/{thread}?at=" in browser.get("/workspace/chats", params={"q": "KILNS june"}).text
    return thread


def test_an_installation_and_an_export_of_the_first_release_open_whole(tmp_path, first_release, scripted_model):
    site = Installation(tmp_path / "data", model=scripted_model, command=first_release)
    scripted_model.otherwise_in_background = says("A summary.")
    with site:
        api = site.api()
        project = api.new_project("Harbour", instructions="Use metric units.")
        lease, trashed = api.upload(project, "lease.pdf", LEASE), api.upload(project, "old.txt", "A quokka.")
        api.trash(project, trashed)
        eventually(lambda: found_in(api, project, "rent"), PATIENCE)
        thread = api.new_thread(project)
        api.add_file(thread, "mail.txt", "We paid in May.")
        scripted_model.will(
            calls("search_project_documents", query="rent"),
            calls("read_project_document", document_id=lease),
            calls("read_conversation_file", name="mail.txt"),
        )
        api.ask(thread, "Is the rent paid?", "mail.txt")
    try:
        site.start("--only", "web")
        leave_tasks_queued(api, project, thread)
        archive = api.get(f"/api/projects/{project}/export").content
        imported_before = import_archive(api, archive)
        messages, session = api.thread(thread)["values"]["messages"], last_line(site, LOG_IN)
    finally:
        site.stop()
    every_kind = {"extract", "scan", "index_document", "summarize_next", "remember", "queue_reading"}
    assert queued_functions(site) == every_kind

    site.command = MANAGE
    try:
        site.start("--only", "web")
        assert api.search(project, "rent")["rebuilding"] == 1
    finally:
        site.stop()
    with site, Api(site.url) as browser:
        browser.cookies["sessionid"] = session
        for each in (project, imported_before, import_archive(api, archive)):
            check_shelf(api, each)
            assert ok(api.get(f"/api/projects/{each}"))["instructions"] == "Use metric units."
            chat = check_chat(api, browser, each, messages)
            scripted_model.will(calls("search_conversation_files", query="paid"))
            api.ask(chat)
            assert scripted_model.last_result["results"][0]["name"] == "mail.txt"
        ok(api.post(f"/api/trash/documents/{trashed}/restore"))
        eventually(lambda: found_in(api, project, "quokka"), PATIENCE)
        eventually(lambda: "kiln" in str(scripted_model.background_requests), PATIENCE)
        assert "damaged: 0" in site.manage("check_shelf", "--hash").stdout
    assert "A task failed" not in site.log.read_text()


def test_the_saved_connection_becomes_the_default_model_with_its_key(tmp_path, first_release, scripted_model):
    site = Installation(tmp_path / "data", command=first_release)
    site.manage("migrate")
    saved = {"base_url": scripted_model.url, "name": "saved", "api_key": "sk-kept", "context_tokens": 9000}
    site.manage("shell", "-c", f"ModelSettings.objects.create(**{saved!r})")
    site.command = MANAGE
    with site:
        api = site.api()
        api.ask(api.new_thread())
        [model] = ok(api.get("/api/models"))["models"]
    assert (model["name"], model["context_tokens"], model["is_default"]) == ("saved", 9000, True)
    assert scripted_model.headers[0]["Authorization"] == "Bearer sk-kept"


PRICES = "<p>Berths cost <span style='text-decoration:line-through'>80</span><span>65</span> crowns.</p>"
STORMS = "The harbour master may close the northern quay in a storm, and owes no refund for the days that it stays shut"
RULES = f"{PRICES}<p>{'Each berth has two fenders. ' * 9}</p><p>{STORMS}.</p>"


def marked_by_source(browser, thread):
    [link] = set(re.findall(r'href="([^"]*offset=[^"]*)"', browser.get(f"/workspace/chats/{thread}").text))
    return re.search(r"<mark>(.*?)</mark>", browser.get(html.unescape(link)).text, re.S)[1]


def test_what_the_first_release_misread_is_read_again_and_its_sources_still_open(
    tmp_path, first_release, scripted_model
):
    site = Installation(tmp_path / "data", model=scripted_model, command=first_release)
    scripted_model.otherwise_in_background = says("A summary.")
    with site:
        api = site.api()
        project = api.new_project()
        rules = api.upload(project, "rules.html", RULES)
        api.upload(project, "backup.log", "\x1b[31mERROR\x1b[0m quota\n")
        eventually(lambda: found_in(api, project, "storm") and not api.search(project, "storm")["pending"], PATIENCE)
        assert not found_in(api, project, "quota")
        api.upload(project, "fees.csv", "Berth;Fee\nA;1.000,10\nB;0,20\n")
        thread = api.new_thread(project)
        scripted_model.will(calls("search_project_documents", query="storm", limit=1))
        api.ask(thread)
        archive, session = api.get(f"/api/projects/{project}/export").content, last_line(site, LOG_IN)

    site.command = MANAGE
    try:
        site.start("--only", "web")
        assert "8065" in ok(api.text(project, rules))["content"]
    finally:
        site.stop()
    with site, Api(site.url) as browser:
        browser.cookies["sessionid"] = session
        for each in (project, import_archive(api, archive)):
            eventually(lambda each=each: found_in(api, each, "quota") and found_in(api, each, "65"), PATIENCE)
            [chat] = ok(api.get(f"/api/projects/{each}/threads"))
            assert marked_by_source(browser, chat["thread_id"]) == STORMS
        eventually(lambda: list(site.folder.rglob("*.parquet")) or "DEERFLOW_STORAGE_URL" in site.env, PATIENCE)
        assert ok(api.post(f"/api/projects/{project}/query", json={"sql": "SELECT sum(fee) FROM fees"}))["rows"] == [
            [1000.3]
        ]
        assert "~~80~~65" in ok(api.text(project, rules))["content"]
        assert "damaged: 0" in site.manage("check_shelf", "--hash").stdout
    assert "A task failed" not in site.log.read_text()
