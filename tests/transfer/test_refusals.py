"""Each refusal names its cause, and `refusal` checks that it left nothing behind."""

import errno
import io
import random
import zipfile
from contextlib import suppress

import pytest

from core.errors import DomainError
from projects.models import Project
from tests.transfer.archives import imported, originals, with_lines, with_manifest, zipped
from tests.transfer.leftovers import refusal
from transfer import unfinished
from transfer.importing import import_project

GUESTS = "conversations/When is the launch_/uploads/guests.csv"


def without(files, path):
    return {name: content for name, content in files.items() if name != path}


def put(*path):
    *steps, key, value = path

    def change(data):
        for step in steps:
            data = data[step]
        data[key] = value

    return change


def locked(archive):
    return archive.replace(b"PK\1\2\x14\3\x14\0\0", b"PK\1\2\x14\3\x14\0\1")


def test_a_broken_or_edited_zip(api, version_1):
    files, stored = version_1, zipped(version_1, zipfile.ZIP_STORED)
    for archive, cause in [
        (b"", "not a whole zip"),
        (zipped(files)[:-100], "not a whole zip"),
        ({"notes.txt": b"Hello"}, "no manifest.json"),
        ({"manifest.json": b'{"name": "a browser extension"}'}, "format: Field required"),
        ({"manifest.json": b"[" * 100_000}, "Invalid JSON"),
        ({f"{folder}/{name}": content for folder in "ab" for name, content in files.items()}, "several exports"),
        (locked(zipped(files)), "password"),
        (zipped(files, zipfile.ZIP_BZIP2), "compression method"),
        (stored.replace(b"name\nAda\n", b"name\nEve\n"), f"damaged at “{GUESTS}”"),
        (without(files, GUESTS), f"“{GUESTS}” was removed"),
        (files | {GUESTS: b"name\nEve\n"}, f"“{GUESTS}” was changed"),
        (files | {"documents/plan.txt": b"Longer than it used to be, by far."}, "“documents/plan.txt” was changed"),
        (files | {"instructions.md": b"Be long."}, "“instructions.md” was changed"),
        (files | {"documents/new.txt": b"Added."}, "“documents/new.txt” was added"),
    ]:
        assert cause in refusal(api, archive)


def test_an_invalid_manifest(api, version_1):
    for change, cause in [
        (put("version", 5), "version 5. Upgrade"),
        (put("version", "1"), "version"),
        (put("project", "owner", "someone"), "project.owner"),
        (put("project", "name", " "), "project.name"),
        (put("project", "presentation", {"a": "\0"}), "NUL"),
        (put("project", "created_at", "0001-01-01T00:00:00+14:00"), "project.created_at"),
        (put("facts", 0, "content", "one\n- forged"), "one line"),
        (put("documents", 0, "name", "../../secret_key"), "slash"),
        (put("documents", 0, "summary", "one\u2028two"), "one line"),
        (put("documents", 0, "size_bytes", -1), "documents.0.size_bytes"),
        (lambda m: m["documents"].append(m["documents"][0] | {"id": "0" * 32}), "document hash"),
        (lambda m: m["conversations"].append(m["conversations"][0]), "conversation id first-chat"),
        (put("conversations", 0, "files", 1, "name", "guests.csv"), "uploads/guests.csv appears 2 times"),
        (put("conversations", 0, "summary_through", 999), "past the last message"),
    ]:
        assert cause in refusal(api, with_manifest(version_1, change))


def test_an_invalid_message(api, version_1):
    # Lines 0 and 1 are a question and its search results, 2 is a question, and calls and results take turns from 3.
    for change, cause in [
        (put(0, "message", "type", "system"), "messages.jsonl:1"),
        (put(0, "message", "content", [{"type": "image_url"}]), "valid string"),
        (put(0, "message", "content", "\0"), "NUL"),
        (put(0, "message", "id", '"><script>'), "id"),
        (put(1, "message", "additional_kwargs", "search_results", 0, "document_id", "../x"), "document_id"),
        (put(2, "message", "additional_kwargs", "files", 0, "size", "1"), "size"),
        (put(2, "seq", 1), "seq does not rise"),
        (put(3, "message", "tool_calls", 0, "args", {"a": float("nan")}), "not finite"),
        (put(3, "message", "additional_kwargs", {"partial": True}), "whole answer"),
        (put(6, "message", "content", '{"results": [{}]}'), "messages.jsonl:7"),
        (put(7, "message", "tool_calls", 0, "args", {}), "messages.jsonl:9"),
        (put(8, "message", "content", "not JSON"), "Invalid JSON"),
        (lambda lines: lines.pop(0), "starts with the user's message"),
        (lambda lines: lines.pop(3), "answers no call"),
        (lambda lines: lines.pop(4), "has no result"),
        (lambda lines: lines.__delitem__(slice(4, None)), "has no result"),
    ]:
        assert cause in refusal(api, with_lines(version_1, change))


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("transfer.limits.MESSAGE_BYTES", 300, "300\xa0bytes"),
        ("transfer.limits.MANIFEST_BYTES", 1000, "manifest is too large"),
        ("documents.zips.reader.DIRECTORY_BYTES", 500, "files"),
    ],
)
def test_past_a_fixed_limit(api, version_1, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limit, value)
    assert cause in refusal(api, version_1, 413)


def test_past_a_configured_limit(api, version_1, configure):
    configure(uploads={"max_import_size": 1_000_000})
    assert "uploads.max_import_size" in refusal(api, version_1 | {"zeros": bytes(2_000_000)}, 413)
    many_times = with_manifest(version_1, put("conversations", 0, "files", 0, "size_bytes", 1_000_000))
    assert "uploads.max_import_size" in refusal(api, many_times, 413)
    configure(uploads={"max_file_size": 100})
    assert "预算.bin” is larger than 100" in refusal(api, version_1, 413)


def test_a_failure_at_the_very_end_leaves_nothing(api, version_1, monkeypatch):
    def disk_full(project_id):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(unfinished, "finish", disk_full)
    assert "disk is full" in refusal(api, version_1, 507)


def test_random_damage_is_refused_or_harmless(api, owner, version_1):
    archive, chance = zipped(version_1), random.Random(1)
    expected = originals(api, imported(api, archive))
    for _ in range(300):
        damaged = bytearray(archive)
        for _ in range(12):
            damaged[-chance.randrange(1, chance.choice([1200, len(archive)]))] = chance.randrange(256)
        with suppress(DomainError):
            import_project(owner, io.BytesIO(damaged))
    assert all(originals(api, project.pk) == expected for project in Project.objects.all())
