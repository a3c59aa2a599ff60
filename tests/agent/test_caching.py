import pytest

from agent import caching, client
from agent.catalog import Model, model_for
from tests import billing
from tests.conversations.talking import texts
from tests.scripted_claude import calls_on_any_wire, says_on_any_wire
from tests.scripted_model import Refusal, calls, delta, says

PROVIDERS = {
    "Anthropic": ("claude-sonnet-5", "/messages", billing.anthropic),
    "OpenRouter": ("anthropic/claude-sonnet-5", "", billing.anthropic),
    "OpenAI": ("gpt-5.6", "/responses", billing.openai),
    "OpenAI's Chat Completions": ("gpt-6", "", billing.openai),
}


@pytest.fixture(params=PROVIDERS.values(), ids=PROVIDERS)
def bill(request, model, configure):
    name, ending, rule = request.param
    configure(model={"base_url": model.url + ending, "name": name, "context_tokens": 200_000})
    model.has_responses, model.bill = True, billing.Bill(rule)
    model.otherwise = model.otherwise_in_background = says_on_any_wire("Done.")
    return model.bill


def test_the_history_is_read_from_the_cache_although_the_project_block_moves(api, model, bill, project):
    document = api.upload(project, "long.txt", "The harbour is deep. " * 400)
    thread = api.new_thread(project)
    # A shorter request than this one would not be cached at all.
    question = "How deep is the harbour? " * 50
    # The third turn is longer than a provider looks back from a breakpoint.
    for rounds in (1, 1, 22, 1):
        model.will(calls_on_any_wire("read_project_document", document_id=document))
        model.will(*[calls_on_any_wire("list_conversation_files")] * (rounds - 1), says_on_any_wire("Deep."))
        assert texts(api.ask(thread, question))[-1] == "Deep."

    charges, starts = bill.charges, (0, 2, 4, 27)
    _first, second, third, fourth = starts
    assert len(charges) == 29
    assert [at for at in range(29) if at not in starts and charges[at].read != charges[at - 1].tokens] == []
    # A turn starts from all that the turn before it had as its history. The rest is the blocks and the question.
    assert charges[third].read > charges[second].tokens - 700
    assert charges[fourth].read > charges[third].tokens - 700


@pytest.mark.parametrize("ending", ["", "/responses"])
def test_openai_gets_a_cache_key_that_stays_with_a_chat(api, model, project, configure, ending):
    configure(model={"base_url": model.url + ending, "name": "gpt-5.6"})
    model.has_responses, model.otherwise = True, says_on_any_wire("Done.")
    for question in ("Bees?", "Wasps?"):
        thread = api.new_thread(project)
        for _ in range(3):
            api.ask(thread, question)

    # A first turn begins with the project's block, and has no history to store.
    _, bees, more_bees, _, wasps, more_wasps = (request["prompt_cache_key"] for request in model.requests)
    assert bees == more_bees != wasps == more_wasps


def test_nothing_is_written_that_no_request_would_read(api, model, bill, project):
    client.stream(model_for(), client.question("Sum it up.", "The harbour is deep. " * 400), seconds=20)
    model.will(Refusal(400, "This model does not support tools"))
    api.ask(api.new_thread(project), "The harbour is deep. " * 400)

    assert [(charge.tokens > 2000, charge.written) for charge in bill.charges] == [(True, 0)] * 2


@pytest.mark.parametrize(
    ("name", "refusal"),
    [("claude-x", "Unknown field: cache_control"), ("gpt-7", "prompt_cache_breakpoint is not supported on this model")],
)
def test_a_server_that_refuses_breakpoints_gets_none_from_then_on(api, model, thread, configure, name, refusal):
    configure(model={"name": name})
    model.otherwise = lambda request: Refusal(400, refusal) if "cache_" in str(request) else says("Done.")
    assert [texts(api.ask(thread))[-1] for _ in range(2)] == ["Done."] * 2
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("host", "name", "expected"),
    [
        ("openrouter.ai", "~anthropic/claude-sonnet-latest", caching.ANTHROPIC),
        ("openrouter.ai", "qwen/qwen3-max", caching.ANTHROPIC),
        ("openrouter.ai", "openai/gpt-5.10", caching.OPENAI),
        ("ours.openai.azure.com", "assistant", caching.OPENAI),
        ("ours.openai.azure.com", "gpt-35-turbo", None),
        ("api.openai.com", "gpt-5.5", None),
        ("openrouter.ai", "google/gemini-3.5-flash", None),
        ("localhost", "gpt-oss:20b", None),
        ("localhost", "qwen/qwen3-8b", None),
        ("localhost", "qwen3-claude-distilled", None),
    ],
)
def test_only_models_that_need_breakpoints_get_them(host, name, expected):
    assert caching.breakpoints_for(Model("main", "main", base_url=f"https://{host}/v1", name=name)) is expected


def test_claude_behind_a_gateway_gets_only_the_current_turns_thinking(api, model, project, configure):
    configure(model={"name": "anthropic/claude-sonnet-5"})
    signed = {"type": "reasoning.text", "text": "Hm.", "signature": "signed", "format": "anthropic-claude-v1"}
    model.will([delta(reasoning="Hm.", reasoning_details=[signed]), *calls("list_project_documents")])
    thread = api.new_thread(project)
    api.ask(thread)
    api.ask(thread)

    [during], [after] = ([m for m in request["messages"] if "tool_calls" in m] for request in model.requests[1:])
    assert during == after | {"reasoning_details": [signed]}
    assert after.keys() == {"role", "content", "tool_calls"}
