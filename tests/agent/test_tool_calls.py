import json

import pytest

from tests.conversations.talking import texts
from tests.scripted_model import call, delta

LIST, WRITE = "list_conversation_files", "write_output_file"
A, B = (json.dumps({"name": name, "content": "x"}) for name in ("a.md", "b.md"))


def part(name=None, arguments=None, **fields):
    function = {key: value for key, value in {"name": name, "arguments": arguments}.items() if value is not None}
    return delta(tool_calls=[{"function": function, **fields}])


def play(api, model, *parts):
    model.will([*parts, delta("stop")])
    state = api.ask(api.new_thread())
    assert texts(state)[-1] == "Done."
    return state


@pytest.mark.parametrize(
    "parts",
    [
        [part(WRITE, index=0, id="a"), part(WRITE, index=1, id="b"), part(None, A, index=0), part(None, B, index=1)],
        [part(WRITE, A, id="a"), part(WRITE, B[:9], id="b"), part(None, B[9:])],
        [part(WRITE, A, id=""), part(WRITE, B, id="")],
        [part(WRITE, A, index=0), part(WRITE, B, index=0)],
        [part(WRITE, A, index=0, id="same"), part(WRITE, B, index=1, id="same")],
        [part(WRITE, A[:9], index=0, id="a"), part(WRITE, A[9:], index=0, id="a"), part(WRITE, B, index=1, id="b")],
        [part(WRITE, json.loads(A), index=0, id="a"), part(WRITE, json.loads(B), index=1, id="b")],
    ],
    ids=["interleaved", "no index", "no index or id", "one index", "one id", "name repeated", "objects"],
)
def test_several_calls_in_one_turn_are_each_run_and_answered(api, model, parts):
    assert [path[-4:] for path in play(api, model, *parts)["artifacts"]] == ["a.md", "b.md"]

    asked, *results = model.last_messages[2:]
    ids = [each["id"] for each in asked["tool_calls"]]
    assert ids == [result["tool_call_id"] for result in results]
    assert len(set(ids) - {""}) == 2


@pytest.mark.parametrize("arguments", [None, "", " ", "null", "{}"])
def test_empty_arguments_mean_the_defaults(api, model, arguments):
    play(api, model, part(LIST, arguments, index=0, id="a"))
    assert model.last_result["total"] == 0
    assert model.last_messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    "arguments",
    ['{"name": "a', "[1]", '{"name": "a\\u0000"}', '{"name": 1e999}', "[" * 100_000],
    ids=["cut", "list", "NUL", "infinite", "deep"],
)
def test_invalid_arguments_are_explained_and_never_sent_back(api, model, arguments):
    play(api, model, part(WRITE, arguments, index=0, id="a"))
    assert "takes: name, content" in model.last_result["error"]
    assert model.last_messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_a_missing_argument_is_named(api, model):
    play(api, model, delta(tool_calls=[call(WRITE, name="a.md")]))
    assert "content: Field required" in model.last_result["error"]


def test_an_unknown_tool_is_answered_with_the_nearest(api, model):
    play(api, model, delta(tool_calls=[call("write_file")]))
    assert f"The tools are: {WRITE}" in model.last_result["error"]


def test_a_tool_that_crashes_is_logged_and_the_run_goes_on(api, model, monkeypatch, caplog):
    monkeypatch.setattr("conversations.files.in_order", lambda files: 1 / 0)
    play(api, model, delta(tool_calls=[call(LIST)]))
    assert "failed on the server" in model.last_result["error"]
    assert "ZeroDivisionError" in caplog.text


def test_a_call_cut_off_by_the_length_limit_gets_one_more_chance(api, model):
    model.otherwise = [part(WRITE, A[:20], index=0, id="a"), delta("length")]
    state = api.ask(api.new_thread())

    assert "cut off at your output limit" in model.last_result["error"]
    assert "cut off twice" in state["__error__"]["message"]
    assert (len(model.requests), state["artifacts"]) == (2, [])
