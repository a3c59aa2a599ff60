"""Two editors write at once while the owner changes their roles. The seed fixes what each tries, but not the timing."""

import random
from functools import partial

import pytest
from django.contrib.auth.models import Group
from django.db import connection

from conversations.models import Run, Thread
from deerflow_site.accounts.groups import set_groups
from documents.models import Document
from documents.storage.storing import damaged_ids
from projects import activity
from projects.access import Access, people_with
from projects.models import Project
from tests.client import message, ok
from tests.conversations.talking import at_once

STEPS = 40


def edit(name, api, project, chance, done):
    """Every write is noted in `done` once the server has confirmed it."""
    url = f"/api/projects/{project}"
    for step in range(STEPS):
        text, action = f"{name}-{step}", chance.choice(["upload", "replace", "trash", "restore", "append", "chat"])
        if action in {"upload", "replace"}:
            filename = "same.txt" if action == "replace" else f"{text}.txt"
            reply = api.send_file(project, filename, text, replace=action == "replace")
            done["documents"] += [(reply.json()["document"]["id"], name)] if reply.status_code == 201 else []
        elif action in {"trash", "restore"}:
            document, _author = chance.choice(done["documents"][:8])
            reply = (
                api.delete(f"{url}/documents/{document}")
                if action == "trash"
                else api.post(f"/api/trash/documents/{document}/restore")
            )
        elif action == "append":
            seen = api.get(url).json().get("instructions", "")
            reply = api.patch(url, json={"instructions": f"{seen} {text}", "expected_instructions": seen})
            done["lines"] += [text] if reply.is_success else []
        elif (reply := api.post("/api/threads", json={"project_id": project})).is_success:
            done["threads"].append(thread := reply.json()["thread_id"])
            api.patch(f"/api/threads/{thread}", json={"shared": True})
            reply = api.post(f"/api/threads/{thread}/runs/wait", json=message("Hello"))
        assert reply.status_code in {200, 201, 204, 403, 404, 409}, (action, reply.text)
        done["statuses"].add(reply.status_code)


def administer(api, project, chance, by_group, group):
    for _step in range(STEPS):
        role = chance.choice(["editor", "editor", "editor", "viewer", None])
        if chance.random() < 0.3:
            set_groups(by_group, [group] if role else [])
        elif role:
            api.set_role(project, "ann", role)
        else:
            ok(api.delete(f"/api/projects/{project}/members/ann"), 204, 404)
        api.shelf(project)
    connection.close()


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_and_nobody_writes_without_the_role(api, project, model, join, seed, monkeypatch):
    monkeypatch.setattr(activity, "COUNTED", set())
    ann, bob, group = join("ann", "editor"), join("bob"), Group.objects.create(name="Team")
    set_groups(bob.user, [group])
    ok(api.put(f"/api/projects/{project}/groups/Team", json={"role": "editor"}))
    done = {"documents": [(api.upload(project), "owner")], "lines": [], "threads": [], "statuses": set()}

    at_once(
        partial(edit, "ann", ann.api, project, random.Random(seed), done),
        partial(edit, "bob", bob.api, project, random.Random(seed + 100), done),
        partial(administer, api, project, random.Random(seed + 200), bob.user, group),
    )

    found, documents = Project.objects.get(), Document.objects.all()
    assert {201, 404} <= done["statuses"]
    assert set(documents.values_list("pk", "author__username")) == set(done["documents"])
    assert not damaged_ids(list(documents))
    assert sorted(found.instructions.split()) == sorted(done["lines"])
    assert set(Thread.objects.values_list("pk", flat=True)) == set(done["threads"])
    assert not found.threads.exclude(owner__in=people_with(found, Access.READ)).exists()
    assert not Thread.objects.filter(project=None, shared=True).exists()
    assert not Run.objects.filter(status="running").exists()
    # The entries are written under the project's lock, so they give the true order of the changes.
    role = None
    for entry in found.activity.reverse():
        if entry.subject == "ann":
            role = entry.detail
        assert entry.author != ann.user or role == "editor", entry.kind
