"""Has this checkout write the fixture of its format: python -m tests.operating.upgrades.make_fixture

It writes sqlite.zip and export.zip or, with DEERFLOW_TEST_DATABASE_URL and pg_dump, postgresql.zip.
"""

import json
import os
import sqlite3
import subprocess
import tempfile
import zipfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from tests import samples
from tests.client import Api, eventually, ok
from tests.operating.upgrades import harbour
from tests.operating.upgrades.loading import FIXTURES
from tests.operating.work import PATIENCE
from tests.reviews.reviewing import knowing, started
from tests.scripted_model import ScriptedModel, calls, says
from tests.servers import Installation
from tests.transfer.archives import manifest_of, unzipped

CONFIG = "memory:\n  quiet_seconds: 0\nprojects:\n  trash_retention_days: 20\n"
PRICES = "<p>Berths cost <span style='text-decoration:line-through'>80</span><span>65</span> crowns.</p>"
RULES = f"{PRICES}<p>{'Each berth has two fenders. ' * 9}</p><p>{harbour.STORMS}.</p>"

ACCOUNTS = """
import json
from django.test import Client
from deerflow_site.accounts.tokens import SCOPES, create_token, revoke_token
owner = User.objects.create_superuser("owner", password={password!r})
tokens = dict(
    owner=create_token(owner, name="All", scopes=SCOPES),
    reader=create_token(owner, name="Reader", scopes=["projects:read"], expires_in_days=30),
    revoked=create_token(owner, name="Revoked", scopes=SCOPES),
    neighbour=create_token(User.objects.create_user("neighbour"), name="All", scopes=SCOPES),
)
revoke_token(owner, tokens["revoked"][0].pk)
client = Client()
client.force_login(owner)
print(json.dumps(dict(session=client.session.session_key, tokens={{name: t[1] for name, t in tokens.items()}})))
"""
MODELS = """
from agent.services import save_model
owner = User.objects.get(username="owner")
save_model(owner, base_url={url!r}, api_key="sk-kept", name="saved", context_tokens=20000)
save_model(owner, "second", "second", base_url={url!r}, api_key="sk-second", name="large", label="Large")
"""
# Each of these stops where a killed server could have, which leaves its work to a task.
INTERRUPTIONS = """
from unittest.mock import patch
from conversations import branching, deleting
from django.utils import timezone
from documents.search import index
from reviews.erasing import mark_erased
from transfer import unfinished
owner, chat = User.objects.get(username="owner"), Thread.objects.get(title="Loose")
with patch.object(branching, "MESSAGES_AT_ONCE", 1):
    branching.copy_ahead(chat, list(chat.messages().values_list("pk", flat=True)), Thread(id="never", owner=owner))
with patch.object(deleting, "ROWS_AT_ONCE", 1), patch.object(deleting, "finish_deleting"):
    deleting.trash_thread(owner, "unwanted")
    deleting.erase_thread(Thread.trashed.filter(pk="unwanted"))
unwanted = Review.objects.filter(name="Unwanted")
unwanted.update(trashed_at=timezone.now())
mark_erased(unwanted)
unfinished.begin(UnfinishedImport(project_id="0" * 32, owner=owner, thread_ids=[], namespaces=[]))
Document.objects.filter(name="tides.html").update(text_version=0, label_due=True)
index.forget(Document.objects.get(name="buoys.txt"))
Document.objects.filter(name="cargo.csv").update(table_state="due")
"""
QUEUE = "import json; print(json.dumps(sorted(row.func() for row in OrmQ.objects.all())))"


def shell(site, program):
    return site.manage("shell", "--verbosity=0", "-c", program).stdout


@contextmanager
def without_tasks(site):
    try:
        yield site.start("--only", "web")
    finally:
        site.stop()


def new_chat(api, project, title, **fields):
    thread = api.new_thread(project, **fields)
    ok(api.post(f"/api/threads/{thread}/state", json={"values": {"title": title}}))
    return thread


def wait_until_read(api, project):
    def is_done():
        return all(row["summary"] for row in api.shelf(project) if row["text_status"] in {"pending", "ready"})

    eventually(lambda: is_done() and not api.search(project, "rent")["pending"], PATIENCE)


