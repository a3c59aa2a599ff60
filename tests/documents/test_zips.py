import json
import stat
import struct
import tracemalloc
import zipfile
import zlib

import pytest

from documents.paths import spellings
from documents.zips.entry_names import names_of
from tests.client import ok
from tests.documents.stored import lose
from tests.transfer.archives import export, imported, manifest_of, unzipped, zipped


def send(api, project, files, **fields):
    archive = zipped(files) if isinstance(files, dict) else files
    return api.post(f"/api/projects/{project}/documents/unpack", files={"file": ("site.zip", archive)}, data=fields)


def unpack(api, project, files, **fields):
    response = send(api, project, files, **fields)
    assert response.status_code == 200, response.text
    head, *lines = map(json.loads, response.text.splitlines())
    assert head == {"total": len(lines)}
    return {line["path"]: line["result"] for line in lines}


def download(api, project, **query):
    return api.get(f"/api/projects/{project}/documents/download", params=query)


def test_a_zip_is_one_document_unless_it_is_sent_to_be_unpacked(api, project):
    api.upload(project, "site.zip", zipped({"a.txt": "one"}))
    assert api.paths(project) == ["site.zip"]


def test_each_file_gets_its_folder_and_an_outcome(api, project, configure):
    configure(uploads={"max_file_size": 20})
    litter = ["site/.git/HEAD", "site/.git/config", "site/node_modules/a/b.js", "site/.DS_Store", "__MACOSX/site/._a"]
    files = {"site/": "", "site/a.md": "one", "site\\deep\\b.md": "two", "site/copy.md": "one", "site/empty": ""}

    outcomes = unpack(api, project, files | dict.fromkeys(litter, "x") | {"site/big": "x" * 21}, folder="web")

    assert api.paths(project) == ["web/site/a.md", "web/site/deep/b.md"]
    assert outcomes == {
        **dict.fromkeys(api.paths(project), "added"),
        **dict.fromkeys(["web/site/.git", "web/site/node_modules", "web/site/.DS_Store", "web/__MACOSX"], "skipped"),
        "web/site/copy.md": "twin",
        "web/site/empty": "skipped",
        "web/site/big": "failed",
    }


def test_loose_files_get_a_folder_and_none_leaves_it(api, project):
    def entry(name):
        info = zipfile.ZipInfo(name)
        info.external_attr = (stat.S_IFLNK if name == "link" else stat.S_IFREG) << 16
        return info

    files = {"./a.md": "one", "../up.md": "two", "/etc/root.md": "three", "link": "a.md"}
    assert sorted(unpack(api, project, zipped(files, entry=entry)).values()) == ["added", "failed", "failed", "skipped"]
    assert api.paths(project) == ["site/a.md"]


def test_a_newer_zip_replaces_what_changed_even_if_files_exchanged_their_contents(api, project):
    unpack(api, project, {"s/a": "1", "s/b": "2", "s/c": "3", "s/same": "4"})
    newer = {"s/a": "2", "s/b": "1", "s/c": "new", "s/same": "4"}

    assert unpack(api, project, newer, if_taken="skip") == dict.fromkeys(newer, "taken") | {"s/same": "unchanged"}
    assert unpack(api, project, newer, replace="true") == {
        "s/a": "replaced",
        "s/b": "added",
        "s/c": "replaced",
        "s/same": "unchanged",
    }
    assert unzipped(download(api, project).content) == {path: text.encode() for path, text in newer.items()}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Verträge/Übersicht.txt"]),
        ("cp850", ["Verträge/Übersicht.txt", "Verträge/Kündigung für März.txt"]),
        ("cp866", ["Договоры/Отчёт за март.txt"]),
        ("cp737", ["Συμβόλαια/Αναφορά Μαρτίου.txt"]),
        ("cp862", ["חוזים/דוח חודשי.txt"]),
        ("cp857", ["Sözleşmeler/Şubat ayı raporu.txt"]),
        ("cp874", ["สัญญา/รายงานประจำเดือน.txt"]),
        ("cp720", ["عقود/تقرير شهري.txt"]),
        ("cp852", ["Umowy/Sprawozdanie miesięczne.txt"]),
        ("gbk", ["合同资料/项目计划书.txt", "合同资料/会议记录.txt"]),
        ("cp932", ["資料/会議のまとめ.txt"]),
    ],
)
def test_names_in_an_encoding_that_the_zip_does_not_declare_are_read(api, project, encoding, names):
    stand_ins = {str(number) * len(name.encode(encoding)): name for number, name in enumerate(names, 1)}
    archive = zipped(stand_ins)
    for stand_in, name in stand_ins.items():
        archive = archive.replace(stand_in.encode(), name.encode(encoding))
    unpack(api, project, archive)
    assert api.paths(project) == sorted(names)


