import shutil

import pytest

from documents.storage import store
from tests.client import ok
from tests.documents.stored import WIDE, content, ids, path_of, purge, restore, row, with_text

pytestmark = pytest.mark.disk


def move_out_and_link(path, outside):
    shutil.move(path, outside / "moved")
    path.symlink_to(outside / "moved")


def files_under(folder):
    return {path: (path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


# From the file itself up to users/<id>/projects.
@pytest.mark.parametrize("levels_up", range(8))
def test_a_link_below_the_owners_folder_is_neither_read_nor_purged_through(api, project, tmp_path, levels_up):
    document = with_text(api, project)
    original = path_of(row(document).key)
    original.chmod(0o400)
    move_out_and_link([original, *original.parents][levels_up], tmp_path)
    outside = files_under(tmp_path)

    assert api.shelf(project)[0]["content_missing"] is True
    assert store().sizes([row(document).key] * 2) == [None, None]  # Several are checked in another way than one.
    ok(content(api, project, document), 409)
    api.trash(project, document)
    ok(restore(api, document), 409)

    link_is_the_documents_own = levels_up <= 2
    ok(purge(api, document), 204 if link_is_the_documents_own else 500)
    assert ids(api.trashed()) == ([] if link_is_the_documents_own else [document])
    assert files_under(tmp_path) == outside != {}


def test_linked_text_is_made_again_instead_of_read(api, project, tmp_path):
    document = with_text(api, project)
    move_out_and_link(path_of(row(document).text_key), tmp_path)
    (tmp_path / "moved").write_text("Somebody else's text.")

    assert ok(api.text(project, document))["content"] == "The launch is in May."
    assert (tmp_path / "moved").read_text() == "Somebody else's text."


def test_an_owners_whole_folder_may_live_elsewhere(api, owner, project, tmp_path):
    document = with_text(api, project)
    move_out_and_link(path_of(f"users/{owner.pk}"), tmp_path)

    assert content(api, project, document).content == WIDE
    assert store().sizes([row(document).key] * 2) == [len(WIDE)] * 2
    api.trash(project, document)
    ok(purge(api, document), 204)
    assert files_under(tmp_path) == {}
    api.upload(project)
    assert len(files_under(tmp_path)) == 1
