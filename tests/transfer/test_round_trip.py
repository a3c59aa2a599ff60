import json
import unicodedata
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from conversations.citations import places_read
from conversations.models import Event, Thread
from documents.models import Document
from tests.background import run_tasks
from tests.client import ok
from tests.scripted_model import Gate, calls, says
from tests.transfer.archives import export, imported, originals, unzipped, zipped


def picture(api, project):
    """All that the API shows of a project, with each id replaced by a name."""
    shelf = api.shelf(project)
    threads = ok(api.post("/api/threads/search", json={"project_id": project}))
    facts = ok(api.get(f"/api/projects/{project}/memory"))["facts"]
    seen = [ok(api.get(f"/api/projects/{project}")) | {"updated_at": None}, shelf, [f | {"id": None} for f in facts]]
    for thread in Thread.objects.filter(project_id=project):
        files = thread.files.order_by("name")
        seen += [
            api.thread(thread.pk) | {"status": None},
            [(e["seq"], e["created_at"], e["event_type"]) for e in ok(api.get(f"/api/threads/{thread.pk}/messages"))],
            [(f.name, f.kind, f.message_seq, str(f.created_at), api.get(f.artifact_url).text) for f in files],
            [thread.summary, thread.summary_through, thread.pinned, thread.archived],
        ]
    text = json.dumps(seen).replace(project, "the project")
    for document in shelf:
        text = text.replace(document["id"], f"id of {document['sha256']}")
    for number, thread in enumerate(threads):
        text = text.replace(f'"{thread["thread_id"]}"', f'"thread {number}"')
    return json.loads(text), originals(api, project)


def test_an_import_is_the_same_project_under_new_ids(api, outsider_api, busy_project):
    run_tasks()
    copy = imported(outsider_api, export(api, busy_project))
    run_tasks()
    assert picture(outsider_api, copy) == picture(api, busy_project)
    assert not {d["id"] for d in api.shelf(busy_project)} & {d["id"] for d in outsider_api.shelf(copy)}
    assert api.get(f"/api/projects/{copy}").status_code == 404


def test_an_import_owns_its_files_and_can_be_exported_again(api, busy_project):
    copy = imported(api, export(api, busy_project))
    ok(api.delete("/api/threads/first-chat"))
    ok(api.delete(f"/api/projects/{busy_project}"), 204)
    ok(api.post("/api/trash/purge"))
    again = imported(api, export(api, copy))
    assert picture(api, again) == picture(api, copy)
    assert ("plan.txt", b"The launch is in May.") in originals(api, again)


def test_the_first_releases_archive_still_opens_and_its_conversation_goes_on(api, version_1, model):
    project = imported(api, version_1)
    run_tasks()
    assert ok(api.get(f"/api/projects/{project}"))["instructions"] == "Be brief.\r\n用中文。 "
    shelf = {document["name"]: document for document in api.shelf(project)}
    thread = Thread.objects.get(project_id=project, pinned=True)
    assert shelf["Invitation.md"]["source_thread_id"] == thread.pk
    assert ok(api.get(f"/api/projects/{project}/memory"))["facts"][0]["source_thread_id"] == thread.pk
    assert shelf["plan.txt"]["summary"] == "The launch plan."
    assert {place.address for place in places_read(thread.messages())} == {
        shelf["plan.txt"]["id"],
        "/mnt/user-data/uploads/guests.csv",
    }
    assert api.search(project, "launch")["results"][0]["name"] == "plan.txt"

    model.will(calls("read_conversation_file", name="guests.csv"), says("Ada."))
    assert api.ask(thread.pk, "Who comes?")["messages"][-1]["content"] == "Ada."
    assert model.last_result["content"] == "name\nAda\n"
    assert "It is in **May**." in [message["content"] for message in model.last_messages]


def test_an_imported_conversations_page_links_to_the_imported_document(api, pages, version_1):
    project = imported(api, version_1)
    thread, plan = Thread.objects.get(pinned=True), Document.objects.get(name="plan.txt")
    page = pages.get(reverse("chat", args=[thread.pk])).text
    assert "<strong>May</strong>" in page and reverse("document", args=[project, plan.pk]) in page


