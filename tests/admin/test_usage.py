from agent.catalog import model_for
from agent.models import Purpose, Usage
from agent.reply import Reply
from agent.usage import record_usage
from tests.background import run_tasks
from tests.client import ok
from tests.scripted_model import calls, says


def totals(page, name, *fields):
    figures = ("total_calls", "total_input_tokens", "total_cached_tokens", "total_output_tokens")
    return [tuple(row[field] for field in (*fields, *figures)) for row in page.context[name]]


def test_every_kind_of_call_counts_and_outlives_its_chat(api, model, project, owner):
    api.upload(project)
    model.will(calls("list_project_documents"), says("One."))
    api.ask(thread := api.new_thread(project), "I keep bees.")
    run_tasks()
    api.ask(thread)
    model.will_in_background(says("Notes."))
    ok(api.post(f"/api/threads/{thread}/compact", json={}))
    api.purge_thread(thread)

    counted = Usage.objects.filter(user=owner, model_name="scripted").values_list("purpose", "calls", "input_tokens")
    assert set(counted) == {("chat", 4, 33), ("memory", 1, 11), ("summary", 1, 11)}


def test_a_reply_that_was_of_no_use_counts_too(api, model, thread):
    model.will(says(" "))
    assert "__error__" in api.ask(thread)
    assert Usage.objects.get().input_tokens == 11


def test_the_totals_by_model_and_by_user_follow_the_filters(operator, owner, outsider, model, second_model):
    reply, other = Reply(input_tokens=1000, cached_tokens=900, output_tokens=5), model_for(second_model.id)
    for user, used, purpose in [
        (owner, model_for(), Purpose.CHAT),
        (owner, model_for(), Purpose.CHAT),
        (owner, model_for(), Purpose.REVIEW),
        (outsider, model_for(), Purpose.CHAT),
        (outsider, other, Purpose.CHAT),
    ]:
        record_usage(user.pk, used, reply, purpose)

    page = operator.get("/admin/agent/usage/")
    assert totals(page, "by_model", "model_name") == [("scripted", 4, 4000, 3600, 20), ("other", 1, 1000, 900, 5)]
    assert totals(page, "by_user", "user__username")[0] == ("owner", 3, 3000, 2700, 15)
    assert "<td>3,600</td>" in page.text
    reviews = operator.get("/admin/agent/usage/", {"purpose__exact": "review"})
    assert totals(reviews, "by_user", "user__username") == [("owner", 1, 1000, 900, 5)]


def test_a_call_for_an_account_that_is_gone_is_not_counted(outsider, model):
    user_id = outsider.pk
    outsider.delete()
    record_usage(user_id, model_for(), Reply(), Purpose.SUMMARY)
    assert not Usage.objects.exists()
