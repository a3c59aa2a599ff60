"""Kills the real server at random moments under mixed writes, and checks that it kept what it acknowledged.

    python -m tests.crash [--kills 50] [--seed 1]

DEERFLOW_TEST_DATABASE_URL and DEERFLOW_TEST_STORAGE_URL choose PostgreSQL and S3, as for the tests.
"""

import argparse
import hashlib
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.client import Api, eventually, message, ok
from tests.conversations.writing.opening import paragraphs
from tests.reviews.reviewing import CAP, CAPPED, LAW, TEXAS, is_review_call, knowing, started
from tests.scripted_model import ScriptedModel, calls, says
from tests.servers import Installation
from tests.transfer.archives import imported, manifest_of, send, unzipped, with_one_chat

WRITERS = 4
TABLES_CHECKED = 50
CONTRACTS = 3
# Enough that a branch is copied, and deleted, in several transactions.
LONG_CHAT = [f"Message {number}" for number in range(600)]
ARCHIVE = (Path(__file__).parent / "transfer" / "version-1.zip").read_bytes()


def everything(api, route):
    rows = []
    while page := ok(api.get(route, params={"limit": 1000, "offset": len(rows)}))["documents"]:
        rows += page
    return rows


class LongChat:
    """A chat that has one branch or none, in a project of its own."""

    def __init__(self, api, counts):
        self.api, self.counts, self.project = api, counts, imported(api, with_one_chat(api, LONG_CHAT))
        (self.thread,) = self.listed()
        self.branch, self.is_unanswered = None, False

    def listed(self):
        threads = ok(self.api.post("/api/threads/search", json={"project_id": self.project}))
        return {each["thread_id"] for each in threads}

    def branch_or_delete(self):
        self.is_unanswered = True
        if self.branch:
            self.api.purge_thread(self.branch)
            self.branch = None
        else:
            made = self.api.post(f"/api/threads/{self.thread}/branches", json={"message_id": f"m{len(LONG_CHAT)}"})
            self.branch = ok(made, 200, 201)["thread_id"]
        self.is_unanswered = False
        self.counts["acknowledged branches and their deletions"] += 1

    def check(self):
        branches = self.listed() - {self.thread}
        self.counts["lost"] += not self.is_unanswered and branches != {self.branch} - {None}
        for thread in {self.thread, *branches}:
            said = [each["content"] for each in self.api.thread(thread)["values"]["messages"]]
            self.counts["half-done writes"] += said != LONG_CHAT
        self.branch, self.is_unanswered = next(iter(branches), None), False


class Reviews:
    """Reviews of a few contracts, in a project of their own."""

    def __init__(self, api, counts):
        self.api, self.counts, self.project = api, counts, api.new_project("Contracts")
        texts = [f"Contract {number}. {TEXAS} {CAPPED}" for number in range(CONTRACTS)]
        self.contracts = [api.upload(self.project, f"{number}.txt", text) for number, text in enumerate(texts)]
        # This maps each acknowledged review to the values that its first cell may have.
        self.first_values = {}

    def start_and_correct(self):
        review = started(self.api, self.project, [LAW, CAP])
        self.counts["acknowledged reviews"] += 1
        self.first_values[review] = {"Texas", "Utah"}
        ok(review.change_cell(self.contracts[0], "Law", value="Utah"))
        self.first_values[review] = {"Utah"}

    def check(self):
        """Nothing starts them again: each has to go on by itself."""
        for review, first_values in self.first_values.items():
            eventually(lambda review=review: review.get()["status"] == "done", seconds=300)
            first, *others = (value for _status, value in review.values("Law").values())
            self.counts["lost"] += first not in first_values or others != ["Texas"] * (CONTRACTS - 1)
            self.counts["lost"] += list(review.values("Cap").values()) != [("found", 1500.5)] * CONTRACTS

    def calls_needed(self):
        return CONTRACTS * ok(self.api.get(f"/api/projects/{self.project}/reviews"))["total"]


