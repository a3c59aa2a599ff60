"""A client that writes at random until it is cut off, and then compares the server with what it was told."""

import hashlib
import random
import threading
from collections import Counter
from pathlib import Path

import httpx

from tests.client import message, ok
from tests.conversations.writing.opening import paragraphs
from tests.crash.jobs import Deliverables, LongChat, Notes, Reviews, Team, everything
from tests.transfer.archives import send

TABLES_CHECKED = 50
ARCHIVE = (Path(__file__).parents[1] / "transfer" / "version-1.zip").read_bytes()


class Writer:
    """A user's client. It knows where each acknowledged document must be: on a project's shelf, or in the trash."""

    def __init__(self, api, pages, seed):
        self.api, self.random, self.counts = api, random.Random(seed), Counter()
        self.home, self.spare = api.new_project("Home"), None
        self.places, self.hashes, self.unread = {}, {}, set()
        # Where the unanswered request may have put documents instead. None stands for purged.
        self.perhaps = {}
        # Each document's possible folders, the sum of each table, and each chat's possible last questions.
        self.folders, self.sums, self.chats = {}, {}, {}
        # The document and the hash of its successor, while a replacement is unanswered.
        self.replacing = None
        self.long_chat = LongChat(api, self.counts)
        self.reviews = Reviews(api, self.counts)
        self.notes, self.team = Notes(api, pages, self.counts), Team(api, self.counts)
        self.deliverables = Deliverables(api, self.counts)
        self.has_written = threading.Event()

    def write_until_cut_off(self):
        writes = [self.upload] * 5 + [self.trash] * 3 + [self.restore, self.purge, self.delete_project, self.import_one]
        writes += [self.replace, self.move, self.add_table, self.chat, self.long_chat.branch_or_delete]
        writes += [self.reviews.start_and_correct, self.team.change_member, self.deliverables.deliver]
        writes += [self.notes.edit_note] * 2 + [self.notes.edit_fact]
        try:
            while True:
                self.random.choice(writes)()
                self.has_written.set()
        except httpx.ConnectError:
            pass
        except httpx.TransportError:
            self.counts["requests cut off"] += 1

    def change(self, documents, place, request):
        self.perhaps = dict.fromkeys(documents, place)
        ok(request(), 200, 204)
        self.places |= self.perhaps
        self.perhaps = {}
        self.counts["other acknowledged writes"] += 1

    def pick(self, *places):
        found = [document for document, place in self.places.items() if place and place in places]
        return self.random.choice(found) if found else None

    def upload(self):
        self.spare = self.spare or self.api.new_project("Spare")
        project = self.random.choice([self.home, self.home, self.spare])
        name, size = self.random.choice([("a.txt", 200), ("b.md", 20_000), ("c.bin", 100_000), ("d.bin", 1_500_000)])
        content = self.random.randbytes(size)
        content = content if name.endswith(".bin") else content.hex(" ", 4).encode()
        self.add(project, name, content)

    def add(self, project, name, content, folder=None, **fields):
        folder = folder or self.random.randbytes(8).hex()
        sent = self.api.post(
            f"/api/projects/{project}/documents", files={"file": (name, content)}, data={"folder": folder, **fields}
        )
        document = ok(sent, 201)["document"]["id"]
        self.places[document], self.hashes[document] = project, hashlib.sha256(content).hexdigest()
        self.folders[document] = {folder}
        self.unread.add(document)
        self.counts["acknowledged uploads"] += 1
        return document

    def add_table(self):
        amounts = [self.random.randrange(10**9) for _ in range(500)]
        name, rows = f"sales_{amounts[0]}", "".join(f"{row},{amount}\n" for row, amount in enumerate(amounts))
        self.sums[self.add(self.home, f"{name}.csv", f"Item,Amount\n{rows}".encode())] = name, sum(amounts)

    def replace(self):
        folder, content = self.random.randbytes(8).hex(), self.random.randbytes(2000)
        old = self.add(self.home, "plan.bin", self.random.randbytes(2000), folder)
        self.perhaps, self.replacing = {old: "trash"}, (old, hashlib.sha256(content).hexdigest())
        self.add(self.home, "plan.bin", content, folder, replace="true")
        self.places[old], self.perhaps, self.replacing = "trash", {}, None

    def move(self):
        if document := self.pick(self.home):
            folder = self.random.randbytes(8).hex()
            self.folders[document].add(folder)
            ok(self.api.change(self.home, document, folder=folder))
            self.folders[document] = {folder}
            self.counts["other acknowledged writes"] += 1

    def chat(self):
        """The agent writes a Word file for a question, and another once the question is edited."""
        thread = self.api.new_thread(self.home)
        question = self.api.ask(thread, "First")["messages"][0]
        self.chats[thread] = {"First", "Edited"}
        ok(self.api.post(f"/api/threads/{thread}/runs/wait", json=message("Edited") | {"edit": question["id"]}))
        self.chats[thread] = {"Edited"}
        self.counts["acknowledged chats"] += 1

    def trash(self):
        if document := self.pick(self.home, self.spare):
            route = f"/api/projects/{self.places[document]}/documents/{document}"
            self.change([document], "trash", lambda: self.api.delete(route))

    def restore(self, document=None):
        if document := document or self.pick("trash"):
            route = f"/api/trash/documents/{document}/restore"
            self.change([document], self.home, lambda: self.api.post(route, json={"project_id": self.home}))

    def purge(self, document=None):
        if document := document or self.pick("trash"):
            self.change([document], None, lambda: self.api.post(f"/api/trash/documents/{document}/purge"))

    def delete_project(self):
        project, self.spare = self.spare, None
        if project:
            shelf = [document for document, place in self.places.items() if place == project]
            self.change(shelf, "trash", lambda: self.api.delete(f"/api/projects/{project}"))

    def import_one(self):
        ok(send(self.api, ARCHIVE), 201)
        self.counts["acknowledged imports"] += 1

    def check(self):
        found = {row["id"]: "trash" for row in everything(self.api, "/api/trash/documents")}
        on_shelves = set()
        for project in {self.home, *self.places.values()} - {None, "trash"}:
            if self.api.get(f"/api/projects/{project}").status_code == 404:
                continue  # Its deletion was cut off after it had happened.
            for row in everything(self.api, f"/api/projects/{project}/documents"):
                found[row["id"]] = project
                on_shelves.add(row["sha256"])
                self.counts["damaged"] += row["content_missing"]
                self.counts["lost"] += row["folder"] not in self.folders.get(row["id"], {row["folder"]})
        if self.replacing:
            old, new_hash = self.replacing
            self.counts["half-done writes"] += (found.get(old) == "trash") != (new_hash in on_shelves)
            self.replacing = None
        for document, place in self.places.items():
            self.counts["lost"] += found.get(document) not in {place, self.perhaps.get(document, place)}
            self.places[document] = found.get(document)
        self.counts["half-done writes"] += len({self.places[document] for document in self.perhaps}) > 1
        # A purge that was cut off may have erased the files and left the row. Repeating it must finish the job.
        for document in [d for d, place in self.perhaps.items() if place is None and self.places[d]]:
            self.purge(document)
            self.counts["purges repeated"] += 1
        self.perhaps = {}
        for document in self.unread:
            if self.places[document] not in {None, "trash"}:
                route = f"/api/projects/{self.places[document]}/documents/{document}/content?download=true"
                self.counts["damaged"] += (
                    hashlib.sha256(self.api.get(route).content).hexdigest() != self.hashes[document]
                )
        self.unread = set()
        for job in (self.long_chat, self.notes, self.team):
            job.check()

    def check_every_byte(self):
        while self.pick("trash"):
            self.restore()
        self.unread = set(self.places)
        self.check()

    def check_tables(self):
        kept = [table for document, table in self.sums.items() if self.places[document] == self.home]
        for name, total in kept[-TABLES_CHECKED:]:
            answer = self.api.post(f"/api/projects/{self.home}/query", json={"sql": f"SELECT sum(amount) FROM {name}"})
            self.counts["damaged"] += ok(answer)["rows"] != [[total]]
            self.counts["tables summed"] += 1

    def check_jobs(self):
        self.reviews.check()
        self.deliverables.check()

    def check_chats(self):
        for thread, questions in self.chats.items():
            values = self.api.thread(thread)["values"]
            asked = [each["content"] for each in values["messages"] if each["type"] == "human"]
            self.counts["half-done writes"] += len(asked) != 1
            self.counts["lost"] += asked[0] not in questions
            if questions == {"Edited"}:
                file = self.api.get(f"/api/threads/{thread}/artifacts{values['artifacts'][-1]}")
                self.counts["lost"] += (values["messages"][-1]["content"], paragraphs(file.content)) != ("Done.", asked)
