import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.client import ok


def test_an_upload_says_what_became_of_it(api, project):
    def outcome(name, content, **fields):
        reply = api.send_file(project, name, content, folder="./docs/", **fields)
        return tuple(ok(reply, 201 if reply.status_code == 201 else 200)["outcome"].values())

    assert outcome("a.md", "one") == ("added", "")
    assert outcome("a.md", "one") == ("unchanged", "")
    assert outcome("b.md", "one") == ("twin", "Already there as “docs/a.md”")
    assert outcome("a.md", "two", if_taken="rename") == ("added", "Added as “docs/a_1.md”")
    assert outcome("a.md", "three", replace="true") == ("replaced", "")
    assert outcome("a.md", "two", replace="true") == ("replaced", "Moved here from “docs/a_1.md”")


@pytest.mark.parametrize(
    ("name", "content", "status", "result"),
    [("a.md", b"other", 409, "taken"), ("b.md", b"", 400, "skipped"), ("CON.md", b"other", 400, "failed")],
)
def test_the_page_is_told_what_became_of_a_refused_upload(api, pages, project, name, content, status, result):
    api.upload(project, "a.md", "one")
    sent = {"file": SimpleUploadedFile(name, content), "if_taken": "skip"}
    reply = pages.post(f"/api/projects/{project}/documents", sent)
    assert (reply.status_code, reply.json()["outcome"]["result"]) == (status, result)
    assert ok(api.send_file(project, name, content, if_taken="skip"), status).keys() == {"detail"}