class Writer:
    """A user's client. It knows where each acknowledged document must be: on a project's shelf, or in the trash."""

    def __init__(self, api, seed):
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
        self.has_written = threading.Event()

    def write_until_cut_off(self):
        writes = [self.upload] * 5 + [self.trash] * 3 + [self.restore, self.purge, self.delete_project, self.import_one]
        writes += [self.replace, self.move, self.add_table, self.chat, self.long_chat.branch_or_delete]
        writes += [self.reviews.start_and_correct]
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
        self.long_chat.check()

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

    def check_reviews(self):
        self.reviews.check()

    def check_chats(self):
        for thread, questions in self.chats.items():
            values = self.api.thread(thread)["values"]
            asked = [each["content"] for each in values["messages"] if each["type"] == "human"]
            self.counts["half-done writes"] += len(asked) != 1
            self.counts["lost"] += asked[0] not in questions
            if questions == {"Edited"}:
                file = self.api.get(f"/api/threads/{thread}/artifacts{values['artifacts'][-1]}")
                self.counts["lost"] += (values["messages"][-1]["content"], paragraphs(file.content)) != ("Done.", asked)


def model_reply(request):
    """A review gets its answers, and a chat's question is written into a Word file."""
    if is_review_call(request):
        return knowing()(request)
    last = request["messages"][-1]
    return (
        says("Done.") if last["role"] == "tool" else calls("write_output_file", name="a.docx", content=last["content"])
    )


def check_imports(api, counts):
    """Each imported project is whole, and no acknowledged one is missing."""
    manifest = manifest_of(unzipped(ARCHIVE))
    expected = len(manifest["documents"]), len(manifest["conversations"])
    projects = [
        each["id"] for each in ok(api.get("/api/projects"))["projects"] if each["name"] == manifest["project"]["name"]
    ]
    for project in projects:
        threads = ok(api.post("/api/threads/search", json={"project_id": project}))
        is_whole = (len(api.shelf(project)), len(threads)) == expected
        counts["half-done writes"] += not (
            is_whole and any(api.thread(each["thread_id"])["values"]["messages"] for each in threads)
        )
    counts["lost"] += max(counts["acknowledged imports"] - len(projects), 0)


def kill_with_children(site):
    processes = [psutil.Process(site.process.pid)]
    processes += processes[0].children(recursive=True)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    site.process.wait(30)


def run(folder, kills, seed):
    chance, model = random.Random(seed), ScriptedModel()
    model.otherwise = model_reply
    with Installation(folder, model=model) as site, ThreadPoolExecutor(WRITERS) as pool:
        with site.api() as first:
            writers = [Writer(Api(site.url, first.token), f"{seed}-{number}") for number in range(WRITERS)]
        for kill in range(1, kills + 1):
            writing = [pool.submit(writer.write_until_cut_off) for writer in writers]
            try:
                for writer in writers:
                    writer.has_written.wait(60)
                time.sleep(chance.uniform(0.05, 1.5))
            finally:
                kill_with_children(site)
            for writer, done in zip(writers, writing, strict=True):
                done.result()
                writer.has_written.clear()
            site.start()
            list(pool.map(Writer.check, writers))
            print(f"kill {kill} of {kills}", file=sys.stderr, flush=True)
        report = site.manage("check_shelf", "--hash", check=False)
        print(f"check_shelf --hash: {report.stdout.strip()}")
        for check in (Writer.check_every_byte, Writer.check_tables, Writer.check_chats, Writer.check_reviews):
            list(pool.map(check, writers))
        counts = Counter(kills=kills)
        for writer in writers:
            counts.update(writer.counts)
        check_imports(writers[0].api, counts)
        # The connection makes one call at a time, so a kill can cut off only one.
        repeated = sum(map(is_review_call, model.requests)) - sum(each.reviews.calls_needed() for each in writers)
        counts["review calls repeated"] = max(repeated, 0)
        counts["lost"] += max(repeated - kills, 0)
    for name, count in counts.items():
        print(f"{name}: {count}")
    return int(bool(report.returncode or counts["lost"] or counts["damaged"] or counts["half-done writes"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="deerflow-crash-", ignore_cleanup_errors=True) as scratch:
        sys.exit(run(scratch, options.kills, options.seed))
