import random
from unittest.mock import ANY

import pytest

from documents.models import Document
from documents.storage import store
from documents.text.slices import BLOCK_CHARS
from tests import samples
from tests.background import run_tasks
from tests.client import ok


def test_a_small_text_is_ready_at_once_and_needs_no_second_copy(api, project):
    document = api.upload(project, "a.md", "# 标题\nText")
    assert api.shelf(project)[0]["text_status"] == "ready"
    assert ok(api.text(project, document, offset=2, limit=2)) == {
        "ref": ANY,
        "document_id": document,
        "name": "a.md",
        "total_chars": 9,
        "offset": 2,
        "returned_chars": 2,
        "truncated": True,
        "content": "标题",
    }
    assert len(list(store().walk(Document.objects.get().namespace))) == 1


@pytest.mark.parametrize("offset", [5, 6, 10**9])
def test_past_the_end_there_is_nothing_more(api, project, offset):
    read = ok(api.text(project, api.upload(project, "a.txt", "12345"), offset=offset))
    assert (read["content"], read["truncated"]) == ("", False)


def test_any_slice_of_a_long_text_is_exact_and_costs_one_short_read(api, project, monkeypatch):
    chance = random.Random(3)
    text = "".join(chance.choices(["plain words ", "é", "上海", "😀", "\n"], k=100_000))
    document, lengths, read = api.upload(project, "long.txt", text), [], type(store()).read
    ok(api.text(project, document))
    monkeypatch.setattr(type(store()), "read", lambda *a: lengths.append(a[-1]) or read(*a))
    offsets = [0, BLOCK_CHARS - 1, BLOCK_CHARS, len(text) - 10, *chance.sample(range(len(text)), 10)]
    for offset in offsets:
        got = ok(api.text(project, document, offset=offset, limit=5000))
        assert (got["content"], got["total_chars"]) == (text[offset : offset + 5000], len(text))
    assert len(lengths) == len(offsets)
    assert max(lengths) < len(text.encode()) / 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_files_read_like_clean_ones(api, project, encoding):
    content = "Délai: 15 octobre\r\n00123\r\n".encode(encoding)
    document = api.upload(project, "NOTE.TXT", content)
    read = ok(api.text(project, document))
    assert read["content"] == "Délai: 15 octobre\n00123\n"
    assert "text_encoding" not in read
    assert api.get(f"/api/projects/{project}/documents/{document}/content").content == content


def test_a_guessed_encoding_is_named(api, project):
    text = "客户名称,城市,备注\n北方贸易有限公司,哈尔滨,每月结算一次\n南方电子股份公司,深圳,需要提前付款\n"
    read = ok(api.text(project, api.upload(project, "客户.csv", text.encode("gbk"))))
    assert (read["content"], read["text_encoding"]) == (text, "gb18030")
    assert "Read as…" in read["note"]
    assert api.shelf(project)[0]["text_encoding"] == "gb18030"


def test_an_offset_maps_to_its_page(api, project):
    document = api.upload(project, "a.PDF", samples.pdf(["First things.", "Second things.", "Third things."]))
    whole = ok(api.text(project, document))
    assert whole["pages"] == [1, 3]
    assert ok(api.text(project, document, offset=whole["content"].index("Second"), limit=6))["pages"] == [2, 2]


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("a.bin", random.Random(1).randbytes(2000), "none", "binary"),
        ("a.pdf", samples.pdf(["Secret"], password="open sesame"), "failed", "password"),
        ("a.docx", samples.docx(["Cut short"])[:3000], "failed", "damaged"),
    ],
    ids=["binary", "password", "damaged"],
)
def test_a_refusal_names_its_cause(api, project, name, content, status, cause):
    refusal = ok(api.text(project, api.upload(project, name, content)), 415)["detail"]
    assert cause in refusal
    assert "attach-to-thread" in refusal
    [listed] = api.shelf(project)
    assert listed["text_status"] == status
    assert cause in listed["text_error"]


def test_conversion_can_be_turned_off_and_on_again(api, project, configure):
    configure(uploads={"auto_convert_documents": False})
    document = api.upload(project, "a.docx", samples.docx(["Terms of hire"]))
    run_tasks()
    assert "uploads.auto_convert_documents" in ok(api.text(project, document), 415)["detail"]
    assert ok(api.text(project, api.upload(project, "a.txt", "a\r\nb")))["content"] == "a\nb"
    configure(uploads={"auto_convert_documents": True})
    assert "Terms of hire" in ok(api.text(project, document))["content"]
    run_tasks()
    assert api.search(project, "hire")["results"][0]["document_id"] == document


def test_lost_converted_text_is_made_again(api, project):
    document = api.upload(project, "a.docx", samples.docx(["Terms of hire"]))
    before = ok(api.text(project, document))
    store().delete(Document.objects.get().text_key)
    assert ok(api.text(project, document)) == before


def test_converted_text_is_not_served_once_the_original_is_gone(api, project):
    document = api.upload(project, "a.docx", samples.docx(["Terms of hire"]))
    ok(api.text(project, document))
    store().delete(Document.objects.get().key)
    assert ok(api.text(project, document), 409) == {"detail": "content_missing"}
