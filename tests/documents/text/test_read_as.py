import io
import json
import zipfile

import pytest

from conversations.models import ThreadFile
from documents.models import Document
from documents.text import choices, claims, extraction
from tests import samples
from tests.background import run_tasks
from tests.client import ok
from tests.documents.stored import content, keys, row

# A DOS encoding, which is never guessed.
TEXT = "Plzeň;Třebíč\n"
ENCODING = "cp852"
DATA = TEXT.encode(ENCODING)
PAGE = '<p class="note">Gate 4</p>\n<script>open()</script>\n'


def read_as(api, project, document, **choice):
    return api.post(f"/api/projects/{project}/documents/{document}/read-as", json=choice)


def text_of(api, project, document):
    return ok(api.text(project, document))["content"]


@pytest.fixture
def misread(api, project):
    document = api.upload(project, "towns.csv", DATA)
    assert text_of(api, project, document) != TEXT
    run_tasks()
    return document


@pytest.fixture
def mended(api, project, misread):
    ok(read_as(api, project, misread, encoding=ENCODING))
    run_tasks()
    return misread


def test_a_chosen_encoding_replaces_the_guess_in_the_text_and_in_search(api, project, mended):
    read, [listed] = ok(api.text(project, mended)), api.shelf(project)
    assert (read["content"], read["text_encoding"], "note" in read) == (TEXT, ENCODING, False)
    assert listed["read_as"] == {"encoding": ENCODING, "as_source": False}
    assert [hit["text"] for hit in api.search(project, TEXT.split(";")[0])["results"]] == [TEXT]
    assert {key for key in keys() if not key.endswith(".parquet")} == {row(mended).key, row(mended).text_key}
    assert content(api, project, mended).content == DATA


def test_the_choice_can_be_taken_back(api, project, mended):
    assert "read_as" not in ok(read_as(api, project, mended))
    assert "note" in ok(api.text(project, mended))


def test_the_preview_offers_the_choice_and_takes_it(api, pages, project, misread):
    preview = f"/workspace/projects/{project}/documents/{misread}"
    assert all(words in pages.get(preview).text for words in ("Encoding guessed as", f"{preview}/read-as"))
    assert pages.post(f"{preview}/read-as", {"encoding": ENCODING}).status_code == 204
    run_tasks()
    page = pages.get(preview, {"view": "text"}).text
    assert TEXT in page and f'value="{ENCODING}" selected' in page and "Encoding guessed" not in page


def test_a_file_refused_as_binary_can_be_read_as_text(api, project):
    document = api.upload(project, "fields.dat", b"a\x01b\x02c\x01d\x02")
    assert api.text(project, document).status_code == 415
    ok(read_as(api, project, document, encoding="utf-8"))
    assert text_of(api, project, document) == "a\x01b\x02c\x01d\x02"


def test_a_page_can_be_read_as_its_source_and_is_still_not_served_to_run(api, project):
    document = api.upload(project, "index.html", PAGE)
    assert text_of(api, project, document) == "Gate 4\n"
    ok(read_as(api, project, document, as_source=True))
    assert text_of(api, project, document) == PAGE
    assert keys() == {row(document).key}
    assert content(api, project, document).headers["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("name", "head"),
    [("a.html", b'<meta charset="gbk">'), ("a.eml", b"Content-Type: text/plain; charset=gbk\n\n")],
)
def test_a_chosen_encoding_outranks_a_declared_one(api, project, name, head):
    document = api.upload(project, name, head + DATA)
    ok(read_as(api, project, document, encoding=ENCODING))
    assert text_of(api, project, document) == TEXT


@pytest.mark.parametrize(
    ("name", "data", "choice", "status"),
    [
        ("a.pdf", samples.pdf(["Oars"]), {"encoding": "cp1250"}, 400),
        ("a.txt", b"Oars", {"as_source": True}, 400),
        ("a.txt", b"Oars", {"encoding": "rot13"}, 422),
    ],
    ids=["no encoding", "no source", "unknown"],
)
def test_a_choice_that_does_not_fit_changes_nothing(api, project, name, data, choice, status):
    document = api.upload(project, name, data)
    run_tasks()
    assert read_as(api, project, document, **choice).status_code == status
    assert api.shelf(project)[0]["text_status"] == "ready"


def test_a_reading_begun_before_the_choice_does_not_overrule_it(api, project):
    document = api.upload(project, "towns.csv", DATA)
    with claims.claim(Document, document) as begun:
        ok(read_as(api, project, document, encoding=ENCODING))
        extraction.convert_and_publish(begun)
    assert text_of(api, project, document) == TEXT


def test_the_choice_follows_a_file_into_a_chat_its_branch_and_another_shelf(api, model, project, mended, thread):
    ok(api.post(f"/api/projects/{project}/documents/{mended}/attach-to-thread/{thread}"))
    api.ask(thread, "Hello", "towns.csv")
    answer = api.thread(thread)["values"]["messages"][-1]["id"]
    branch = ok(api.post(f"/api/threads/{thread}/branches", json={"message_id": answer}))["thread_id"]
    other, source = api.new_project("Other"), {"thread_id": branch, "kind": "upload", "name": "towns.csv"}
    saved = ok(api.post(f"/api/projects/{other}/documents/from-thread", json=source), 201)["document"]["id"]
    assert text_of(api, other, saved) == TEXT


@pytest.mark.parametrize("through_the_page", [True, False])
def test_a_chats_file_can_be_read_as_chosen(api, pages, thread, through_the_page):
    api.add_file(thread, "towns.csv", DATA)
    preview = f"/workspace/chats/{thread}/files/{ThreadFile.objects.get().pk}"
    if through_the_page:
        pages.post(f"{preview}/read-as", {"encoding": ENCODING})
    else:
        ok(api.post(f"/api/threads/{thread}/uploads/towns.csv/read-as", json={"encoding": ENCODING}))
    run_tasks()
    assert TEXT in pages.get(preview, {"view": "text"}).text


def test_the_choice_survives_export_and_import_and_only_a_chosen_file_has_the_field(api, project, mended):
    api.upload(project, "plain.txt", "Oars")
    archive = api.get(f"/api/projects/{project}/export").content
    listed = json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("manifest.json"))["documents"]
    assert ["read_as" in entry for entry in listed] == [True, False]
    imported = ok(api.post("/api/projects/import", files={"file": ("export.zip", archive)}), 201)["id"]
    [copy] = [each["id"] for each in api.shelf(imported) if each["name"] == "towns.csv"]
    assert text_of(api, imported, copy) == TEXT


def test_an_encoding_is_known_by_its_usual_names():
    aliases = {"Windows-1250": "cp1250", "latin1": "cp1252", "GB2312": "gb18030", "Big5": "big5hkscs", "utf8": "utf-8"}
    aliases |= {"Shift_JIS": "cp932", "EUC-JP": "euc_jis_2004", "EUC-KR": "cp949", "windows-874": "cp874"}
    aliases |= {"ISO-8859-2": "iso8859-2", "UTF-16LE": "utf-16-le", "macintosh": "mac-roman", "IBM850": "cp850"}
    aliases |= {name: name for name in [*choices.ENCODINGS, "unheard of", "\0"]}
    assert {alias: choices.offered_name(alias) for alias in aliases} == aliases


def test_an_encoding_can_go_by_another_name(api, project, misread):
    assert ok(read_as(api, project, misread, encoding="Windows-1250"))["read_as"]["encoding"] == "cp1250"
