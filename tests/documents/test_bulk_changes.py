"""Moving and trashing many documents go in turns, between which others may change the shelf."""

import pytest

from documents import move, trashing
from tests.client import ok

PATHS = [f"docs/{name}.md" for name in "abcde"]


@pytest.fixture
def documents(api, project):
    return {path: api.put_at(project, path) for path in PATHS}


@pytest.fixture
def after_first_turn(monkeypatch):
    """Another request runs there, which it could not if the first still held its lock."""

    def arrange(module, interruption):
        def turns(steps):
            for step in steps:
                yield step
                while pending:
                    pending.pop()()

        pending = [interruption]
        monkeypatch.setattr(module, "DOCUMENTS_PER_BATCH", 2)
        monkeypatch.setattr(module, "with_pauses", turns)

    return arrange


def test_a_move_leaves_what_was_moved_meanwhile_and_numbers_what_lost_its_path(
    api, project, documents, after_first_turn
):
    def interrupt():
        ok(api.change(project, documents["docs/c.md"], folder="kept"))
        api.trash(project, documents["docs/d.md"])
        api.put_at(project, "new/e.md")

    after_first_turn(move, interrupt)
    moved = ok(api.post(f"/api/projects/{project}/folders/move", json={"folder": "docs", "to": "new"}))

    assert moved == {"moved": 3, "renamed": ["new/e_1.md"]}
    assert api.paths(project) == ["kept/c.md", "new/a.md", "new/b.md", "new/e.md", "new/e_1.md"]
    assert api.trashed()[0]["folder"] == "docs"


def test_trashing_a_folder_spares_what_left_it_or_came_meanwhile(api, project, documents, after_first_turn):
    def interrupt():
        ok(api.change(project, api.shelf(project)[0]["id"], folder="kept", name="x.md"))
        api.put_at(project, "docs/late.md")

    after_first_turn(trashing, interrupt)

    assert ok(api.post(f"/api/projects/{project}/folders/trash", json={"folder": "docs"})) == {"trashed": 4}
    assert api.paths(project) == ["docs/late.md", "kept/x.md"]
