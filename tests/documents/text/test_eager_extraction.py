import pytest

from documents.sandbox import client
from documents.text import eager_extraction
from tests import samples
from tests.client import eventually, ok


@pytest.fixture(autouse=True)
def serving(monkeypatch):
    monkeypatch.setenv(eager_extraction.ENABLING_VARIABLE, "1")
    monkeypatch.setattr(client, "pool", pool := client.ConverterPool())
    yield
    with eager_extraction.busy:
        pool.stop()


def test_the_converter_starts_when_a_page_says_that_a_file_is_being_chosen(pages):
    assert not client.is_warm()
    pages.post("/workspace/expect-upload")
    assert client.is_warm()


def test_an_upload_is_read_without_waiting_for_the_task_cluster(api, project):
    api.upload(project, "lease.pdf", samples.pdf(["Oars"]))
    eventually(lambda: api.shelf(project)[0]["text_status"] == "ready")


def test_whoever_asks_for_the_text_meanwhile_gets_it_from_that_reading(api, project):
    lease = api.upload(project, "lease.pdf", samples.pdf(["Oars"]))
    assert "Oars" in ok(api.text(project, lease))["content"]
    eventually(lambda: not eager_extraction.in_progress)
