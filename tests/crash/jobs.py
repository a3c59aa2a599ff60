"""Writes that each have a project of their own, and check it themselves."""

import json

from tests.client import eventually, ok
from tests.conversations.writing.opening import pdf_text, stored
from tests.reviews.reviewing import CAP, CAPPED, LAW, TEXAS, started
from tests.transfer.archives import imported, with_one_chat

CONTRACTS = 3
COLLEAGUE = "colleague"
DELIVERABLES = [
    ("write_output_file", {"name": "a.pdf", "content": "# Memo"}, "a.pdf", "Memo"),
    ("save_query", {"name": "a.csv", "sql": "SELECT sum(amount) * 111 FROM sales"}, "a.csv", "333"),
    ("revise_output_file", {"name": "sales.csv", "old_text": "B,2", "new_text": "B,3"}, "sales_v2.csv", "A,1\nB,3"),
]
# Enough that a branch is copied, and deleted, in several transactions.
LONG_CHAT = [f"Message {number}" for number in range(600)]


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


class Notes:
    """A note and a fact that are edited again and again. The nth version of each says n."""

    def __init__(self, api, pages, counts):
        self.api, self.pages, self.counts, self.project = api, pages, counts, api.new_project("Notes")
        self.memory = f"/api/projects/{self.project}/memory"
        api.upload(self.project, "note.md", "Version 0")
        ok(api.post(self.memory, json={"content": "Version 0"}), 201)
        self.note_version = self.fact_version = 0

    def edit_note(self):
        (note,) = self.api.shelf(self.project)
        route = f"/workspace/projects/{self.project}/documents/{note['id']}/edit"
        assert "Note-Saved" in self.pages.post(route, data={"text": f"Version {self.note_version + 1}"}).headers
        self.note_version += 1
        self.counts["acknowledged edits of notes and facts"] += 1

    def edit_fact(self):
        (fact,) = ok(self.api.get(self.memory))["facts"]
        ok(self.api.patch(f"{self.memory}/{fact['id']}", json={"content": f"Version {self.fact_version + 1}"}))
        self.fact_version += 1
        self.counts["acknowledged edits of notes and facts"] += 1

    def version_in(self, texts, acknowledged):
        self.counts["half-done writes"] += len(texts) != 1
        version = int(texts[0].split()[-1])
        self.counts["lost"] += version not in {acknowledged, acknowledged + 1}
        return version

    def check(self):
        routes = [f"/api/projects/{self.project}/documents/{row['id']}/content" for row in self.api.shelf(self.project)]
        self.note_version = self.version_in([self.api.get(route).text for route in routes], self.note_version)
        facts = ok(self.api.get(self.memory))["facts"]
        self.fact_version = self.version_in([fact["content"] for fact in facts], self.fact_version)
        trashed = ok(self.api.get("/api/trash/documents", params={"project_id": self.project, "limit": 1}))["total"]
        self.counts["lost"] += trashed != self.note_version


class Team:
    """A project whose one member comes, changes role and goes."""

    def __init__(self, api, counts):
        self.api, self.counts, self.project = api, counts, api.new_project("Team")
        self.role, self.possible = None, {None}

    def change_member(self):
        role = {None: "viewer", "viewer": "editor", "editor": None}[self.role]
        self.possible.add(role)
        if role:
            self.api.set_role(self.project, COLLEAGUE, role)
        else:
            self.api.remove_member(self.project, COLLEAGUE)
        self.role, self.possible = role, {role}
        self.counts["acknowledged changes of members"] += 1

    def check(self):
        members = ok(self.api.get(f"/api/projects/{self.project}/members"))["members"]
        self.role = next((each["role"] for each in members if each["username"] == COLLEAGUE), None)
        self.counts["lost"] += self.role not in self.possible
        self.possible = {self.role}


class Deliverables:
    """Chats in which the agent saves a query, revises a copy of a document, or writes a PDF."""

    def __init__(self, api, counts):
        self.api, self.counts, self.project = api, counts, api.new_project("Deliverables")
        api.upload(self.project, "sales.csv", "Item,Amount\nA,1\nB,2\n")
        # This maps each acknowledged chat to its file's name, and the text that the file must hold.
        self.files = {}

    def deliver(self):
        tool, arguments, name, text = DELIVERABLES[len(self.files) % len(DELIVERABLES)]
        thread = self.api.new_thread(self.project)
        self.api.ask(thread, json.dumps([tool, arguments]))
        self.files[thread] = name, text
        self.counts["acknowledged PDFs, saved queries and copies"] += 1

    def check(self):
        for thread, (name, text) in self.files.items():
            data = stored(self.api, thread, name)
            self.counts["damaged"] += text not in (pdf_text(data) if name.endswith(".pdf") else data.decode())
