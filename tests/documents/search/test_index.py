import io
import zlib

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.models import Document, Passage, PostingBlock
from documents.search import index, postings
from documents.storage import store
from documents.text.extraction import resume_unfinished
from tests.background import queued, run_tasks
from tests.client import ok

NOTHING_SEARCHED = {"results": [], "documents_matched": 0, "documents_searched": 0, "languages": []}


def test_a_document_leaves_with_the_trash_and_returns_wherever_it_is_restored(api, project):
    document, other = api.upload(project), api.new_project("Other")
    entries = list(PostingBlock.objects.values_list("pk", "keys"))
    api.trash(project, document)
    assert api.search(project, "launch") == NOTHING_SEARCHED | {"pending": 0}
    ok(api.post(f"/api/trash/documents/{document}/restore", json={"project_id": other}))
    assert api.search(project, "launch")["results"] == []
    assert api.search(other, "launch")["results"][0]["document_id"] == document
    assert (list(PostingBlock.objects.values_list("pk", "keys")), queued()) == (entries, [])


def test_a_long_text_is_indexed_in_batches_without_gap_or_repeat(api, project, monkeypatch):
    monkeypatch.setattr(index, "BATCH_CHARS", 5000)
    text = "".join(f"Entry {number} of the harbour log.\n" for number in range(2000))
    ok(api.text(project, api.upload(project, "log.txt", text.replace("\n", "\r\n"))))
    for task, arguments in queued() * 2:
        task(*arguments)
    assert api.search(project, "1999")["pending"] == 1
    run_tasks()
    assert "".join(Passage.objects.order_by("offset").values_list("text", flat=True)) == text
    assert "Entry 1999" in api.search(project, "1999")["results"][0]["text"]


def test_reindex_builds_it_again(api, project):
    api.upload(project)
    before = api.search(project, "launch")
    Passage.objects.update(text="garbled")
    assert api.search(project, "launch") != before
    call_command("reindex", stdout=(out := io.StringIO()))
    assert api.search(project, "launch") == before
    assert "1 of 1" in out.getvalue()


def test_every_way_of_deleting_a_file_takes_it_out_of_the_index(api, project, thread):
    purged, merged = api.upload(project, "a.txt", "purged"), api.upload(project, "b.txt", "merged")
    for document in (purged, merged):
        api.trash(project, document)
    kept, other_thread = api.upload(project, "c.txt", "merged"), api.new_thread()
    for chat in (thread, other_thread):
        api.add_file(chat, "d.txt", "attached")
    run_tasks()
    assert Passage.objects.count() == 5

    ok(api.post(f"/api/trash/documents/{purged}/purge"), 204)
    ok(api.post(f"/api/trash/documents/{merged}/restore"))
    ok(api.delete(f"/api/threads/{thread}/uploads/d.txt"))
    api.purge_thread(other_thread)
    for model in (Passage, PostingBlock):
        assert set(model.objects.values_list("file_id", flat=True)) == {kept}


def test_a_rebuild_says_so_and_goes_past_a_lost_text(api, pages, project):
    for number in range(3):
        api.upload(project, f"{number}.txt", f"launch {number}")
    for document in Document.objects.all():
        index.forget(document)
    assert api.search(project, "launch") == NOTHING_SEARCHED | {"pending": 3, "rebuilding": 3}
    assert "being rebuilt" in pages.get(f"/workspace/projects/{project}/documents?q=launch").text

    store().delete_tree(Document.objects.order_by("pk")[0].namespace)
    resume_unfinished()
    run_tasks()
    found = api.search(project, "launch")
    assert (len(found["results"]), found["pending"]) == (2, 1)


def test_a_text_with_too_many_terms_for_keys_of_their_own_is_found_all_the_same(api, project):
    codes = [f"part{number:05}" for number in range(postings.MAX_TERMS_WITH_OWN_KEYS)]
    api.upload(project, "parts.txt", " ".join(codes))
    assert sum(len(block.keys.split()) for block in PostingBlock.objects.all()) <= 1024
    for code in codes[::97]:
        assert code in api.search(project, code)["results"][0]["text"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.dictionaries(st.text(min_size=1), st.dictionaries(st.integers(0, 0xFFFF), st.integers(0, 255), min_size=1)))
def test_blocks_give_back_the_postings_that_went_in(held):
    by_term = {term: (sorted(at), bytearray(at[number] for number in sorted(at))) for term, at in held.items()}
    blocks = postings.blocks_of("file", "scope", 0, by_term)
    for term, strengths in held.items():
        wanted = [postings.hash_of(term)]
        [(_hash, *found)] = [each for block in blocks for each in postings.unpack(block.postings, wanted)]
        assert dict(zip(*found, strict=True)) == strengths


@pytest.mark.parametrize(("stored", "asked"), [("plumless", "buckeroo"), ("codding", "gnu")])
def test_a_word_does_not_bring_the_passages_of_one_with_the_same_checksum(stored, asked):
    assert zlib.crc32(stored.encode()) == zlib.crc32(asked.encode())
    [block] = postings.blocks_of("file", "scope", 0, {stored: ([0], bytearray([9]))})
    assert [len(list(postings.unpack(block.postings, [postings.hash_of(word)]))) for word in (stored, asked)] == [1, 0]
