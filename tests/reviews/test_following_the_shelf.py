import pytest

from reviews.models import Cell, Review, Row
from tests.background import run_tasks
from tests.client import ok
from tests.reviews.finishing import reviewed, run_again
from tests.reviews.reviewing import CAP, CAPPED, LAW, OHIO, TEXAS

pytestmark = pytest.mark.usefixtures("model")


def restore(api, document, **body):
    return ok(api.post(f"/api/trash/documents/{document}/restore", json=body))


def test_a_new_document_is_offered_and_only_it_is_read(api, project, model):
    first = api.put_at(project, "deals/a.txt", TEXAS)
    review, selection = reviewed(api, project, folder="deals"), reviewed(api, project, document_ids=[first])
    api.put_at(project, "deals/b.txt", OHIO)
    api.put_at(project, "other/c.txt")
    assert (review.get()["next_run"]["new"], selection.get()["next_run"]["new"]) == (1, 0)
    assert run_again(review).values() == {"a.txt": ("found", "Texas"), "b.txt": ("found", "Ohio")}
    assert len(model.requests) == 3


def test_a_trashed_documents_row_leaves_returns_and_is_erased_by_a_purge(api, project):
    document = api.upload(project, "a.txt", TEXAS)
    api.upload(project, "b.txt", OHIO)
    review = reviewed(api, project)
    before = review.rows()
    api.trash(project, document)
    assert list(review.rows()) == ["b.txt"]
    assert review.sql("SELECT Law FROM review_contracts")["rows"] == [["Ohio"]]
    restore(api, document)
    assert review.rows() == before
    api.trash(project, document)
    ok(api.post(f"/api/trash/documents/{document}/purge"), 204)
    assert list(Cell.objects.values_list("quote", flat=True)) == [OHIO]


def test_a_document_restored_into_another_project_has_no_row(api, project):
    document = api.upload(project, "a.txt", TEXAS)
    review = reviewed(api, project)
    api.trash(project, document)
    restore(api, document, project_id=api.new_project())
    assert review.rows() == {}


def test_a_replaced_document_is_offered_and_its_corrections_say_so(api, project):
    old = api.upload(project, "a.txt", f"{TEXAS} {CAPPED}")
    review = reviewed(api, project, [LAW, CAP], document_ids=[old])
    ok(review.change_cell(old, "Cap", value=7))
    new = api.upload(project, "a.txt", f"{OHIO} {CAPPED}", replace="true")
    ok(api.post(f"/api/trash/documents/{old}/purge"), 204)
    assert [row["document_id"] for row in review.get()["rows"]] == [new]
    assert (review.get()["next_run"]["replaced"], review.cell()["status"]) == (1, "pending")
    run_again(review)
    assert (review.cell()["value"], review.cell("Cap")["value"]) == ("Ohio", 7)
    assert "document was replaced" in review.cell("Cap")["cause"]
    assert review.get()["next_run"]["documents"] == 0


@pytest.mark.parametrize("twin_has_a_row", [False, True])
def test_a_document_that_merges_into_its_twin_keeps_its_corrections(api, project, twin_has_a_row):
    old = api.upload(project, "a.txt", TEXAS)
    review = reviewed(api, project)
    ok(review.change_cell(old, "Law", value="Mine"))
    api.trash(project, old)
    api.upload(project, "b.txt", TEXAS)
    if twin_has_a_row:
        run_again(review)
    assert restore(api, old)["outcome"] == "merged"
    assert (review.values(), review.cell()["cause"]) == ({"b.txt": ("corrected", "Mine")}, "")


def test_a_file_that_is_read_anew_is_offered_again(api, project, model):
    document = api.upload(project, "a.txt", f"Caf\xe9 cr\xe8me. {TEXAS}".encode("cp1252"))
    review = reviewed(api, project)
    ok(api.post(f"/api/projects/{project}/documents/{document}/read-as", json={"encoding": "cp1251"}), 200, 202)
    run_tasks()
    assert review.get()["next_run"]["documents"] == 1
    assert (run_again(review).cell()["status"], len(model.requests)) == ("found", 2)


def test_a_deleted_review_waits_in_the_trash(api, project):
    api.upload(project, "a.txt", TEXAS)
    review = reviewed(api, project)
    before = review.get()
    ok(api.delete(review.url), 204)
    ok(api.get(review.url), 404)
    assert ok(api.get(f"/api/projects/{project}/tables"))["tables"] == []
    assert [each["id"] for each in ok(api.get("/api/trash/reviews"))["reviews"]] == [review.id]
    ok(api.post(f"/api/trash/reviews/{review.id}/restore"))
    assert review.get() == before
    ok(api.post(f"/api/trash/reviews/{review.id}/purge"), 404)
    ok(api.delete(review.url), 204)
    assert ok(api.post("/api/trash/purge")) == {"purged": 1}
    assert not (Review.objects.exists() or Row.objects.exists() or Cell.objects.exists())
    assert api.paths(project) == ["a.txt"]


def test_the_sweep_erases_an_expired_review(api, project):
    api.upload(project, "a.txt", TEXAS)
    ok(api.delete(reviewed(api, project).url), 204)
    Review.objects.update(trashed_at="2001-01-01T00:00Z")
    assert ok(api.get("/api/trash/reviews")) == {"reviews": []}
    assert not Review.objects.exists()


def test_a_review_goes_and_returns_with_its_project(api, project):
    api.upload(project, "a.txt", TEXAS)
    review = reviewed(api, project)
    before = review.get()
    ok(api.delete(f"/api/projects/{project}"), 204)
    ok(api.get(review.url), 404)
    ok(api.post(f"/api/trash/projects/{project}/restore"))
    assert review.get() == before
    ok(api.delete(f"/api/projects/{project}"), 204)
    ok(api.post(f"/api/trash/projects/{project}/purge"), 204)
    assert not (Review.objects.exists() or Cell.objects.exists())


def test_a_review_follows_its_folder_when_that_or_one_above_it_is_renamed(api, project, model):
    api.put_at(project, "in/2026/a.txt", TEXAS)
    reviews = [reviewed(api, project, folder=folder) for folder in ("in", "in/2026")]
    ok(api.post(f"/api/projects/{project}/folders/move", json={"folder": "in", "to": "signed/out"}))
    api.put_at(project, "signed/out/2026/b.txt", OHIO)
    told = [(state["folder"], state["next_run"]["new"]) for state in (review.get() for review in reviews)]
    assert told == [("signed/out", 1), ("signed/out/2026", 1)]
