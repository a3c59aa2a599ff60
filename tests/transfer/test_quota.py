import pytest

from documents.storage import quota
from tests.client import ok
from tests.transfer.archives import export, imported, send


@pytest.mark.parametrize("filled_meanwhile", [False, True])
def test_an_import_past_the_users_limit_leaves_nothing(api, owner, configure, monkeypatch, filled_meanwhile):
    configure(uploads={"max_user_size": 100})
    project = api.new_project()
    api.upload(project, "a", "a" * 20)
    api.add_file(api.new_thread(project), "b", "b" * 20)
    archive = export(api, project)
    imported(api, archive)
    if filled_meanwhile:
        monkeypatch.setattr(quota, "check_room", lambda *given: None)

    assert "max_user_size" in ok(send(api, archive), 413)["detail"]
    assert (quota.used_by(owner.pk), owner.projects.count()) == (80, 2)