def test_a_zip_past_the_limits_or_unreadable_adds_nothing(api, project, configure):
    configure(uploads={"max_import_size": 100_000})
    assert "max_import_size" in ok(send(api, project, {"a": "one", "b": "0" * 100_000}), 413)["detail"]
    assert "not a whole zip" in ok(send(api, project, zipped({"a": "one"})[:-30]), 400)["detail"]
    assert "Deflate" in ok(send(api, project, zipped({"a": "one"}, zipfile.ZIP_BZIP2)), 400)["detail"]
    assert api.shelf(project) == []


def test_a_damaged_entry_is_named_and_the_rest_are_added(api, project):
    archive = zipped({"s/a": "first", "s/b": "second"}, zipfile.ZIP_STORED).replace(b"first", b"fixst")
    assert unpack(api, project, archive) == {"s/a": "failed", "s/b": "added"}


def test_a_folder_or_a_selection_downloads_with_paths_that_unpack_anywhere(api, project):
    paths = ["p/docs/a.md", "p/docs/api/a.md", "p/docs/API/a.md", "p/docs/aux/what?.md", "p/docs/a.md/b.md", "top.md"]
    ids = [api.put_at(project, path) for path in paths]

    response = download(api, project, folder="p/docs")
    files = unzipped(response.content)
    assert "docs.zip" in response.headers["Content-Disposition"]
    assert sorted(files.values()) == sorted(path.encode() for path in paths[:-1])
    assert len({name.casefold() for name in files}) == 5
    assert not any(other.startswith(f"{name}/") for name in files for other in files)
    assert "docs/_aux/what_.md" in files

    assert set(unzipped(download(api, project, ids=f"{ids[0]},{ids[-1]}").content)) == {"p/docs/a.md", "top.md"}
    assert download(api, project, ids=f"{ids[0]},{'0' * 32}").status_code == 404
    assert download(api, project, folder="nowhere").status_code == 404


def test_a_download_names_the_files_that_it_lacks(api, project):
    api.put_at(project, "docs/a.md")
    lose(api.put_at(project, "docs/b.md"))
    files = unzipped(download(api, project, folder="docs").content)
    assert set(files) == {"docs/a.md", "INCOMPLETE.txt"}
    assert b"docs/b.md" in files["INCOMPLETE.txt"]


def test_an_export_has_real_folders_and_an_import_keeps_them(api, project):
    paths = [
        "docs/index.md",
        "docs/api/index.md",
        "Q1: plans/index.md",
        "/".join(["长" * 80] * 4) + "/a.md",
        "index.md",
    ]
    for path in paths:
        api.put_at(project, path)
    archive = export(api, project)

    assert unzipped(archive)["documents/docs/api/index.md"] == b"docs/api/index.md"
    assert manifest_of(unzipped(archive))["documents"][2]["path"] == "documents/Q1_ plans/index.md"
    assert api.paths(imported(api, archive)) == sorted(paths)


def test_a_file_whose_new_content_is_elsewhere_on_the_shelf_is_reported_as_replaced(api, project):
    unpack(api, project, {"s/a": "1", "s/b": "2"})
    assert unpack(api, project, {"s/a": "2", "s/b": "2"}, replace="true") == {"s/a": "replaced", "s/b": "twin"}
    assert api.paths(project) == ["s/a"]


