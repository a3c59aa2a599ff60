from conversations.models import ThreadFile
from documents.storage import store
from tests.client import ok
from tests.conversations.talking import after_the_rules, block, hold, texts, use_tool
from tests.scripted_model import calls, says


def branch(api, thread, message, status=200, **fields):
    return ok(api.post(f"/api/threads/{thread}/branches", json={"message_id": message["id"], **fields}), status)


def test_a_branch_continues_from_its_answer_in_the_same_project(api, model, project):
    parent = api.new_thread(project)
    answer = api.ask(parent, "One")["messages"][-1]
    api.ask(parent, "Two")
    made = branch(api, parent, answer)

    assert (made["parent_thread_id"], made["branched_from_message_id"]) == (parent, answer["id"])
    assert texts(api.ask(made["thread_id"], "Other")) == ["One", "Done.", "Other", "Done."]
    assert [message["content"] for message in model.last_messages[1:]] == ["One", "Done.", block(model), "Other"]
    assert texts(api.thread(parent)["values"]) == ["One", "Done.", "Two", "Done."]


def test_a_lost_file_does_not_prevent_it(api, model):
    parent = api.new_thread()
    api.add_file(parent, "lost.txt", "One")
    api.add_file(parent, "kept.txt", "Two")
    answer = api.ask(parent, "Both", "lost.txt", "kept.txt")["messages"][-1]
    store().delete_tree(ThreadFile.objects.get(name="lost.txt").namespace)

    listed = ok(api.get(f"/api/threads/{branch(api, parent, answer)['thread_id']}/uploads/list"))
    assert [file["filename"] for file in listed["files"]] == ["kept.txt"]


def test_titles_are_numbered_and_an_archived_project_is_not_inherited(api, model, project):
    parent = api.new_thread(project)
    answer = api.ask(parent, "Plan")["messages"][-1]
    ok(api.post(f"/api/projects/{project}/archive"))
    second = branch(api, parent, answer)["thread_id"]
    made = [second, branch(api, second, answer)["thread_id"], branch(api, parent, answer, title="Mine")["thread_id"]]

    assert [api.thread(thread)["values"]["title"] for thread in made] == ["Plan (2)", "Plan (3)", "Mine"]
    assert api.thread(second)["metadata"] == {}


def test_it_owns_copies_of_the_files_that_existed_then(api, model):
    parent = api.new_thread()
    api.add_file(parent, "early.txt", "early")
    model.will(calls("write_output_file", name="report.md", content="report"))
    answer = api.ask(parent, "One", "early.txt")["messages"][-1]
    api.add_file(parent, "late.txt", "late")
    made = branch(api, parent, answer)["thread_id"]
    api.purge_thread(parent)

    listed = use_tool(api, model, made, "list_conversation_files")["files"]
    assert [file["name"] for file in listed] == ["early.txt", "report.md"]
    assert [api.get(f"/api/threads/{made}/artifacts{file['path']}").text for file in listed] == ["early", "report"]


def test_a_summary_of_later_turns_stays_behind(api, model):
    parent = api.new_thread()
    first, _second, third = (api.ask(parent, text)["messages"][-1] for text in ("One", "Two", "Three"))
    model.will_in_background(says("NOTES"))
    ok(api.post(f"/api/threads/{parent}/compact"))

    for answer, expected in ((first, False), (third, True)):
        api.ask(branch(api, parent, answer)["thread_id"])
        assert ("NOTES" in after_the_rules(model.requests[-1])) is expected


def test_only_a_finished_answer_of_an_idle_thread_can_be_branched(api, model):
    parent = api.new_thread()
    model.will(calls("list_conversation_files"))
    *others, answer = api.ask(parent)["messages"]
    for message in [*others, {"id": "unknown"}]:
        branch(api, parent, message, 409)
    hold(api, model, parent)
    branch(api, parent, answer, 409)
