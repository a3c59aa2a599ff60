from functools import partial

import pytest

from documents import notes
from documents.models import Document
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.talking import at_once
from tests.documents.stored import content, keys, purge
from tests.trash.races import closing


def shelf_url(project):
    return f"/workspace/projects/{project}/documents"


def save(pages, project, document, text, **fields):
    return pages.post(f"{shelf_url(project)}/{document}/edit", {"text": text, **fields})


def held(api, project):
    return {each["name"]: content(api, project, each["id"], original=True).content for each in api.shelf(project)}


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Plan", "Plan.md"), ("Mr.Smith", "Mr.Smith.md"), ("a.txt", "a.txt"), ("a.pdf", "a.pdf.md"), ("纪要", "纪要.md")],
)
def test_a_note_is_a_document_that_can_be_found(api, pages, project, typed, name):
    pages.post(f"{shelf_url(project)}/new-note?folder=minutes", {"name": typed, "text": "# Plan\r\nDredge in May."})
    assert (api.paths(project), held(api, project)) == ([f"minutes/{name}"], {name: b"# Plan\nDredge in May."})
    assert api.search(project, "dredge")["results"][0]["name"] == name


def test_a_new_note_asks_before_it_takes_a_name(api, pages, project):
    api.upload(project, "Plan.md", "First")
    assert "Keep both" in pages.post(f"{shelf_url(project)}/new-note", {"name": "Plan", "text": "Second"}).text
    assert held(api, project) == {"Plan.md": b"First"}


def test_saving_replaces_the_document_and_the_earlier_text_is_in_the_trash(api, pages, project):
    first = api.upload(project, "Plan.md", "Dredge in May.")
    assert save(pages, project, first, "Dredge in June.")["Note-Saved"]
    assert (held(api, project), [each["id"] for each in api.trashed()]) == ({"Plan.md": b"Dredge in June."}, [first])
    assert [len(api.search(project, month)["results"]) for month in ("May", "June")] == [0, 1]
    assert "Dredge in June." in pages.get(f"{shelf_url(project)}/{first}/edit", follow=True).text
    assert pages.post(f"/workspace/trash/{first}/restore", {"swap": "on"}).status_code == 200
    assert held(api, project) == {"Plan.md": b"Dredge in May."}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a;é\n1;2\n".encode(), "a;é\n1;3\n".encode()),
        ("a;é\r\n1;2\r\n".encode("utf-8-sig"), "a;é\r\n1;3\r\n".encode("utf-8-sig")),
        ("a;é\r\n1;2\r\n".encode("utf-16"), "a;é\r\n1;3\r\n".encode("utf-8-sig")),
        ("a;café, déjà\r\n1;2\r\n".encode("cp1252"), "a;café, déjà\r\n1;3\r\n".encode("utf-8-sig")),
    ],
    ids=["plain", "windows", "utf-16", "legacy"],
)
def test_line_ends_and_letters_survive_an_edit(api, pages, project, before, after):
    document = api.upload(project, "a.csv", before)
    run_tasks()
    text = pages.get(f"{shelf_url(project)}/{document}/edit").context["text"]
    save(pages, project, document, text.replace("\n", "\r\n"))
    assert api.trashed() == []
    save(pages, project, document, text.replace("2", "3").replace("\n", "\r\n"))
    assert held(api, project) == {"a.csv": after}


def test_a_web_page_is_edited_as_its_source(api, pages, project):
    document = api.upload(project, "a.html", "<p>In <b>May</b></p>")
    run_tasks()
    assert pages.get(f"{shelf_url(project)}/{document}/edit").context["text"] == "<p>In <b>May</b></p>"


def test_what_is_no_text_or_too_long_is_refused(api, pages, project, monkeypatch):
    binary, note = api.upload(project, "a.bin", bytes(range(256))), api.upload(project, "a.md", "Short")
    run_tasks()
    before = held(api, project)
    monkeypatch.setattr(notes, "MAX_BYTES", 300)
    refusals = [save(pages, project, *each) for each in [(binary, "x"), (note, "中" * 101), (note, " \n")]]
    assert ([each.status_code for each in refusals], held(api, project)) == ([400, 413, 400], before)


def test_the_later_of_two_editors_is_shown_the_other_text_and_chooses(api, pages, project, editor):
    first = api.upload(project, "Plan.md", "First")
    save(editor.pages, project, first, "Erin's")
    assert save(editor.pages, project, first, "Erin's")["Note-Saved"]
    refusal = save(pages, project, first, "Mine")
    assert ("erin has saved another version" in refusal.text, "Erin&#x27;s" in refusal.text) == (True, True)
    assert held(api, project) == {"Plan.md": b"Erin's"}

    theirs = refusal.context["newer"].pk
    save(pages, project, first, "Mine", as_copy="on")
    save(pages, project, first, "Both", replaces=theirs)
    assert held(api, project) == {"Plan.md": b"Both", "Plan_1.md": b"Mine"}


def test_of_two_saves_at_once_one_wins(api, owner, project):
    first = api.upload(project, "Plan.md", "First")

    def attempt(text):
        try:
            return notes.save_text(owner, project, first, text).name
        except notes.Outdated:
            return "outdated"

    assert sorted(at_once(*(partial(closing, partial(attempt, text)) for text in "AB"))) == ["Plan.md", "outdated"]
    assert (Document.objects.count(), len(keys())) == (2, 2)


def test_an_edit_follows_a_rename_and_spares_other_documents(api, pages, project):
    first, _namesake = api.upload(project, "Plan.md", "First"), api.upload(project, "Other.md", "Other")
    ok(api.change(project, first, name="Final.md", folder="done"))
    assert save(pages, project, first, "Other").status_code == 409
    save(pages, project, first, "Second")
    assert (api.paths(project), held(api, project)["Final.md"]) == (["Other.md", "done/Final.md"], b"Second")


def test_the_text_can_be_kept_even_if_the_document_was_purged(api, pages, project):
    api.trash(project, first := api.upload(project, "Plan.md", "First"))
    ok(purge(api, first), 204)
    assert "no longer on the shelf" in save(pages, project, first, "Mine").text
    save(pages, project, first, "Mine", as_copy="on")
    assert held(api, project) == {"Note.md": b"Mine"}
