import gc
import random
from unittest import mock

import pytest

from documents.storage import CHUNK_BYTES, store
from tests import samples
from tests.client import eventually, ok
from tests.documents.stored import content, keys, lose, open_request, resize, row, with_text

BINARY = bytes(range(256))
TABLE = [
    ("a.html", b"<script>1</script>", "attachment", "text/html"),
    ("b.HTM", b"<p>", "attachment", "text/html"),
    ("a.svg", b"<svg/>", "attachment", "image/svg+xml"),
    ("a.xml", b"<a/>", "attachment", "text/xml"),
    ("a.xhtml", b"<html/>", "attachment", "application/xhtml+xml"),
    ("a.txt", b"text", "inline", "text/plain"),
    ("a.md", b"# text", "inline", "text/markdown"),
    ("a.pdf", b"%PDF-1.4", "inline", "application/pdf"),
    ("a.png", b"\x89PNG", "inline", "image/png"),
    ("a.mp3", b"ID3\0", "inline", "audio/mpeg"),
    ("a.mp4", b"\0ftyp", "inline", "video/mp4"),
    ("Makefile", b"all: test", "inline", "text/plain"),
    ("a.unknown", b"windows\r\nlines", "inline", "text/plain"),
    ("a.json", b"{}", "attachment", "application/json"),
    ("b.unknown", BINARY, "attachment", "application/octet-stream"),
    ("a.tar.gz", b"\x1f\x8b" + BINARY, "attachment", "application/octet-stream"),
]


def served_as(response):
    return tuple(response.headers[name].split(";")[0] for name in ("Content-Disposition", "Content-Type"))


def test_each_kind_of_file_is_served_as_is_safe(api, project):
    for name, data, disposition, content_type in TABLE:
        document = api.upload(project, name, data)
        shown, downloaded = content(api, project, document), content(api, project, document, download=True)

        assert (served_as(shown), served_as(downloaded)) == ((disposition, content_type), ("attachment", content_type))
        assert shown.content == downloaded.content == data
        assert shown.headers["X-Content-Type-Options"] == "nosniff"


def test_a_conversion_is_served_once_cached_and_never_started_here(api, project):
    word = samples.docx(["The launch is in May."])
    document = api.upload(project, "plan.docx", word)
    assert content(api, project, document).content == word
    assert keys() == {row(document).key}

    text = ok(eventually(lambda: (read := api.text(project, document)).status_code != 202 and read))["content"]

    converted = content(api, project, document)
    assert (converted.text, served_as(converted)) == (text, ("inline", "text/markdown"))
    assert converted.headers["Content-Disposition"].endswith("plan.docx.md")
    assert content(api, project, document, {"Range": "bytes=4-9"}).text == "launch"
    assert content(api, project, document, original=True).content == word
    assert content(api, project, document, download=True).content == word
    lose(document)
    ok(content(api, project, document), 409)


@pytest.mark.parametrize("damage", [lose, resize])
def test_a_damaged_original_is_never_served(api, project, damage):
    document = with_text(api, project)
    damage(document)

    for response in (content(api, project, document), content(api, project, document, download=True)):
        assert ok(response, 409) == {"detail": "content_missing"}
    ok(api.text(project, document), 409)


@pytest.mark.parametrize("download", [False, True])
def test_byte_ranges(api, project, download):
    size = 3 * CHUNK_BYTES + 5
    data = random.Random(1).randbytes(size)
    document = api.upload(project, "film.mp4", data)

    def ranged(asked, **headers):
        return content(api, project, document, {"Range": asked, **headers}, download=download)

    parts = [("0-0", 0, 1), ("10-19", 10, 20), ("7-", 7, size), ("-4", size - 4, size), (f"-{size + 1}", 0, size)]
    for asked, start, stop in [*parts, (f"9-{2**63 - 1}", 9, size)]:
        response = ranged(f"bytes={asked}")
        assert (response.status_code, response.headers["Content-Range"]) == (206, f"bytes {start}-{stop - 1}/{size}")
        assert response.content == data[start:stop]
    for response in (ranged(f"bytes={size}-"), ranged("bytes=-0")):
        assert (response.status_code, response.headers["Content-Range"]) == (416, f"bytes */{size}")
    for response in (ranged("bytes=5-1"), ranged("bytes=0-1,4-5"), ranged("bytes=0-1", **{"If-Range": '"other"'})):
        assert (response.status_code, response.content) == (200, data)


def test_an_interrupted_download_closes_its_file_at_once(api, project):
    data = bytes(24 * 1024 * 1024)
    document, read, readers = api.upload(project, "film.mp4", data), store().read, []

    def watched(*args):
        # Keeping the reader here rules out its being closed by mere garbage collection.
        readers.append(read(*args))
        return readers[-1]

    gc.disable()
    try:
        with mock.patch.object(store(), "read", watched):
            with open_request(api, f"GET /api/projects/{project}/documents/{document}/content") as wire:
                assert wire.recv(4096).startswith(b"HTTP/1.1 200")
            eventually(lambda: readers[0].gi_frame is None, seconds=10)
    finally:
        gc.enable()
