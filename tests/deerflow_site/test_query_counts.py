"""The number of queries must be small, and must not grow with the shelf."""

from collections import Counter
from threading import current_thread

from django.db import connection
from django.db.backends.signals import connection_created
from django.test.utils import CaptureQueriesContext

from conversations.runs.admission import start_run
from conversations.runs.run_request import RunRequest, UserMessage
from tests.scripted_model import Gate, says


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


def test_the_model_waits_for_one_connection_and_few_queries(api, owner, project, model):
    api.upload(project)
    thread, connected = api.new_thread(project), []

    def note_connection(**_signal):
        connected.append(current_thread().name)

    connection_created.connect(note_connection)  # The signal holds it weakly, so it ends with the test.

    def statements_until_the_model_is_called():
        gate = Gate()
        model.will([gate, *says("Done.")])
        connected.clear()
        with CaptureQueriesContext(connection) as queries:
            run = start_run(owner, thread, RunRequest([UserMessage("Hello")]))
        gate.wait_until_reached()
        assert "run" not in connected
        gate.open()
        api.join(thread, run.pk)
        assert "run" in connected
        return Counter(query["sql"].split()[0] for query in queries)

    writes = {"BEGIN": 1, "INSERT": 2, "UPDATE": 1, "COMMIT": 1}
    assert statements_until_the_model_is_called() == {"SELECT": 10, **writes}
    assert statements_until_the_model_is_called() == {"SELECT": 11, **writes}
