import threading
from concurrent.futures import ThreadPoolExecutor

from documents.tables import building
from tests.background import run_tasks
from tests.client import eventually, ok
from tests.documents.tables.asking import SALES, rows


def test_the_list_of_tables_comes_in_pages(api, project):
    for name in "abc":
        api.upload(project, f"{name}.csv", f"{name},n\nx,1\n")
    url = f"/api/projects/{project}/tables"
    whole = ok(api.get(url))["tables"]
    assert [table["table"] for table in whole if not table["auxiliary"]] == ["c", "b", "a"]
    first, last = ok(api.get(url, params={"limit": 2})), ok(api.get(url, params={"offset": 2}))
    assert first["tables"] + last["tables"] == whole
    assert (first["next_offset"], "next_offset" in last) == (2, False)


def test_a_query_does_not_wait_for_other_users_builds_once_its_table_is_there(api, project):
    api.upload(project, "sales.csv", SALES)
    others_are_done = threading.Event()
    for _ in range(2):
        building.builder_threads.submit(others_are_done.wait)
    try:
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(rows, api, project, "SELECT count(*) FROM sales")
            eventually(lambda: building.under_way)
            run_tasks()
            assert answer.result(timeout=30) == [[3]]
    finally:
        others_are_done.set()
        eventually(lambda: not building.under_way)