def fill_harbour(api, model):
    project = api.new_project("Harbour", instructions=harbour.INSTRUCTIONS)
    lease = api.upload(project, "lease.pdf", samples.pdf(["The tenant is Norvik.", harbour.RENT_CLAUSE]))
    api.upload(project, "minutes.docx", samples.docx(["The venue is booked."]))
    api.upload(project, "ships.xlsx", samples.xlsx([["Ship", "Tons"], ["Skagen", 900], ["Alma", 450]]))
    api.upload(project, "fees.csv", "Berth;Fee\nA;1.000,10\nB;0,20\n")
    api.upload(project, "wide.txt", "A barge is hired.".encode("utf-16"))
    api.upload(project, "résumé 预算.bin", bytes(range(256)))
    # The reader of format 1 ran the two prices together, and took the coloured log for a binary file.
    api.upload(project, "rules.html", RULES)
    api.upload(project, "backup.log", "\x1b[31mERROR\x1b[0m quota\n")
    api.trash(project, api.upload(project, "old.txt", "A quokka."))
    wait_until_read(api, project)

    chat = new_chat(api, project, "Rent")
    api.add_file(chat, "mail.txt", "We paid in May.")
    model.will(
        calls("search_project_documents", query="rent"),
        calls("read_project_document", document_id=lease),
        calls("read_conversation_file", name="mail.txt"),
        calls("write_output_file", name="receipt.md", content="Paid in full."),
        says(harbour.ANSWER),
        calls("search_project_documents", query="storm", limit=1),
    )
    api.ask(chat, harbour.QUESTION, "mail.txt")
    api.ask(new_chat(api, project, "Storms", metadata={"deerflow_pinned": True}))
    source = {"thread_id": chat, "kind": "output", "name": "receipt.md"}
    ok(api.post(f"/api/projects/{project}/documents/from-thread", json=source), 201)
    eventually(lambda: ok(api.get(f"/api/projects/{project}/memory"))["facts"], PATIENCE)
    return project


def add_folders_and_versions(api, model, project):
    api.put_at(project, "plans/2027/plan.md", "Dredge in March.")
    api.put_at(project, "plans/2027/plan.md", "Dredge in April.", replace="true")
    polish = api.upload(project, "polish.txt", "Łódź".encode("cp1250"))
    ok(api.post(f"/api/projects/{project}/documents/{polish}/read-as", json={"encoding": "cp1250"}), 200, 202)
    chat = new_chat(api, project, "Dredging")
    model.will(says("Soon."), says("In April."), says("On 4 April."))
    question = api.ask(chat, "When?")["messages"][0]
    answer = api.ask(chat, "When exactly?", edit=question["id"])["messages"][-1]
    ok(api.post(f"/api/threads/{chat}/runs/wait", json={"regenerate": answer["id"], "model": "Large"}))


def add_corrections_and_trash(api, project):
    for instructions in (harbour.EARLIER_INSTRUCTIONS, harbour.INSTRUCTIONS):
        ok(api.patch(f"/api/projects/{project}", json={"instructions": instructions}))
    tolls = api.upload(project, "tolls.csv", "Gate,Toll\nNorth,5\nSouth,7\nDraft,90\n")
    eventually(lambda: not ok(api.get(f"/api/projects/{project}/tables"))["pending"], PATIENCE)
    corrections = {"tolls": {"rows": [{"row": 4, "data": False}]}}
    ok(api.post(f"/api/projects/{project}/documents/{tolls}/read-tables", json={"corrections": corrections}))
    api.ask(chat := new_chat(api, project, "Trashed", thread_id="trashed"))
    api.trash_thread(chat)


def add_review(api, model, project):
    lease, minutes = (api.shelf(project, name=name)[0]["id"] for name in ("lease.pdf", "minutes.docx"))
    model.will(*[knowing({"Rent": {harbour.RENT_CLAUSE: 4350}})] * 2)
    review = started(api, project, [harbour.RENT], name="Rents", document_ids=[lease, minutes])
    eventually(lambda: review.get()["status"] == "done", PATIENCE)
    ok(review.change_cell(minutes, "Rent", value=10))


def fill_other_projects(api, neighbour):
    """Gives the project in which work will be left waiting."""
    archived, deleted, office = (api.new_project(name) for name in ("Archived", "Deleted", "Office"))
    api.upload(archived, "minutes.txt", "The last meeting.")
    api.upload(deleted, "orphan.txt", "A wombat.")
    api.upload(office, "tides.html", "<p>High water is at six.</p>")
    api.upload(office, "buoys.txt", "Two buoys.")
    api.upload(office, "cargo.csv", "Cargo,Tons\nTimber,40\nGranite,70\n")
    neighbour.upload(neighbour.new_project("Private"), "diary.txt", "The rent is too high.")
    for project in (archived, office):
        wait_until_read(api, project)
    api.ask(new_chat(api, None, "Loose"))
    api.ask(new_chat(api, None, "Unwanted", thread_id="unwanted"))
    ok(api.post(f"/api/projects/{archived}/archive"))
    ok(api.delete(f"/api/projects/{deleted}"), 204)
    return office


