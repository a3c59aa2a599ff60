"""Reviews that run to their end in the test's own process."""

from tests.background import run_tasks
from tests.client import ok
from tests.reviews.reviewing import LAW, started


def reviewed(api, project, columns=(LAW,), **fields):
    review = started(api, project, columns, **fields)
    run_tasks()
    return review


def run_again(review):
    ok(review.post("run"))
    run_tasks()
    return review
