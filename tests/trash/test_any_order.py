"""Random sequences of shelf operations, held against a model of where each document should be."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from documents.models import Document
from documents.storage import store
from projects.models import Project
from tests.client import ok
from tests.documents.stored import backdate, bytes_at, keys, purge, restore
from trash import reconcile, sweep

CONTENTS = [b"one", b"\0two"]
picks = st.integers(0, 11)


@dataclass
class Expected:
    content: bytes
    project: str
    state: str = "shelf"


class Shelves(RuleBasedStateMachine):
    def __init__(self, api, seen):
        super().__init__()
        Document.objects.all().delete()
        Project.objects.all().delete()
        store().delete_tree("users")
        self.api, self.seen, self.documents = api, seen, {}
        self.projects = {api.new_project(): "active" for _ in range(2)}

    def project(self, pick):
        return list(self.projects)[pick % len(self.projects)]

    def having(self, *states):
        return [pk for pk, expected in self.documents.items() if expected.state in states]

    def document(self, pick, *states):
        return self.having(*states)[pick % len(self.having(*states))]

    def twin(self, project, content):
        return next((pk for pk, found in self.documents.items() if found == Expected(content, project)), None)

    @initialize()
    def begin_with_something_to_merge(self):
        self.upload(0, CONTENTS)
        self.trash(0, replace=True)

    @rule(pick=picks, contents=st.lists(st.sampled_from(CONTENTS), min_size=1, max_size=2))
    def upload(self, pick, contents):
        project = self.project(pick)
        for content in contents:
            response = self.api.send_file(project, "same name.txt", content)
            if self.projects[project] != "active":
                ok(response, 404)
            elif twin := self.twin(project, content):
                assert ok(response, 200)["document"]["id"] == twin
            else:
                self.documents[ok(response, 201)["document"]["id"]] = Expected(content, project)

    @precondition(lambda self: self.having("shelf"))
    @rule(pick=picks, replace=st.booleans())
    def trash(self, pick, replace):
        expected = self.documents[document := self.document(pick, "shelf")]
        active = self.projects[expected.project] == "active"
        ok(self.api.delete(f"/api/projects/{expected.project}/documents/{document}"), 204 if active else 404)
        expected.state = "trash" if active else "shelf"
        if replace:
            self.upload(list(self.projects).index(expected.project), [expected.content])

    @precondition(lambda self: self.having("trash"))
    @rule(pick=picks, into=st.none() | picks)
    def restore(self, pick, into):
        expected = self.documents[document := self.document(pick, "trash")]
        chosen = None if into is None else self.project(into)
        response, target = restore(self.api, document, chosen), chosen or expected.project
        if self.projects[target] != "active":
            ok(response, 404)
            return
        twin = self.twin(target, expected.content)
        assert (ok(response)["outcome"], ok(response)["document"]["id"]) == (
            ("merged", twin) if twin else ("restored", document)
        )
        self.seen[response.json()["outcome"]] += 1
        expected.project, expected.state = target, "gone" if twin else "shelf"

    @precondition(lambda self: self.having("shelf", "trash"))
    @rule(pick=picks)
    def purge(self, pick):
        expected = self.documents[document := self.document(pick, "shelf", "trash")]
        ok(purge(self.api, document), 204 if expected.state == "trash" else 404)
        if expected.state == "trash":
            expected.state = "gone"
            self.seen["purged"] += 1

    @rule(pick=picks, change=st.sampled_from(["archive", "restore", "delete"]))
    def change_project(self, pick, change):
        project = self.project(pick)
        route, gone = f"/api/projects/{project}", self.projects[project] == "deleted"
        response = self.api.delete(route) if change == "delete" else self.api.post(f"{route}/{change}")
        ok(response, *([404] if gone else [200, 204]))
        if not gone:
            self.projects[project] = {"archive": "archived", "restore": "active", "delete": "deleted"}[change]
            self.seen[change] += 1
        if not gone and change == "delete":
            self.projects[self.api.new_project()] = "active"
            for expected in self.documents.values():
                if (expected.project, expected.state) == (project, "shelf"):
                    expected.state = "trash"

    @precondition(lambda self: self.having("trash"))
    @rule(pick=picks, days=st.sampled_from([29, 31]))
    def sweep(self, pick, days):
        backdate(document := self.document(pick, "trash"), days)
        sweep.sweep_everyone()
        if days > 30:
            self.documents[document].state = "gone"
            self.seen["expired"] += 1

    @invariant()
    def rows_and_files_match_the_model(self):
        rows = list(Document.objects.all())
        found = {r.pk: Expected(bytes_at(r.key), r.project_id, "trash" if r.trashed_at else "shelf") for r in rows}
        assert found == {pk: self.documents[pk] for pk in self.having("shelf", "trash")}
        assert all(row.sha256 == hashlib.sha256(found[row.pk].content).hexdigest() for row in rows)
        assert sorted(row.key for row in rows) == sorted(keys())
        assert len({row.namespace for row in rows}) == len(rows)


def test_nothing_disappears_except_by_purge_or_merge(api, monkeypatch):
    # Every file counts as old, so only its row protects it from the sweep.
    monkeypatch.setattr(reconcile, "MIN_AGE", timedelta(minutes=-1))
    seen = Counter()
    quick = settings(
        max_examples=10, stateful_step_count=20, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )

    run_state_machine_as_test(seed(3)(lambda: Shelves(api, seen)), settings=quick)

    assert {"restored", "merged", "purged", "expired", "archive", "delete"} <= seen.keys(), seen
