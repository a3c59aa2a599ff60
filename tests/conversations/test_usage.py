import pytest

from tests.scripted_model import calls, delta
from tests.transfer.archives import export, imported


def using(**usage):
    return {"choices": [], "usage": {"prompt_tokens": 5000, "completion_tokens": 40, **usage}}


@pytest.mark.parametrize(
    "cached", [{"prompt_tokens_details": {"cached_tokens": 4500}}, {"prompt_cache_hit_tokens": 4500}]
)
def test_an_answer_shows_the_tokens_of_all_its_calls_also_after_an_import(api, pages, model, project, cached):
    model.will([*calls("list_project_documents"), using()], [delta("stop", content="None."), using(**cached)])
    state = api.ask(thread := api.new_thread(project))
    copy = imported(api, export(api, project))
    [copied] = api.post("/api/threads/search", json={"project_id": copy}).json()

    assert state["messages"][-1]["usage_metadata"] == {
        "input_tokens": 5000,
        "output_tokens": 40,
        "total_tokens": 5040,
        "input_token_details": {"cache_read": 4500},
    }
    for each in (thread, copied["thread_id"]):
        assert "Tokens: 10,000 in, 4,500 of them cached, 80 out" in pages.get(f"/workspace/chats/{each}").text


def test_an_answer_whose_server_reports_no_usage_shows_none(api, pages, model, thread):
    model.will([delta("stop", content="Fine.")])
    assert "usage_metadata" not in api.ask(thread)["messages"][-1]
    assert "Tokens:" not in pages.get(f"/workspace/chats/{thread}").text
