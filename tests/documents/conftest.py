import io

import pytest
from django.core.management import call_command


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture(params=["here", "on a server"])
def sync(request, api, site, project, disk, monkeypatch):
    monkeypatch.setenv("DEERFLOW_TOKEN", api.token)
    monkeypatch.setenv("no_proxy", "*")

    def run(*flags, directory=disk):
        output = io.StringIO()
        user = "owner" if request.param == "here" else f"{site}/"
        call_command("shelf_sync", user, "Roadmap", directory, *flags, stdout=output, stderr=output)
        return output.getvalue()

    return run
