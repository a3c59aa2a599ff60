from tests.conversations.talking import cancel, hold


def test_the_chat_says_who_stopped_an_answer(operator, api, pages, thread, model):
    cancel(api, thread, hold(api, model, thread)[0])
    run, _gate = hold(api, model, thread)
    operator.act("conversations/run", "stop", run)
    api.join(thread, run)
    shown = pages.get(f"/workspace/chats/{thread}").text
    assert [shown.count(f"{who} stopped this answer.") for who in ("You", "An administrator")] == [1, 1]
