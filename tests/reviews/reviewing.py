"""A scripted model that knows an answer only when it was sent its clause, and a client for one review."""

import json
import re

from tests.client import ok
from tests.scripted_model import calls, says

LAW = {"name": "Law", "question": "Which law governs?", "type": "text"}
CAP = {"name": "Cap", "question": "What is the liability cap?", "type": "number"}
TEXAS = "This agreement is governed by the laws of Texas."
OHIO = "This agreement is governed by the laws of Ohio."
CAPPED = "Liability is limited to $1,500.50 in all."
KNOWN = {"Law": {TEXAS: "Texas", OHIO: "Ohio"}, "Cap": {CAPPED: 1500.5}}


def material(request):
    return request["messages"][-1]["content"]


def text_sent(request):
    return material(request).partition("<document_text>")[2].rpartition("</document_text>")[0]


def columns_asked(request):
    lines = material(request).rpartition("The columns:")[2]
    return [json.loads(name) for name in re.findall(r'^- ("(?:[^"\\]|\\.)*")', lines, re.M)]


def is_review_call(request):
    return "<document_text>" in str(request["messages"][-1]["content"])


def answers(*triples):
    return calls(
        "record_answers", answers=[dict(zip(("column", "value", "quote"), each, strict=True)) for each in triples]
    )


def knowing(known=KNOWN):
    def reply(request):
        sent, given = " ".join(text_sent(request).split()), []
        for column in columns_asked(request):
            seen = [(value, clause) for clause, value in known.get(column, {}).items() if clause in sent]
            given.append((column, *(seen[-1] if seen else (None, None))))
        if "tools" in request:
            return answers(*given)
        listed = [{"column": column, "value": value, "quote": quote} for column, value, quote in given]
        return says(f"```json\n{json.dumps({'answers': listed})}\n```")

    return reply


def filler(paragraphs, topic="delivery"):
    return "\n\n".join(
        f"Clause {'i' * (n % 7)} on {topic}: the goods travel by road, and arrive in time." for n in range(paragraphs)
    )


class Reviewed:
    def __init__(self, api, project, review_id):
        self.api, self.project, self.id = api, project, review_id
        self.url = f"/api/projects/{project}/reviews/{review_id}"

    def get(self, **query):
        return ok(self.api.get(self.url, params=query))

    def post(self, action, **body):
        return self.api.post(f"{self.url}/{action}", json=body)

    def rows(self):
        return {row["name"]: row["cells"] for row in self.get()["rows"]}

    def cell(self, column="Law"):
        [cells] = self.rows().values()
        return cells[column]

    def values(self, column="Law"):
        return {name: (cells[column]["status"], cells[column]["value"]) for name, cells in self.rows().items()}

    def column_url(self, name):
        return f"{self.url}/columns/{self.column_id(name)}"

    def column_id(self, name):
        return next(column["id"] for column in self.get()["columns"] if column["name"] == name)

    def change_cell(self, document, column, **body):
        return self.api.patch(f"{self.url}/cells/{document}/{self.column_id(column)}", json=body)

    def sql(self, sql):
        return ok(self.api.post(f"/api/projects/{self.project}/query", json={"sql": sql}))


def send_review(api, project, columns=(LAW,), **fields):
    return api.post(f"/api/projects/{project}/reviews", json={"name": "Contracts", "columns": list(columns), **fields})


def started(api, project, columns=(LAW,), **fields):
    return Reviewed(api, project, ok(send_review(api, project, columns, **fields), 201)["id"])
