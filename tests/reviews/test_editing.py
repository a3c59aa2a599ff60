import pytest

from tests.background import run_tasks
from tests.client import ok
from tests.reviews.finishing import reviewed, run_again
from tests.reviews.reviewing import CAP, CAPPED, LAW, TEXAS, columns_asked, started


@pytest.fixture
def document(api, project, model):
    return api.upload(project, "a.txt", f"{TEXAS} {CAPPED}")


def test_a_correction_outlasts_every_run_and_can_be_undone(api, project, document):
    review = started(api, project)
    ok(review.change_cell(document, "Law", value="Texas, USA"))
    run_tasks()
    ok(api.patch(review.column_url("Law"), json={"question": "Whose law applies?"}))
    cell = run_again(review).cell()
    assert (cell["status"], cell["value"]) == ("corrected", "Texas, USA")
    assert "question was changed" in cell["cause"]
    assert ok(review.change_cell(document, "Law", checked=True))["cause"] == ""
    undone = ok(review.change_cell(document, "Law", undo_correction=True))
    assert (undone["status"], undone["value"], undone["checked"]) == ("found", "Texas", False)


def test_a_correction_has_the_columns_type_or_no_value(api, project, document):
    review = reviewed(api, project, [CAP])
    assert "not a number" in ok(review.change_cell(document, "Cap", value="plenty"), 422)["detail"]
    assert ok(review.change_cell(document, "Cap", value=0))["value"] == 0
    assert ok(review.change_cell(document, "Cap", value=None))["value"] is None


def test_only_an_answer_can_be_checked_and_a_new_question_unchecks_it(api, project, document):
    review = started(api, project)
    ok(review.change_cell(document, "Law", checked=True), 409)
    run_tasks()
    assert ok(review.change_cell(document, "Law", checked=True))["checked"]
    ok(api.patch(review.column_url("Law"), json={"question": "Which court?"}))
    cell = review.cell()
    assert (cell["status"], cell["value"], cell["quote"], cell["checked"]) == ("pending", None, None, False)


def test_only_a_new_or_reworded_column_is_asked_for(api, project, document, model):
    review = reviewed(api, project)
    ok(review.post("columns", **CAP), 201)
    run_again(review)
    ok(api.patch(review.column_url("Cap"), json={"name": "Limit"}))
    run_again(review)
    ok(api.patch(review.column_url("Law"), json={"question": "Whose law?"}))
    run_again(review)
    assert list(map(columns_asked, model.requests)) == [["Law"], ["Cap"], ["Law"]]
    assert review.cell("Limit")["value"] == 1500.5


def test_a_new_type_that_would_lose_a_correction_is_refused(api, project, document):
    review = reviewed(api, project)
    ok(review.change_cell(document, "Law", value="Texas"))
    assert "would be lost" in ok(api.patch(review.column_url("Law"), json={"type": "number"}), 422)["detail"]
    ok(review.change_cell(document, "Law", value="12"))
    ok(api.patch(review.column_url("Law"), json={"type": "number"}))
    assert review.cell()["value"] == 12


def test_a_removed_column_comes_back_with_its_cells_and_the_last_one_stays(api, project, document):
    review = reviewed(api, project, [LAW, CAP])
    before, url = review.rows(), review.column_url("Law")
    ok(api.delete(url), 204)
    assert list(review.rows()["a.txt"]) == ["Cap"]
    ok(api.delete(review.column_url("Cap")), 422)
    ok(api.post(f"{url}/restore"))
    assert review.rows() == before


def test_a_removed_column_is_offered_again_and_returns_beside_one_of_its_name(api, pages, project, model):
    document = api.upload(project, "a.txt", TEXAS)
    review = reviewed(api, project, [LAW, CAP])
    ok(review.change_cell(document, "Law", value="Utah"))
    ok(api.delete(removed := review.column_url("Law")), 204)
    assert "needs a column" in ok(api.delete(review.column_url("Cap")), 422)["detail"]
    ok(review.post("columns", **LAW), 201)
    assert f"{removed.rpartition('/')[2]}/restore" in pages.get(f"/workspace/reviews/{review.id}/columns").text
    ok(api.post(f"{removed}/restore"))
    assert review.cell("Law (2)")["value"] == "Utah"