def test_a_conversation_that_is_still_answering_is_exported_as_it_stands(api, project, model):
    model.will(calls("list_project_documents"), says(gate := Gate(), "Later."))
    thread = api.new_thread(project)
    api.start(thread)
    gate.wait_until_reached()
    # As if the tool were still at work.
    Event.objects.filter(thread_id=thread, event_type=Event.Type.TOOL).delete()
    copy = Thread.objects.get(project_id=imported(api, export(api, project)))
    assert [event.content["type"] for event in copy.messages()] == ["human", "ai", "tool"]
    assert copy.status == "idle"


def unflagged(encoding):
    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding, "replace"), self.flag_bits

    return Entry


def as_finder_does(files):
    wrapped = {unicodedata.normalize("NFD", f"Launch 发布/{name}"): content for name, content in files.items()}
    forks = {"__MACOSX/{}/._{}".format(*name.rsplit("/", 1)): b"\0\5\26\7" for name in wrapped}
    litter = {"Launch 发布/": b"", "Launch 发布/documents/": b"", "Launch 发布/documents/.DS_Store": b"Bud1"}
    return zipped(litter | wrapped | forks, entry=unflagged("utf-8"))


REZIPPED = {
    "macOS": as_finder_does,
    "NFD": lambda files: zipped({unicodedata.normalize("NFD", name): content for name, content in files.items()}),
    "Chinese Windows": lambda files: zipped({f"a/发布/{n}": c for n, c in files.items()}, entry=unflagged("gbk")),
    "lossy names": lambda files: zipped(files | {"documents/Thumbs.db": b"x"}, entry=unflagged("cp437")),
    "backslashes": lambda files: zipped({f"x/{name}".replace("/", "\\"): content for name, content in files.items()}),
    "stored": lambda files: zipped(files, zipfile.ZIP_STORED),
}


@pytest.mark.parametrize("rezip", REZIPPED.values(), ids=REZIPPED)
def test_unzipping_and_zipping_again_changes_nothing(api, version_1, rezip):
    assert picture(api, imported(api, rezip(version_1))) == picture(api, imported(api, version_1))


def test_awkward_names_unpack_anywhere_and_come_back_exactly(api, project):
    names = ["a.txt", "a.txt", "A.TXT", "a_1.txt", "é.txt", "e\u0301.txt", 'what? "x": <y>|*.txt', "two\nlines.txt"]
    names += ["._hidden", "manifest.json", "长" * 83 + ".txt", "长" * 83 + ".txt"]
    for number, name in enumerate(names):
        # Older shelves hold several documents at one path.
        Document.objects.filter(pk=api.upload(project, name, f"file {number}")).update(name=name)
    for title in ["../..", "CON", "con", "ends. ", "x" * 256]:
        ok(api.post(f"/api/threads/{api.new_thread(project)}/state", json={"values": {"title": title}}))
    archive = export(api, project)
    paths = list(unzipped(archive))

    assert len({unicodedata.normalize("NFC", path).lower() for path in paths}) == 3 + len(names) + 2 * 5
    assert {"documents/a.txt", "documents/a_1.txt", "documents/A_2.TXT", "documents/é.txt"} < set(paths)
    for part in (part for path in paths for part in path.split("/")):
        assert not set(part) & set('<>:"|?*\n') and part == part.strip(". ") and part.lower() != "con"
        assert len(part.encode()) <= 255
    assert picture(api, imported(api, archive)) == picture(api, project)


def test_the_commands_export_and_import(api, outsider, outsider_api, project, tmp_path, capsys):
    api.upload(project)
    call_command("export_project", project, str(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["Roadmap.zip"]
    call_command("import_project", "outsider", str(tmp_path / "Roadmap.zip"))
    assert originals(outsider_api, capsys.readouterr().out.split()[-1]) == originals(api, project)
    assert Document.objects.filter(owner=outsider).count() == 1

    for arguments, cause in [
        (["export_project", project, tmp_path], "already exists"),
        (["export_project", project, tmp_path / "no" / "a.zip"], "was not written"),
        (["export_project", "0", tmp_path], "no project"),
        (["import_project", "nobody", tmp_path], "no user"),
        (["import_project", "owner", __file__], "not a whole zip"),
    ]:
        with pytest.raises(CommandError, match=cause):
            call_command(*map(str, arguments))
