import pytest

from tests.background import run_tasks
from tests.reviews.reviewing import TEXAS, Reviewed, is_review_call, started


@pytest.mark.parametrize("role", ["viewer", None])
def test_a_review_stops_when_its_starter_may_no_longer_edit(api, project, editor, model, role):
    api.upload(project, content=TEXAS)
    review = Reviewed(api, project, started(editor.api, project).id)
    api.set_role(project, "erin", role) if role else api.remove_member(project, "erin")
    run_tasks()
    assert (review.get()["status"], "can no longer edit" in review.get()["cause"]) == ("stopped", True)
    assert not any(map(is_review_call, [*model.requests, *model.background_requests]))