def test_a_file_that_was_reported_as_unchanged_stays_at_its_path(api, project):
    unpack(api, project, {"s/a": "1", "s/b": "2"})
    assert unpack(api, project, {"s/b": "2", "s/a": "2"}, replace="true") == {"s/b": "unchanged", "s/a": "replaced"}
    assert api.paths(project) == ["s/b"]


def test_one_name_beyond_ascii_is_read_among_thousands(api, project):
    litter = {f"docs/node_modules/some-package-{number}/lib/index.js": "x" for number in range(6000)}
    unpack(api, project, zipped(litter | {"docs/@@bersicht.txt": "one"}).replace(b"docs/@@", "docs/Ü".encode()))
    assert api.paths(project) == ["docs/Übersicht.txt"]


@pytest.mark.parametrize(
    ("made_for", "exact", "path"),
    [
        (b"s/_.txt", "s/Ω ა.txt".encode(), "s/Ω ა.txt"),
        (b"s/renamed since.txt", "s/Ω.txt".encode(), "s/_.txt"),
        (b"s/_.txt", b"s/\xff.txt", "s/_.txt"),
        (b"s/_.txt", b"", "s/_.txt"),
    ],
)
def test_the_field_for_a_unicode_path_gives_the_name_if_it_is_sound(made_for, exact, path):
    entry = zipfile.ZipInfo("s/_.txt")
    entry.extra = struct.pack("<HHB", 0x5455, 1, 0)
    entry.extra += struct.pack("<HHBL", 0x7075, 5 + len(exact), 1, zlib.crc32(made_for)) + exact
    assert names_of([entry]) == [path]


def test_a_zip_of_one_loose_file_leaves_its_namesake_on_the_shelf_alone(api, project):
    api.put_at(project, "README.md")
    assert unpack(api, project, {"README.md": "another"}, replace="true") == {"site/README.md": "added"}
    assert (api.paths(project), api.trashed()) == (["README.md", "site/README.md"], [])


@pytest.mark.parametrize("name", ["a/" * 32_000 + "x", "a/" + "x" * 64_000], ids=["deep", "long"])
def test_an_endless_name_is_refused_in_little_memory_and_few_words(api, project, name):
    unpack(api, project, {"a/first": "This one loads the libraries."})
    tracemalloc.start()
    try:
        outcomes = unpack(api, project, {name: "one", "a/b": "two"})
        _now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert outcomes == {f"{name[:100]}…": "failed", "a/b": "added"}
    assert peak < 20_000_000


def test_an_endless_run_of_accents_is_never_sorted(api, project):
    """Sorting this many would hold the process for minutes."""
    accents = "a" + "\u0301" * 300_000 + "\u0316" * 300_000
    assert spellings(accents) == {accents}
    assert "at most" in ok(api.send_file(project, "a.md", "one", folder=accents), 400)["detail"]


def test_a_zip_does_not_replace_its_own_entries(api, project):
    archive = zipped({"d/a.md": "one", "d//a.md": "two", "d/./a.md": "three"})
    api.post(f"/api/projects/{project}/documents/unpack", files={"file": ("d.zip", archive)}, data={"replace": "true"})
    assert (api.paths(project), api.trashed()) == (["d/a.md", "d/a_1.md", "d/a_2.md"], [])


def test_a_token_that_cannot_read_is_not_told_where_the_content_already_is(api, api_for, owner, project):
    api.put_at(project, "secret/plan.md", "same")
    files = {"file": ("d.zip", zipped({"d/a.md": "same"}))}
    route = f"/api/projects/{project}/documents/unpack"
    assert "secret/plan.md" in api.post(route, files=files).text
    reply = api_for(owner, ["projects:write"]).post(route, files=files).text
    assert ('"twin"' in reply, "secret" in reply) == (True, False)
