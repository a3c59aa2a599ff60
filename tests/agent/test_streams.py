import json

import pytest

from tests.conversations.talking import texts
from tests.scripted_model import Gate, Refusal, delta, says

WORDS = "Grüße aus 北京\u2028und Köln"
EVENT = f"data: {json.dumps(delta('stop', content=WORDS), ensure_ascii=False)}"


@pytest.mark.parametrize("label", ["text/plain", "text/event-stream; charset=ISO-8859-1", "application/octet-stream"])
def test_events_are_read_as_utf8_however_they_are_labelled(api, model, thread, label):
    model.will(Refusal(200, headers={"Content-Type": label}, body=f"{EVENT}\n\n"))
    assert texts(api.ask(thread)) == ["Hello", WORDS]


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("text/event-stream", f"{EVENT}\n\n"),
        ("application/json", json.dumps({"choices": [{"message": {"content": WORDS}, "finish_reason": "stop"}]})),
    ],
    ids=["stream", "whole"],
)
def test_a_byte_order_mark_costs_nothing(api, model, thread, label, body):
    model.will(Refusal(200, headers={"Content-Type": label}, body=f"\ufeff{body}"))
    assert texts(api.ask(thread)) == ["Hello", WORDS]


@pytest.mark.parametrize("sign_of_life", [": processing", "event: ping", "data:", "retry: 3000"])
def test_signs_of_life_between_the_chunks_are_skipped(api, model, thread, sign_of_life):
    body = f"{sign_of_life}\r\n\r\n{EVENT}\r\n\r\n"
    model.will(Refusal(200, headers={"Content-Type": "text/event-stream"}, body=body))
    assert texts(api.ask(thread)) == ["Hello", WORDS]


def test_an_answer_ends_when_it_says_so_though_its_stream_stays_open(api, model, thread, configure):
    configure(model={"timeout_seconds": 10})
    model.will([*says("Whole."), "[DONE]", Gate()])
    state = api.ask(thread)
    assert (texts(state), "__error__" in state) == (["Hello", "Whole."], False)


def test_the_next_answer_uses_the_same_connection(api, model, thread, monkeypatch):
    connections, serve = [], model.server.process_request
    monkeypatch.setattr(model.server, "process_request", lambda *peer: (connections.append(peer), serve(*peer)))
    monkeypatch.setattr("agent.endpoint.SECONDS_TO_END_A_STREAM", 10)
    api.ask(thread)
    api.ask(thread)
    assert (len(model.requests), len(connections)) == (2, 1)


def test_a_redirect_is_followed_with_the_request(api, model, thread):
    model.will(Refusal(307, headers={"Location": "/moved/chat/completions"}))
    assert texts(api.ask(thread)) == ["Hello", "Done."]
    assert model.paths == ["/v1/chat/completions", "/moved/chat/completions"]
    assert model.requests[0] == model.requests[1]
