import html
import json
import re

import pytest

from agent.catalog import model_for
from tests.scripted_claude import blocks_in, claude, thinks, uses
from tests.scripted_model import Refusal, able, says

PAGE = "/workspace/settings/model"


@pytest.fixture
def form(scripted_model):
    return {"base_url": scripted_model.url, "name": "scripted", "context_tokens": ""}


@pytest.fixture
def try_out(pages, staff, scripted_model, form):
    scripted_model.otherwise = scripted_model.otherwise_in_background = able

    def submit():
        text = pages.post(PAGE, form | {"action": "test"}).text
        return text, json.loads(html.unescape(re.search('data-suggested="(.*?)"', text)[1]))

    return submit


def test_a_model_counts_as_tested_until_its_address_key_or_name_changes(pages, form, try_out):
    _text, found = try_out()
    assert (found["tools"], found["vision"], "search_first" in found) == (True, True, False)
    pages.post(PAGE, form)
    assert "Not tested" in pages.get(PAGE).text

    pages.post(PAGE, form | {"tested": found["tested"]})
    assert "Not tested" not in pages.get(PAGE).text
    for change in ({"name": "another"}, {"api_key": "sk-new"}):
        pages.post(PAGE, form | {"tested": found["tested"]} | change)
        assert not model_for().is_tested


def test_a_server_that_fails_on_the_tools_result_fails_the_test(try_out, scripted_model):
    scripted_model.will(able, Refusal(400, "Unknown role: tool"))
    text, found = try_out()
    assert "Unknown role: tool" in text
    assert found == {"tested": ""}


@pytest.mark.parametrize("script", [[says("It is 123.")], [able, says("I cannot say.")]], ids=["no call", "unused"])
def test_search_first_is_suggested_for_a_model_that_does_not_use_its_tool(try_out, scripted_model, script):
    scripted_model.will(*script)
    _text, found = try_out()
    assert (found["tools"], found["search_first"]) == (True, True)


def test_a_server_without_tools_passes_without_them(try_out, scripted_model):
    scripted_model.will(Refusal(400, "registry/library/gemma:2b does not support tools"))
    scripted_model.will_in_background(says("OK"))
    _text, found = try_out()
    assert (found["tools"], found["search_first"], bool(found["tested"])) == (False, True, True)


@pytest.mark.parametrize("reply", [Refusal(400, "Images are not supported"), says("Red, green, blue or yellow.")])
def test_a_model_that_refuses_or_guesses_at_a_picture_does_not_see(try_out, scripted_model, reply):
    scripted_model.will_in_background(reply)
    _text, found = try_out()
    assert (found["vision"], bool(found["tested"])) == (False, True)


def test_an_outage_says_nothing_about_pictures(try_out, scripted_model, monkeypatch):
    monkeypatch.setattr("agent.client.RETRY_PAUSES", ())
    scripted_model.otherwise_in_background = Refusal(503)
    assert "vision" not in try_out()[1]


def listing(**fields):
    return {"data": [{"id": "another", **dict.fromkeys(fields, 999_999)}, {"id": "scripted", **fields}]}


@pytest.mark.parametrize(
    ("path", "page"),
    [
        (
            "/api/ps",
            {
                "models": [
                    {"name": "other:1b", "context_length": 9},
                    {"name": "scripted:latest", "context_length": 6000},
                ]
            },
        ),
        ("/props", {"default_generation_settings": {"n_ctx": 6000}}),
        ("/v1/models", listing(max_model_len=6000)),
        ("/v1/models", listing(context_length=6000)),
        ("/api/v0/models", listing(max_context_length=131072, loaded_context_length=6000)),
        (
            "/api/v1/models",
            {"models": [{"key": "scripted", "loaded_instances": [{"id": "x", "config": {"context_length": 6000}}]}]},
        ),
    ],
    ids=["Ollama", "llama.cpp", "vLLM", "OpenRouter", "older LM Studio", "LM Studio"],
)
def test_the_context_size_is_the_one_that_the_server_gives(try_out, scripted_model, path, page):
    scripted_model.pages[path] = page
    text, found = try_out()
    assert found["context_tokens"] == 6000
    assert "leaves little room" in text


def test_a_size_that_is_not_told_is_left_alone(try_out, scripted_model):
    scripted_model.pages |= {"/props": ["odd"], "/api/ps": {"models": None}}
    assert "context_tokens" not in try_out()[1]


def test_a_finding_that_the_configuration_overrules_is_named(try_out, scripted_model, configure):
    configure(model={"context_tokens": 32768})
    scripted_model.pages["/props"] = {"default_generation_settings": {"n_ctx": 4096}}
    text, found = try_out()
    assert "context_tokens" not in found
    assert "changed there: Context window" in text


def test_llama_cpp_is_asked_about_the_model_by_name(try_out, scripted_model):
    try_out()
    assert "/props?model=scripted" in scripted_model.paths


def test_a_hosted_model_gets_its_familys_size_unless_one_was_chosen(try_out, form, monkeypatch):
    monkeypatch.setattr("agent.context_sizes.is_loopback", lambda url: False)
    form |= {"name": "gpt-5", "context_tokens": 32768}
    assert try_out()[1]["context_tokens"] == 272_000
    form["context_tokens"] = 100_000
    assert "context_tokens" not in try_out()[1]


def test_a_context_that_is_too_small_fails_and_cannot_be_saved_until_it_is_raised(pages, try_out, form, scripted_model):
    scripted_model.pages["/props"] = {"default_generation_settings": {"n_ctx": 2048}}
    text, found = try_out()
    assert (found["context_tokens"], found["tested"], "needs at least 4,096" in text) == (2048, "", True)
    form["context_tokens"] = 2048
    assert ("needs at least" in pages.post(PAGE, form).text, model_for()) == (True, None)

    scripted_model.pages["/props"] = {"default_generation_settings": {"n_ctx": 16384}}
    assert try_out()[1]["context_tokens"] == 16384


def test_claude_is_tried_with_its_thinking_sent_back(try_out, form, scripted_model):
    def repeats_the_result(request):
        return claude(request["messages"][-1]["content"][0]["content"])(request)

    form["wire"] = "messages"
    scripted_model.will(claude(thinks("Hm."), uses("search_documents", query="lock")), repeats_the_result)
    scripted_model.will_in_background(claude("No idea."))
    scripted_model.pages["/v1/models"] = listing(max_input_tokens=1_000_000)
    found = try_out()[1]
    assert (found["context_tokens"], "search_first" in found, bool(found["tested"])) == (1_000_000, False, True)
    assert len(blocks_in(scripted_model.requests[1], "thinking")) == 1
