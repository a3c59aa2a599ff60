"""Files that an older reader read are read again."""

import html
import re
from datetime import timedelta
from pathlib import Path
from unittest import mock

import pytest
from django.db import connection
from django.utils import timezone

from documents import tasks
from documents.models import Document
from documents.readers.results import Cause, Converted, Refusal
from documents.sandbox import client
from documents.storage import store
from documents.text import publishing, reading, rereading, scanning
from tests import samples
from tests.background import queued, run_tasks
from tests.client import ok
from tests.documents.stored import bytes_at, keys, lose, put, restore, row
from tests.scripted_model import calls

OLD, NEW = "The ferry costs 4045 crowns.\n", "The ferry costs 45 crowns.\n"


@pytest.fixture
def read_long_ago(api, project):
    def store_with(old_text, name="fares.docx", data=None, pages=()):
        def older_reader(source, name, target: Path, *_):
            if isinstance(old_text, Cause):
                raise Refusal(old_text)
            target.write_bytes(old_text.encode())
            return Converted(None, list(pages), plain=False)

        with mock.patch.object(client, "convert", older_reader):
            document = api.upload(project, name, data or samples.docx([NEW.strip()]))
            run_tasks()
        Document.objects.update(text_version=0, text_read_at=None)
        return document

    return store_with


def upgrade():
    rereading.queue_outdated()
    run_tasks()


def served(api, project, document):
    return ok(api.text(project, document))["content"], [hit["text"] for hit in api.search(project, "ferry")["results"]]


def test_the_old_text_serves_until_the_new_one_replaces_it_at_once(api, project, read_long_ago, monkeypatch):
    document, settle, seen = read_long_ago(OLD), publishing.settle, []
    [before] = api.shelf(project)

    def watched(*arguments):
        seen.append(served(api, project, document))
        settle(*arguments)
        seen.append(served(api, project, document))

    monkeypatch.setattr(publishing, "settle", watched)
    upgrade()
    assert seen == [(OLD, [OLD]), (NEW, [NEW])]
    assert api.shelf(project) == [before]
    assert keys() == {row(document).key, row(document).text_key}
    rereading.queue_outdated()
    assert queued() == []


def test_a_reader_who_holds_the_old_row_gets_the_new_text(api, project, read_long_ago):
    held = row(read_long_ago(OLD))
    upgrade()
    assert reading.from_text(held, reading.slice_of)["content"] == NEW
    assert queued() == []


def test_the_old_text_stays_if_the_new_reading_fails(api, project, read_long_ago):
    document = read_long_ago(OLD, data=samples.docx(["Cut short"])[:900])
    upgrade()
    assert served(api, project, document) == (OLD, [OLD])
    assert not rereading.outdated(Document).exists()


def test_an_error_with_one_file_does_not_hold_up_the_others(read_long_ago):
    first, _second = sorted(read_long_ago(OLD, data=samples.docx([word])) for word in ("Oars", "Sails"))
    with mock.patch.object(client, "convert", wraps=client.convert, side_effect=[PermissionError, mock.DEFAULT]):
        upgrade()
    assert [file.pk for file in rereading.outdated(Document)] == [first]


def test_text_that_comes_out_the_same_is_left_alone(read_long_ago):
    before = row(read_long_ago(NEW))
    upgrade()
    assert (row(before.pk).text_key, row(before.pk).text_read_at) == (before.text_key, None)
    assert not rereading.outdated(Document).exists()


def test_a_file_that_was_refused_gets_its_text(api, project, read_long_ago):
    document = read_long_ago(Cause.DAMAGED)
    upgrade()
    assert served(api, project, document) == (NEW, [NEW])


def test_a_scan_is_read_again_in_turns(api, project, read_long_ago, monkeypatch):
    document = read_long_ago(OLD, "fares.pdf", samples.scanned_pdf(["Seven crates arrived", "Nine barrels left"]))
    monkeypatch.setattr(rereading, "TASK_SECONDS", 0)
    monkeypatch.setattr(scanning, "TASK_SECONDS", 0)
    for _turn in range(2):
        rereading.read_outdated(Document._meta.label)
    assert (row(document).scan_done, served(api, project, document)) == (1, (OLD, [OLD]))
    run_tasks()
    assert api.search(project, "barrels")["results"][0]["page"] == 2


def test_it_gives_way_to_a_new_file_that_is_being_read(api, project, read_long_ago):
    document, new = read_long_ago(OLD), api.upload(project, "new.docx", samples.docx(["Oars"]))
    Document.objects.filter(pk=new).update(text_claim="busy", text_claimed_until=timezone.now() + timedelta(hours=1))
    rereading.read_outdated(Document._meta.label)
    assert (served(api, project, document)[0], queued()[-1][0]) == (OLD, tasks.read_outdated)


