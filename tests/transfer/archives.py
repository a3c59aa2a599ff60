"""Exports taken apart, changed and put together again."""

import hashlib
import io
import json
import zipfile
from itertools import cycle

from tests.client import ok


def export(api, project):
    response = api.get(f"/api/projects/{project}/export")
    assert response.status_code == 200, response.text
    return response.content


def send(api, archive):
    archive = zipped(archive) if isinstance(archive, dict) else archive
    return api.post("/api/projects/import", files={"file": ("export.zip", archive)})


def imported(api, archive):
    return ok(send(api, archive), 201)["id"]


def unzipped(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED, entry=zipfile.ZipInfo):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(entry(name), content, method)
    return buffer.getvalue()


def manifest_of(files):
    return json.loads(files["manifest.json"])


def with_manifest(files, change):
    manifest = manifest_of(files)
    change(manifest)
    return files | {"manifest.json": json.dumps(manifest).encode()}


def with_lines(files, change):
    """Changes the first conversation's lines, and keeps their hash right."""
    path = manifest_of(files)["conversations"][0]["messages"]["path"]
    lines = [json.loads(line) for line in files[path].splitlines()]
    change(lines)
    content = "".join(json.dumps(line) + "\n" for line in lines).encode()
    described = {"size_bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    return with_manifest(files | {path: content}, lambda m: m["conversations"][0]["messages"].update(described))


def originals(api, project):
    url = f"/api/projects/{project}/documents"
    return sorted((d["name"], api.get(f"{url}/{d['id']}/content?download=true").content) for d in api.shelf(project))


def with_one_chat(api, contents):
    """The export of a project with one chat, in which user and agent take turns. Its ids are m1, m2 and so on."""
    project = api.new_project("Long chat")
    api.new_thread(project)
    files = unzipped(export(api, project))
    kinds = cycle([{"type": "human"}, {"type": "ai", "response_metadata": {"finish_reason": "stop"}, "tool_calls": []}])
    said = (
        {"id": f"m{seq}", "content": content, "additional_kwargs": {}, **kind}
        for seq, (content, kind) in enumerate(zip(contents, kinds, strict=False), 1)
    )
    stamp = manifest_of(files)["exported_at"]
    lines = ({"seq": seq, "created_at": stamp, "message": message} for seq, message in enumerate(said, 1))
    return zipped(with_lines(files, lambda none: none.extend(lines)))
