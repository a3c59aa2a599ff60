from conversations.models import Run
from conversations.runs import live
from conversations.tools.thread_files import FileTools
from tests.client import eventually, ok
from tests.conversations.talking import cancel, hold, retry, roles, texts, versions
from tests.scripted_model import Gate, call, delta, says


def half_answered(api, model, thread):
    run, _gate = hold(api, model, thread, before=["Half"])
    eventually(lambda: live.running[run].draft)
    return run


def test_stop_keeps_the_partial_answer_for_the_next_turn(api, model, thread):
    run = half_answered(api, model, thread)
    cancel(api, thread, run)

    assert api.thread(thread)["status"] == api.runs(thread)[0]["status"] == "interrupted"
    assert api.post(f"/api/threads/{thread}/runs/{run}/cancel").status_code == 409
    api.ask(thread, "Go on")
    assert [message["content"] for message in model.last_messages[1:]] == ["Hello", "Half", "Go on"]


def test_a_silent_model_is_stopped_too(api, model, thread):
    run, _gate = hold(api, model, thread)
    assert ok(api.post(f"/api/threads/{thread}/runs/{run}/cancel?wait=0&action=interrupt"), 202) is None
    assert texts(api.join(thread, run)) == ["Hello"]


def test_a_retry_starts_the_answer_afresh(api, model, thread):
    cancel(api, thread, half_answered(api, model, thread))

    assert texts(retry(api, thread)) == ["Hello", "Done."]
    assert versions(api, thread) == [["Half", "Done."]]
    assert model.requests[1] == model.requests[0]
    assert api.post(f"/api/threads/{thread}/runs", json={"input": None}).status_code == 422


def test_a_new_message_can_interrupt(api, model, thread):
    half_answered(api, model, thread)
    assert texts(api.ask(thread, "No", multitask_strategy="interrupt")) == ["Hello", "Half", "No", "Done."]
    assert [run["status"] for run in api.runs(thread)] == ["success", "interrupted"]


def test_a_stop_from_another_process_arrives_through_the_database(api, model, thread):
    run = half_answered(api, model, thread)
    Run.objects.update(stop_requested=True)
    assert texts(api.join(thread, run)) == ["Hello", "Half"]


def test_stopped_between_two_results_every_call_still_has_one(api, model, thread, monkeypatch):
    def stop_the_run(self, offset, limit):
        for here in live.running.values():
            here.ask_to_stop()
        return {"files": []}

    monkeypatch.setattr(FileTools, "page", stop_the_run)
    made = [call("list_conversation_files"), call("write_output_file", 1, name="a.md", content="x")]
    model.will([delta("tool_calls", tool_calls=made)])
    assert api.ask(thread)["artifacts"] == []
    api.ask(thread, "Go on")

    assert roles(model.requests[-1]) == ["system", "user", "assistant", "tool", "tool", "user"]
    assert [message["tool_call_id"] for message in model.last_messages[3:5]] == [each["id"] for each in made]
    assert "ended before" in model.last_result["error"]


def test_the_limit_on_time_is_named(api, model, thread, configure):
    configure(runs={"timeout_seconds": 1})
    model.will(says(Gate()))

    assert "after 1 seconds" in api.ask(thread)["__error__"]["message"]
    assert api.runs(thread)[0]["status"] == "timeout"


def test_a_server_that_shuts_down_keeps_what_was_said(api, model, thread):
    run = half_answered(api, model, thread)
    live.stop_all()

    state = api.join(thread, run)
    assert (texts(state), state["__error__"]["error"]) == (["Hello", "Half"], "server_stopped")
