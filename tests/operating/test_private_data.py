import os
from pathlib import Path

import pytest

from deerflow_site.permissions import OTHERS, make_private, open_to_others
from tests.servers import Installation


@pytest.fixture
def usual_umask():
    """Importing the settings has changed this process's umask, and its children would inherit that."""
    before = os.umask(0o022)
    yield
    os.umask(before)


def opened(*paths):
    return [path for path in paths if path.stat().st_mode & OTHERS]


def open_installation(folder):
    (folder / "files").mkdir(parents=True, exist_ok=True)
    for name in ("db.sqlite3", "db.sqlite3-wal", "secret_key", "config.yaml"):
        (folder / name).touch()
    assert opened(folder, *folder.iterdir()) == [folder, *folder.iterdir()]
    return folder


@pytest.mark.sqlite
@pytest.mark.disk
def test_data_backups_and_exports_are_private_in_folders_that_were_open(tmp_path, usual_umask):
    data, out = tmp_path / "data", tmp_path / "out"
    out.mkdir()
    with Installation(data) as site, site.api() as api:
        project = api.new_project()
        api.upload(project)
        site.manage("backup", str(out / "backup"))
        site.manage("export_project", project, str(out))
        written = [data, *data.rglob("*"), *out.rglob("*")]
        assert opened(*written) == [site.log]
    assert {"db.sqlite3-wal", "notes.txt", "backup", "Roadmap.zip"} <= {path.name for path in written}


def test_any_command_closes_an_existing_installation_and_its_linked_files(tmp_path, usual_umask):
    (tmp_path / "data").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "data/files").symlink_to(tmp_path / "elsewhere")
    data = open_installation(tmp_path / "data")
    (data / "secret_key").write_text("key")
    Installation(data, backends={}).manage("check")
    assert opened(data, *data.iterdir(), tmp_path / "elsewhere") == []


def test_a_folder_that_everyone_shares_stays_open_but_not_the_data_in_it(tmp_path, usual_umask):
    data = open_installation(tmp_path / "data")
    data.chmod(0o1777)
    make_private(data)
    assert (opened(data, *data.iterdir()), open_to_others(data)) == ([data], [])


def test_what_cannot_be_closed_is_named(tmp_path, usual_umask, monkeypatch):
    def refuse(path, mode):
        raise PermissionError

    data = open_installation(tmp_path / "data")
    monkeypatch.setattr(Path, "chmod", refuse)
    make_private(data)
    assert set(open_to_others(data)) == set(data.iterdir())
