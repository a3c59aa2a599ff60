"""What earlier releases exported imports whole."""

import pytest

from tests.background import run_tasks
from tests.operating.upgrades import harbour
from tests.operating.upgrades.loading import FIXTURES, FORMATS
from tests.transfer.archives import imported, manifest_of, unzipped
from transfer.manifest import VERSION


def export_of(format_version):
    return (FIXTURES / str(format_version) / "export.zip").read_bytes()


def test_every_earlier_format_has_a_fixture():
    assert [manifest_of(unzipped(export_of(each)))["version"] for each in range(1, VERSION)] == FORMATS[: VERSION - 1]


@pytest.mark.parametrize("format_version", FORMATS)
def test_an_export_imports_whole_and_its_chats_go_on(api, pages, model, format_version):
    project = imported(api, export_of(format_version))
    run_tasks()
    harbour.check_shelf(api, project)
    harbour.check_chats(api, pages, project, model)
    if format_version > 1:
        harbour.check_folders_and_versions(api, project)
    if format_version > 2:
        harbour.check_corrections(api, project)
    if format_version > 3:
        harbour.check_review(api, project)
