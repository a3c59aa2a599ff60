import pytest

from tests.client import ok
from tests.documents.stored import keys, open_request

MULTIPART = "Content-Type: multipart/form-data; boundary=edge"


@pytest.fixture(autouse=True)
def small_limit(configure):
    configure(uploads={"max_file_size": 1024})


def test_the_limit_is_exact(api, project):
    assert "1.0\xa0KB" in ok(api.send_file(project, "a.bin", b"x" * 1025), 413)["detail"]
    assert keys() == set()
    ok(api.send_file(project, "a.bin", b"x" * 1024), 201)


def test_a_declared_oversize_is_refused_before_any_of_the_body_is_sent(api, project):
    with open_request(api, f"POST /api/projects/{project}/documents", MULTIPART, "Content-Length: 1000000") as wire:
        assert wire.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_chunked_oversize_is_refused_before_the_body_ends(api, project):
    with open_request(api, f"POST /api/projects/{project}/documents", MULTIPART, "Transfer-Encoding: chunked") as wire:
        wire.sendall(b"%x\r\n%s\r\n" % (100_000, b"x" * 100_000))
        assert wire.recv(4096).startswith(b"HTTP/1.1 413")
    assert keys() == set()


def test_a_chunked_upload_within_the_limit_is_stored(api, project):
    form = api.build_request("POST", f"/api/projects/{project}/documents", files={"file": ("a.txt", b"streamed")})

    response = api.post(form.url, content=iter([form.read()]), headers={"Content-Type": form.headers["Content-Type"]})

    assert response.request.headers["Transfer-Encoding"] == "chunked"
    assert ok(response, 201)["document"]["size_bytes"] == 8
