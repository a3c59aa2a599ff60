import pytest

from tests.background import run_tasks


@pytest.mark.parametrize(("name", "words"), [("call.MP3", "sound or video"), ("logs.tar.gz", "an archive")])
def test_a_recording_or_an_archive_is_called_that_and_gets_no_advice_on_encodings(api, pages, project, name, words):
    document = api.upload(project, name, bytes(range(256)) * 9)
    run_tasks()
    assert words in api.shelf(project)[0]["text_error"]
    assert "Read as" not in pages.get(f"/workspace/projects/{project}/documents/{document}").text
