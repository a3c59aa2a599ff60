import pytest

from conversations.models import Thread
from tests.client import ok
from tests.conversations.talking import at_once, hold


def search(api, **body):
    return [thread["thread_id"] for thread in ok(api.post("/api/threads/search", json=body))]


def patch(api, thread, **metadata):
    return api.patch(f"/api/threads/{thread}", json={"metadata": metadata})


def test_a_new_thread_shows_its_project_only_in_metadata(api, project):
    metadata = {"colour": "red", "deerflow_project_id": "x", "owner_id": 9, "user_id": 9}
    thread = ok(api.post("/api/threads", json={"project_id": project, "metadata": metadata}))

    assert set(thread) == {"thread_id", "status", "created_at", "updated_at", "metadata", "values", "interrupts"}
    assert thread["metadata"] == {"colour": "red", "deerflow_project_id": project}
    assert (thread["status"], thread["values"]) == ("idle", {"messages": [], "title": None, "artifacts": []})


def test_repeating_an_id_changes_nothing_and_anothers_is_not_found(api, outsider_api, project):
    assert at_once(*[lambda: api.new_thread(thread_id="mine")] * 4) == ["mine"] * 4
    before = api.thread("mine")
    assert ok(api.post("/api/threads", json={"thread_id": "mine", "project_id": project})) == before
    assert outsider_api.post("/api/threads", json={"thread_id": "mine"}).status_code == 404


@pytest.mark.parametrize("thread_id", ["a.b", "x" * 65, "é", "a b"])
def test_a_malformed_id_is_refused(api, thread_id):
    assert api.post("/api/threads", json={"thread_id": thread_id}).status_code == 422
    assert api.get(f"/api/threads/{thread_id}").status_code == 422


def test_only_an_active_project_of_ones_own_takes_threads(api, outsider_api, project):
    thread = api.new_thread()
    ok(api.post(f"/api/projects/{project}/archive"))
    for target in (project, outsider_api.new_project(), "0" * 32):
        assert api.post("/api/threads", json={"project_id": target}).status_code == 404
        assert api.post(f"/api/threads/{thread}/move", json={"project_id": target}).status_code == 404
    assert search(api, project_id=None) == search(api) == [thread]


def test_moving_needs_a_target_and_keeps_the_threads_place(api, project):
    thread = api.new_thread()
    before = api.thread(thread)
    assert api.post(f"/api/threads/{thread}/move", json={}).status_code == 422
    assert api.move(thread, project) == before | {"metadata": {"deerflow_project_id": project}}
    assert ok(patch(api, thread, deerflow_project_id=None))["metadata"] == {"deerflow_project_id": project}
    assert api.move(thread, None) == before


def test_a_move_racing_the_projects_deletion_ends_unassigned(api):
    for _ in range(5):
        project, thread = api.new_project(), api.new_thread()
        moved, deleted = at_once(
            lambda: api.post(f"/api/threads/{thread}/move", json={"project_id": project}),  # noqa: B023
            lambda: api.delete(f"/api/projects/{project}"),  # noqa: B023
        )
        assert (moved.status_code, deleted.status_code) in {(200, 204), (404, 204)}
        assert api.thread(thread)["metadata"] == {}


def test_pinned_threads_come_first_and_archived_ones_leave_the_project_list(api, project):
    old, middle, new = (api.new_thread(project) for _ in range(3))
    updated_at = api.thread(old)["updated_at"]
    assert ok(patch(api, old, deerflow_pinned=True))["updated_at"] == updated_at
    ok(patch(api, middle, deerflow_archived=True))

    assert search(api) == [old, new, middle]
    assert (search(api, archived=True), search(api, archived=False)) == ([middle], [old, new])
    assert [member["thread_id"] for member in ok(api.get(f"/api/projects/{project}/threads"))] == [old, new]
    assert patch(api, new, deerflow_pinned="yes").status_code == 422
    assert api.post("/api/threads/search", json={"archived": "true"}).status_code == 422


def test_search_filters_and_pages(api, outsider_api, model, project):
    member, one, true = api.new_thread(project), api.new_thread(metadata={"n": 1}), api.new_thread(metadata={"n": True})
    outsider_api.new_thread()

    assert search(api, project_id=project) == search(api, metadata={"deerflow_project_id": project}) == [member]
    assert search(api, project_id=None) == [true, one]
    assert search(api, metadata={"n": 1}) == search(api, limit=1, offset=1) == [one]
    hold(api, model, member, text="Plans")
    [busy] = ok(api.post("/api/threads/search", json={"status": "busy"}))
    assert (busy["thread_id"], busy["values"]) == (member, {"title": "Plans"})


@pytest.mark.parametrize(
    ("text", "title"),
    [("# Plan\n the  trip", "Plan the trip"), ("word " * 30, "word " * 11 + "word…"), ("字" * 70, "字" * 59 + "…")],
)
def test_the_first_message_gives_the_title(api, model, text, title):
    thread = api.new_thread()
    api.ask(thread, text)
    assert api.ask(thread, "Later")["title"] == title


def test_a_chosen_title_stays(api, model):
    thread = api.new_thread()
    ok(api.post(f"/api/threads/{thread}/state", json={"values": {"title": "Mine"}}))
    api.ask(thread)

    state = ok(api.get(f"/api/threads/{thread}/state"))
    assert set(state) == {"values", "next", "metadata", "created_at", "tasks"}
    assert state["values"]["title"] == "Mine"


def test_messages_page_in_both_directions(api, model):
    thread = api.new_thread()
    api.ask(thread, "One")
    api.ask(thread, "Two")

    def page(**query):
        return ok(api.get(f"/api/threads/{thread}/messages", params=query))

    everything = page()
    assert [event["event_type"] for event in everything] == ["llm.human.input", "llm.ai.response"] * 2
    assert page(limit=1) == everything[-1:]
    assert page(limit=2, before_seq=everything[3]["seq"]) == page(limit=2, after_seq=everything[0]["seq"])
    assert page(limit=2, after_seq=everything[0]["seq"]) == everything[1:3]


def test_deleting_waits_for_the_run_and_leaves_nothing_to_a_namesake(api, model):
    thread = api.new_thread(thread_id="reused")
    run, gate = hold(api, model, thread, text="Secret")
    assert api.delete("/api/threads/reused").status_code == 409
    gate.open()
    api.join(thread, run)

    assert ok(api.delete("/api/threads/reused"))["success"] is True
    assert not Thread.objects.exists()
    api.ask(api.new_thread(thread_id="reused"), "Fresh")
    assert model.last_messages[1:] == [{"role": "user", "content": "Fresh"}]


def test_a_search_by_ids_gives_only_those_threads(api):
    wanted, _other = api.new_thread(), api.new_thread()
    assert search(api, ids=[wanted, "missing"]) == [wanted]
