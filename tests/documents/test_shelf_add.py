import os

import pytest
from django.core.management import CommandError, call_command

from tests.documents.stored import archive, content, lose


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "deep/.git").mkdir(parents=True)
    for name, text in {"a.txt": "one", "deep/报告.md": "two", "deep/copy.txt": "one", "deep/.git/HEAD": "x"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    return tmp_path


def test_a_folder_is_added_once_however_often_the_command_runs(api, project, folder, capsys):
    call_command("shelf_add", "owner", "Roadmap", folder)
    first, shelf = capsys.readouterr().out, api.shelf(project)
    call_command("shelf_add", "owner", project, folder)

    assert {d["name"]: content(api, project, d["id"]).text for d in shelf} == {"a.txt": "one", "报告.md": "two"}
    assert "copy.txt: on the shelf as a.txt" in first
    assert first.endswith("added: 2, present: 1, skipped: 2, failed: 0\n")
    assert capsys.readouterr().out.endswith("added: 0, present: 3, skipped: 2, failed: 0\n")
    assert api.shelf(project) == shelf


def test_a_bad_file_is_named_with_its_cause_and_the_rest_are_added(api, project, tmp_path, capsys, configure):
    configure(uploads={"max_file_size": 10})
    lose(api.upload(project, content="damaged"))
    files = {"big.txt": "x" * 11, "empty.txt": "", "CON.txt": "x", "twin.txt": "damaged", "z.txt": "fine"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    os.mkfifo(tmp_path / "pipe")

    with pytest.raises(CommandError, match="not added"):
        call_command("shelf_add", "owner", project, tmp_path / "absent.txt", tmp_path)

    output = capsys.readouterr().out
    causes = ["big.txt: Too large", "empty.txt: The file is empty", "CON.txt: Windows"]
    for cause in [*causes, "absent.txt: No such file", "pipe: Not a regular", "added: 1,", "present: 1,", "failed: 5"]:
        assert cause in output
    assert [(row["name"], row["content_missing"]) for row in api.shelf(project)] == [
        ("z.txt", False),
        ("notes.txt", False),
    ]


@pytest.mark.parametrize(
    ("flags", "said", "paths"),
    [
        ([], "on the shelf as a_1.txt", ["a.txt", "a_1.txt"]),
        (["--if-taken", "skip"], "skipped: 1", ["a.txt"]),
        (["--if-taken", "replace"], "is in the trash", ["a.txt"]),
    ],
)
def test_a_taken_path_is_never_shared(api, project, folder, capsys, flags, said, paths):
    api.put_at(project, "a.txt", "other")
    call_command("shelf_add", "owner", project, folder / "a.txt", *flags)
    assert said in capsys.readouterr().out
    assert (api.paths(project), len(api.trashed())) == (paths, "replace" in flags)


def test_an_unusable_user_or_project_is_explained(api, outsider_api, project, folder):
    twin, old, foreign = api.new_project("Roadmap"), api.new_project("Old"), outsider_api.new_project()
    archive(api, old)

    for user, wanted, complaint in [
        ("nobody", project, "no user named nobody"),
        ("owner", "Roadmap", f"(?s)several projects.*{project}.*{twin}"),
        ("owner", foreign, "no project"),
        ("owner", "Old", "archived"),
    ]:
        with pytest.raises(CommandError, match=complaint):
            call_command("shelf_add", user, wanted, folder)
    assert api.shelf(project) == api.shelf(twin) == outsider_api.shelf(foreign) == []
