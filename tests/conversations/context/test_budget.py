import pytest

from agent.tokens import cut_to_tokens, estimate
from tests.scripted_model import calls, says

TABLE = "".join(f"{row},{row * 7919 % 100_000}.{row % 100},{row * 104_729 % 1_000_000}\n" for row in range(3000))


def test_a_table_of_numbers_is_estimated_near_a_token_a_character():
    assert estimate(TABLE) > 0.8 * len(TABLE)


@pytest.mark.parametrize("text", [TABLE, "计划" * 3000, "1" * 400 + "word " * 3000], ids=["table", "Chinese", "mixed"])
def test_a_cut_keeps_within_the_estimate(text):
    cut = cut_to_tokens(text, 1000)
    assert text.startswith(cut)
    assert 700 < estimate(cut) <= 1001


def test_what_the_server_counts_corrects_the_next_reads_in_this_run_and_the_next(api, model, project, configure):
    configure(model={"context_tokens": 16_384})
    document, thread = api.upload(project, "a.txt", "word " * 20_000), api.new_thread(project)

    def counted(reply):
        return lambda request: [*reply, {"choices": [], "usage": {"prompt_tokens": 2 * estimate(request)}}]

    for _ in range(2):
        model.will(counted(calls("read_project_document", document_id=document, limit=20_000)), counted(says("Read.")))
        api.ask(thread, "Read on")
        assert model.last_result["returned_chars"] > 3000
    api.ask(thread, "word " * 1500)
    assert all(2 * estimate(request) < 16_384 for request in model.requests)


def test_numbers_that_would_be_cut_in_silence_are_not_sent(api, model, thread, configure):
    configure(model={"context_tokens": 4096})
    assert api.ask(thread, "1234567890" * 420)["__error__"]["error"] == "context_too_long"
    assert not model.requests
