import pytest

from agent import client
from agent.catalog import Model
from agent.dialects import Dialect
from tests.conversations.talking import texts
from tests.scripted_model import Refusal, says


def bound(host, context_tokens, words):
    model = Model("main", "main", base_url=f"https://{host}/api/v1", name="any", context_tokens=context_tokens)
    return Dialect().attempt(model, client.question("Rules", "abcde " * words)).body.get("max_tokens")


def test_openrouter_gets_a_bound_that_fits_beside_the_request():
    assert bound("openrouter.ai", 200_000, words=10) == 16_384
    assert 6000 < bound("openrouter.ai", 32_768, words=13_000) < 32_768 - 26_000
    assert bound("model.test", 200_000, words=10) is None


@pytest.mark.parametrize(("affordable", "answer"), [(5000, "Done."), (200, "Hello")])
def test_a_low_balance_shortens_the_bound_for_one_call(api, model, thread, affordable, answer):
    refusal = Refusal(
        402, f"This request requires more credits, or fewer max_tokens. You can only afford {affordable}."
    )
    model.will(refusal, lambda request: says("Done.") if request["max_tokens"] <= affordable else refusal)
    state = api.ask(thread)
    assert (texts(state)[-1], "used up" in str(state)) == (answer, affordable == 200)

    model.script.clear()
    api.ask(thread)
    assert "max_tokens" not in model.requests[-1]


def test_a_bound_that_no_provider_meets_is_dropped(api, model, thread, monkeypatch):
    monkeypatch.setattr(Model, "is_on_openrouter", True)
    model.will(Refusal(404, "No endpoints found that can handle the requested parameters."))
    assert texts(api.ask(thread))[-1] == "Done."
    assert [request.get("max_tokens") for request in model.requests] == [16_384, None]
