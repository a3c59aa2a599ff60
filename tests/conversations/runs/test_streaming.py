import pytest

from conversations.models import Run
from conversations.runs import following, live
from tests.client import eventually, frames, message, ok
from tests.conversations.talking import hold, texts
from tests.scripted_model import Gate, Refusal, calls, delta, says

MODES = ["values", "messages-tuple", "updates"]


def opened(api, thread, **options):
    return api.stream("POST", f"/api/threads/{thread}/runs/stream", json=message("Hello") | options)


def streamed(api, thread, **options):
    with opened(api, thread, **options) as response:
        return list(frames(response))


def rejoined(api, thread, run, last_id=None, modes=("messages-tuple",)):
    headers = {"Last-Event-ID": last_id} if last_id else {}
    return api.stream("GET", f"/api/threads/{thread}/runs/{run}/stream", params={"stream_mode": modes}, headers=headers)


def text_of(received):
    return "".join(data[0]["content"] for name, data, _id in received if name == "messages")


def next_text(stream):
    return next(frame for frame in stream if frame[0] == "messages")


def test_values_is_the_default_and_carries_the_whole_state(api, model, thread):
    api.ask(thread, "Earlier")
    model.will(calls("write_output_file", name="a.md", content="x"))
    with opened(api, thread) as response:
        first, *values, last = frames(response)

    run = api.runs(thread)[0]["run_id"]
    assert response.headers["Content-Location"] == f"/api/threads/{thread}/runs/{run}"
    assert (first[:2], last[:2]) == (("metadata", {"run_id": run, "thread_id": thread}), ("end", None))
    assert [len(data["messages"]) for _name, data, _id in values] == [3, 4, 5, 6]
    assert values[-1][1] == api.thread(thread)["values"]


def test_updates_name_the_step(api, model, thread):
    model.will(calls("list_conversation_files"))
    updates = [data for name, data, _id in streamed(api, thread, stream_mode="updates") if name == "updates"]

    _asked, call, result, answer = api.thread(thread)["values"]["messages"]
    steps = [("model", call), ("tools", result), ("model", answer)]
    assert updates == [{node: {"messages": [said]}} for node, said in steps]


def test_text_arrives_while_it_is_written(api, model, thread):
    model.will(says("One\u2028", "\ud83d", gate := Gate(), "\ude00 two"))
    with opened(api, thread, stream_mode="messages-tuple") as response:
        stream = frames(response)
        chunk = next_text(stream)[1][0]
        gate.open()
        assert (chunk["content"], text_of(stream)) == ("One\u2028", "😀 two")
    assert chunk["id"] == api.thread(thread)["values"]["messages"][-1]["id"]


def test_a_failure_is_an_error_frame_before_the_end(api, model, thread):
    model.will(Refusal(400, "No such model"))
    *_, error, end = streamed(api, thread)
    assert (error[0], error[1]["name"], end[0]) == ("error", "model_error", "end")
    assert "No such model" in error[1]["message"]


@pytest.mark.parametrize("from_the_database", [False, True])
def test_resuming_in_the_middle_of_an_answer_repeats_and_loses_nothing(
    api, model, thread, monkeypatch, from_the_database
):
    if from_the_database:
        monkeypatch.setattr(following, "live", type("AnotherProcess", (), {"running": {}}))
    run, first = hold(api, model, thread, before=["One "], then=says("two ", second := Gate(), "three"))
    with rejoined(api, thread, run) as response:
        had = next_text(frames(response))
    first.open()
    with rejoined(api, thread, run, had[2]) as response:
        stream = frames(response)
        more = next_text(stream)
        second.open()
        assert [text_of([had]), text_of([more]), text_of(stream)] == ["One ", "two ", "three"]

    with rejoined(api, thread, run, had[2]) as response:
        assert text_of(frames(response)) == "two three"


def test_a_finished_run_replays_from_any_frame(api, model, thread):
    model.will([delta(reasoning_content="Hm."), delta(content="Looking."), *calls("list_conversation_files")])
    run = api.start(thread)
    api.join(thread, run)

    def replay(last_id):
        with rejoined(api, thread, run, last_id, MODES) as response:
            return [frame for frame in frames(response) if frame[2]]

    whole = replay(None)
    assert len(whole) == 10
    assert replay("nonsense") == whole
    for at, (_name, _data, last_id) in enumerate(whole, 1):
        assert replay(last_id) == whole[at:]


def test_a_quiet_stream_sends_comments(api, model, thread, monkeypatch):
    monkeypatch.setattr(following, "IDLE_SECONDS", 0.05)
    run, _gate = hold(api, model, thread)
    with rejoined(api, thread, run) as response:
        assert next(line for line in response.iter_lines() if line.startswith(":")) == ": idle"


def test_disconnecting_stops_the_run_and_keeps_its_words(api, model, thread):
    model.will(says("Half", Gate(), " more"))
    with opened(api, thread, stream_mode="messages-tuple") as response:
        next_text(frames(response))

    eventually(lambda: api.thread(thread)["status"] == "interrupted")
    assert texts(api.thread(thread)["values"]) == ["Hello", "Half"]


def test_a_run_asked_to_continue_outlives_the_connection(api, model, thread):
    model.will(says("Half", gate := Gate(), " more"))
    with opened(api, thread, stream_mode="messages-tuple", on_disconnect="continue") as response:
        next_text(frames(response))
    run = Run.objects.get().pk
    eventually(lambda: not live.running[run].followers)
    gate.open()

    assert texts(api.join(thread, run)) == ["Hello", "Half more"]


def test_a_follower_never_sees_a_later_thread_of_the_same_id(api, outsider_api, model, monkeypatch):
    asleep, read = Gate(), following.stored_progress

    def read_then_oversleep(*arguments):
        progress = read(*arguments)
        asleep.reached.set()
        asleep.opened.wait(20)
        return progress

    api.ask(api.new_thread(thread_id="reused"))
    eventually(lambda: not live.running)
    monkeypatch.setattr(following, "stored_progress", read_then_oversleep)
    with api.stream("GET", f"/api/threads/reused/runs/{Run.objects.get().pk}/join") as response:
        asleep.wait_until_reached()
        monkeypatch.undo()
        api.purge_thread("reused")
        outsider_api.ask(outsider_api.new_thread(thread_id="reused"), "Private")
        asleep.open()
        response.read()

    assert response.json() == {"messages": [], "title": None, "artifacts": []}


def test_rejoining_names_an_unsupported_mode(api, model, thread):
    run = api.start(thread)
    assert "debug" in str(ok(api.get(f"/api/threads/{thread}/runs/{run}/stream?stream_mode=debug"), 422))


def test_a_long_chat_streams_its_whole_state_only_first_and_last(api, model, thread, configure):
    configure(model={"context_tokens": 2_000_000})
    for _ in range(3):
        api.ask(thread, "x" * 400_000)
    model.will(*[calls("list_conversation_files")] * 3, says("The end."))
    with api.stream("POST", f"/api/threads/{thread}/runs/stream", json=message("Go")) as response:
        states = [data for name, data, _id in frames(response) if name == "values"]
    assert [texts(state)[-1] for state in states] == ["Go", "The end."]
    assert states[-1] == api.thread(thread)["values"]


def test_saving_the_context_repeats_no_text(api, model, project):
    model.will(says("One", gate := Gate(), " two"))
    with opened(api, api.new_thread(project), stream_mode="messages-tuple") as response:
        stream = frames(response)
        first = next_text(stream)
        gate.open()
        assert text_of([first, *stream]) == "One two"