def leave_work_queued(api, office, export):
    api.upload(office, "agenda.docx", samples.docx(["The pilot speaks first."]))
    ok(api.text(office, api.upload(office, "tugs.txt", "A tug is hired.".encode("utf-16"))))
    api.upload(office, "dues.csv", "Ship,Due\nAlma,12\nSkagen,30\n")
    api.text(office, api.upload(office, "scan.pdf", samples.scanned_pdf([f"Invoice 4821{n}" for n in range(4)])))
    api.ask(api.new_thread(office), harbour.KILN)
    buoys = [api.shelf(office, name="buoys.txt")[0]["id"]]
    started(api, office, name="Waiting", document_ids=buoys)
    started(api, office, name="Unwanted", document_ids=buoys, start=False)
    return ok(api.post("/api/projects/import", files={"file": ("export.zip", export)}), 201)["id"]


def interrupt_work(site, api, office):
    with without_tasks(site):
        api.put_at(office, "drafts/note.txt")
        ok(api.post(f"/api/projects/{office}/folders/move", json={"folder": "drafts", "to": "notes"}))
    shell(site, INTERRUPTIONS)


def answers_of(api):
    """Everything that the user can list, by its route."""
    routes = ["/api/projects", "/api/trash/documents", "/api/memory"]
    for project in ok(api.get("/api/projects"))["projects"]:
        routes += [f"/api/projects/{project['id']}{part}" for part in ("", "/documents", "/memory")]
    for thread in ok(api.post("/api/threads/search", json={"limit": 100})):
        routes += [f"/api/threads/{thread['thread_id']}{part}" for part in ("", "/runs", "/uploads/list")]
    return {route: ok(api.get(route)) for route in routes}


def fill(site, model):
    """Gives the record and the export."""
    (site.folder / "secret_key").write_text("only-for-the-upgrade-tests")
    (site.folder / "config.yaml").write_text(CONFIG)
    model.otherwise_in_background = harbour.background_reply
    site.manage("migrate")
    record = json.loads(shell(site, ACCOUNTS.format(password=harbour.PASSWORD)))
    shell(site, MODELS.format(url=model.url))
    api, neighbour = (Api(site.url, record["tokens"][name]) for name in ("owner", "neighbour"))
    with site:
        project = fill_harbour(api, model)
        add_folders_and_versions(api, model, project)
        add_corrections_and_trash(api, project)
        add_review(api, model, project)
        office = fill_other_projects(api, neighbour)
        wait_until_read(api, project)
        export = api.get(f"/api/projects/{project}/export").content
    with without_tasks(site):
        imported = leave_work_queued(api, office, export)
    interrupt_work(site, api, office)
    with without_tasks(site):  # A start queues the tasks for backlogs.
        record |= {"harbour": project, "office": office, "imported": imported, "answers": answers_of(api)}
    return record | {"queue": json.loads(shell(site, QUEUE)), "stopped_at": datetime.now(UTC).isoformat()}, export


def database_file(site):
    if url := site.env.get("DEERFLOW_DATABASE_URL"):
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", url])
        # Without COPY and psql's own commands, any client can run the dump.
        lines = [line for line in dump.split(b"\n") if not line.startswith((b"\\restrict", b"\\unrestrict"))]
        return {"dump.sql": b"\n".join(lines)}
    with closing(sqlite3.connect(site.folder / "db.sqlite3")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return {"db.sqlite3": (site.folder / "db.sqlite3").read_bytes()}


def save(site, record, export, target):
    kept = [site.folder / "secret_key", site.folder / "config.yaml", *sorted(site.folder.glob("files/users/**/*"))]
    files = {path.relative_to(site.folder).as_posix(): path.read_bytes() for path in kept if path.is_file()}
    files |= database_file(site) | {"record.json": json.dumps(record, ensure_ascii=False, indent=1).encode()}
    for place in (site.folder, Path(site.command[-1]).parent):
        assert not [name for name, content in files.items() if bytes(place) in content], f"a file names {place}"
    target.mkdir(parents=True, exist_ok=True)
    name = "postgresql.zip" if "dump.sql" in files else "sqlite.zip"
    with zipfile.ZipFile(target / name, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    if name == "sqlite.zip":
        (target / "export.zip").write_bytes(export)
    print(f"Wrote {target / name}, with these tasks queued:", *sorted(set(record["queue"])), sep="\n")


def main():
    os.environ.pop("DEERFLOW_TEST_STORAGE_URL", None)  # The tests move the files into a bucket themselves.
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedModel()) as model:
        site = Installation(folder)
        record, export = fill(site, model)
        save(site, record, export, FIXTURES / str(manifest_of(unzipped(export))["version"]))


if __name__ == "__main__":
    main()