def test_a_document_in_the_trash_is_read_again_once_restored(api, project, read_long_ago):
    api.trash(project, document := read_long_ago(OLD))
    upgrade()
    ok(restore(api, document))
    run_tasks()
    assert served(api, project, document) == (NEW, [NEW])


def test_it_waits_for_a_lost_original_and_for_conversion_to_be_turned_on(api, project, read_long_ago, configure):
    document = read_long_ago(OLD)
    original = bytes_at(row(document).key)
    lose(document)
    upgrade()
    put(row(document).key, original)
    configure(uploads={"auto_convert_documents": False})
    upgrade()
    assert served(api, project, document) == (OLD, [OLD])
    configure(uploads={"auto_convert_documents": True})
    upgrade()
    assert served(api, project, document) == (NEW, [NEW])


def test_a_pending_file_whose_original_is_lost_says_so_and_is_read_when_it_is_back(api, project):
    document = api.upload(project, "fares.docx", original := samples.docx([NEW.strip()]))
    lose(document)
    run_tasks()
    [listed] = api.shelf(project)
    assert listed["text_status"] == "failed" and "lost" in listed["text_error"]
    assert not api.search(project, "ferry")["pending"]
    put(row(document).key, original)
    assert ok(api.text(project, document))["content"] == NEW


def test_no_checksum_is_worked_out_inside_a_transaction(api, project, read_long_ago, monkeypatch):
    storage, placed, in_transaction = store(), [], []
    checksum, place = storage.checksum, storage.place
    monkeypatch.setattr(
        storage, "checksum", lambda path: in_transaction.append(connection.in_atomic_block) or checksum(path)
    )

    def watched(source, key, known=None):
        placed.append((connection.in_atomic_block, known is not None))
        place(source, key, known)

    monkeypatch.setattr(storage, "place", watched)
    lose(read_long_ago(OLD, data=(original := samples.docx(["Oars"]))))
    ok(api.send_file(project, "again.docx", original))
    assert placed == [(False, False), (True, True), (True, True)]
    assert not any(in_transaction)


FILLER = [f"Clause {number} concerns berth {number * 7} and the upkeep of its fenders." for number in range(40)]
CITED = (
    "The harbour master may close the northern quay in a storm, and owes no refund of fees for the days on which it is "
    "closed. A tenant who moors there at such a time does so at their own risk, and pays for any damage to the piles, "
    "the ladders and the lamps, within thirty days of the survey."
)


@pytest.fixture
def source_after_upgrade(api, pages, model, project, read_long_ago):
    """The page that an answer's source opens, once the document that it cites has been read again."""

    def open_it(old_passage, new_paragraphs):
        read_long_ago("\n\n".join([*FILLER[:4], old_passage, *FILLER[20:]]), data=samples.docx(new_paragraphs))
        thread = api.new_thread(project)
        model.will(calls("search_project_documents", query="storm refund", limit=1))
        api.ask(thread)
        upgrade()
        [link] = set(re.findall(r'href="([^"]*offset=[^"]*)"', pages.get(f"/workspace/chats/{thread}").text))
        return pages.get(html.unescape(link)).text

    return open_it


@pytest.mark.parametrize(
    "old_passage",
    [CITED, CITED.replace("harbour", "har- bour").replace("northern quay", "| north ern | quay |").replace("any ", "")],
    ids=["moved", "misread"],
)
def test_an_old_source_opens_at_its_passage(source_after_upgrade, old_passage):
    page = source_after_upgrade(old_passage, [*FILLER[:20], CITED, *FILLER[20:]])
    assert re.findall(r"<mark>(.*?)</mark>", page, re.S) == [CITED.removesuffix(".")]


def test_an_old_source_whose_passage_is_gone_says_so_and_marks_nothing(source_after_upgrade):
    page = source_after_upgrade(CITED, FILLER)
    assert "was not found again" in page and "<mark>" not in page


def test_a_chart_that_was_stored_as_its_markup_is_read_again_as_its_words(api, project):
    with mock.patch("documents.filetypes.needs_converter", return_value=False):
        document = api.upload(project, "fares.svg", '<svg><text x="1">Ferry fares</text></svg>')
        run_tasks()
    Document.objects.update(text_version=2)
    assert "<svg>" in served(api, project, document)[0]
    upgrade()
    text, [hit] = served(api, project, document)
    assert text.startswith("Ferry fares\n")
    assert "<" not in hit
