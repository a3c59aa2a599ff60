"""The number of queries must not grow with the shelf."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.runs.admission import start_run
from conversations.runs.run_request import RunRequest, UserMessage


def test_lists_and_admission_cost_the_same_queries_on_a_larger_shelf(api, pages, owner, project, model):
    def counts(first, last):
        for number in range(first, last):
            api.upload(project, f"{number}.txt", f"kept {number}")
            api.trash(project, api.upload(project, f"old-{number}.txt", f"old {number}"))
        thread, found = api.new_thread(project), []
        for path in (f"/api/projects/{project}/documents", f"/api/projects/{project}/threads", "/api/trash/documents"):
            with CaptureQueriesContext(connection) as queries:
                assert pages.get(path).status_code == 200
            found.append(len(queries))
        with CaptureQueriesContext(connection) as queries:
            run = start_run(owner, thread, RunRequest([UserMessage("Hello")]))
        api.join(thread, run.pk)
        return [*found, len(queries)]

    few = counts(0, 2)
    assert all(few)
    assert counts(2, 12) == few
