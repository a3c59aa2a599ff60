import random

import pytest

from conversations.models import Event, Thread
from tests.client import frames, message, ok
from tests.conversations.talking import (
    after_the_rules,
    at_once,
    choose,
    hold,
    regenerate,
    retry,
    texts,
    use_tool,
    versions,
)
from tests.scripted_model import Refusal, calls, says
from tests.transfer.archives import export, imported


def talk(api, model, thread, *questions):
    """Each answer is its question in capitals."""
    for question in questions:
        model.will(says(question.upper()))
        state = api.ask(thread, question)
    return state["messages"]


def file_names(api, model, thread):
    return [file["name"] for file in use_tool(api, model, thread, "list_conversation_files")["files"]]


def test_an_edit_replaces_all_that_followed_for_clients_and_the_model(api, model, thread):
    before = talk(api, model, thread, "one", "two", "three")
    journal = ok(api.get(f"/api/threads/{thread}/messages"))

    assert texts(api.ask(thread, "deux", edit=before[2]["id"])) == ["one", "ONE", "deux", "Done."]
    assert [sent["content"] for sent in model.last_messages[1:]] == ["one", "ONE", "deux"]
    assert texts(api.thread(thread)["values"]) == ["one", "ONE", "deux", "Done."]
    assert len(ok(api.get(f"/api/threads/{thread}/messages"))) == 4
    assert versions(api, thread) == [["two", "deux"]]

    assert choose(api, thread, before[2])["messages"] == before
    assert ok(api.get(f"/api/threads/{thread}/messages")) == journal
    api.ask(thread, "four")
    assert "deux" not in after_the_rules(model.requests[-1])


def test_another_model_regenerates_from_the_same_request(api, model, second_model, thread):
    first = api.ask(thread, model="scripted")["messages"][-1]
    second_model.will(says("Otherwise."))
    second = regenerate(api, thread, first, model="Other")["messages"][-1]

    assert (second["content"], second["response_metadata"]["model_name"]) == ("Otherwise.", "Other")
    assert second_model.last_messages == model.last_messages
    assert versions(api, thread) == [["Done.", "Otherwise."]]


def test_a_stream_takes_the_old_answer_out_before_the_new_one_comes(api, model, thread):
    answer = talk(api, model, thread, "one")[-1]
    body = {"regenerate": answer["id"], "stream_mode": "values"}
    with api.stream("POST", f"/api/threads/{thread}/runs/stream", json=body) as response:
        states = [texts(data) for name, data, _id in frames(response) if name == "values"]
    assert states == [["one"], ["one", "Done."]]


def test_a_refused_request_changes_nothing(api, model, thread):
    question, replaced = talk(api, model, thread, "one")
    state = regenerate(api, thread, replaced)
    foreign = api.ask(api.new_thread())["messages"][0]
    for body, status in [
        (message("x") | {"edit": state["messages"][1]["id"]}, 422),
        (message(" ") | {"edit": question["id"]}, 422),
        (message("x", "absent.txt") | {"edit": question["id"]}, 422),
        (message("x") | {"edit": question["id"], "model": "unknown"}, 422),
        (message("x") | {"edit": foreign["id"]}, 404),
        (message("x") | {"regenerate": question["id"]}, 422),
        ({"edit": question["id"]}, 422),
        ({"regenerate": replaced["id"]}, 409),
    ]:
        assert api.post(f"/api/threads/{thread}/runs", json=body).status_code == status, body
    assert api.thread(thread)["values"] == state

    hold(api, model, thread)
    assert api.post(f"/api/threads/{thread}/versions", json={"message_id": replaced["id"]}).status_code == 409


def test_of_two_edits_at_once_one_wins(api, model, thread):
    body = message("uno") | {"edit": talk(api, model, thread, "one")[0]["id"]}
    replies = at_once(*[lambda: api.post(f"/api/threads/{thread}/runs/wait", json=body)] * 2)
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert versions(api, thread) == [["one", "uno"]]


def test_an_edit_that_is_sent_twice_is_stored_once(api, model, thread):
    body = {"input": {"messages": [{"role": "user", "id": "m-2", "content": "uno"}]}}
    body["edit"] = talk(api, model, thread, "one")[0]["id"]
    for _ in range(2):
        assert texts(ok(api.post(f"/api/threads/{thread}/runs/wait", json=body))) == ["uno", "Done."]
    assert versions(api, thread) == [["one", "uno"]]


def test_only_a_title_that_came_from_the_first_message_follows_its_edit(api, model, thread):
    state = api.ask(thread, "Plan", edit=talk(api, model, thread, "Plna")[0]["id"])
    assert state["title"] == "Plan"
    ok(api.post(f"/api/threads/{thread}/state", json={"values": {"title": "Mine"}}))
    assert api.ask(thread, "Plans", edit=state["messages"][0]["id"])["title"] == "Mine"


def test_files_go_with_their_version(api, model, thread):
    api.add_file(thread, "first.txt", "1")
    question = api.ask(thread, "one", "first.txt")["messages"][0]
    api.add_file(thread, "second.txt", "2")
    model.will(calls("write_output_file", name="out.md", content="3"))
    api.ask(thread, "two", "second.txt")

    body = {"input": {"messages": [{"role": "user", "content": "uno"}]}, "edit": question["id"]}
    assert ok(api.post(f"/api/threads/{thread}/runs/wait", json=body))["artifacts"] == []
    assert file_names(api, model, thread) == ["first.txt"]
    choose(api, thread, question)
    assert file_names(api, model, thread) == ["first.txt", "second.txt", "out.md"]


def test_a_summary_serves_only_the_lines_that_it_sums_up(api, model, thread, configure):
    configure(memory={"enabled": False})
    before = talk(api, model, thread, "one", "two", "three")
    model.will_in_background(says("Notes on one and two."))
    ok(api.post(f"/api/threads/{thread}/compact"))

    regenerate(api, thread, before[-1])
    assert "Notes on" in after_the_rules(model.requests[-1])
    api.ask(thread, "deux", edit=before[2]["id"])
    assert [sent["content"] for sent in model.last_messages[1:]] == ["one", "ONE", "deux"]
    choose(api, thread, before[2])
    api.ask(thread, "four")
    assert "Notes on" in after_the_rules(model.requests[-1])


def test_a_branch_takes_the_current_line_alone(api, model, thread):
    answer = regenerate(api, thread, talk(api, model, thread, "one")[-1])["messages"][-1]
    branch = ok(api.post(f"/api/threads/{thread}/branches", json={"message_id": answer["id"]}))["thread_id"]
    assert versions(api, branch) == []
    assert texts(api.ask(branch, "two")) == ["one", "Done.", "two", "Done."]


class Tree:
    """What a thread should show, kept in the plainest way: each message knows its parent and its last-seen child."""

    def __init__(self):
        self.parent, self.child, self.line = {}, {}, []

    def grow(self, kept, *added):
        self.line = self.line[:kept]
        for text in added:
            self.parent[text] = self.line[-1] if self.line else None
            self.child[self.parent[text]] = text
            self.line.append(text)

    def choose(self, text):
        while text and text not in self.line:
            self.child[self.parent[text]] = text
            text = self.parent[text]
        self.line, text = [], None
        while text := self.child.get(text):
            self.line.append(text)


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_changes_gives_the_expected_line_also_after_an_import(api, pages, model, project, seed):
    chance, tree, known, thread = random.Random(seed), Tree(), {}, api.new_thread(project)
    for number in range(40):
        question, answer = f"q{number}", [f"a{number}"] * (chance.random() > 0.2)
        asked = [at for at, text in enumerate(tree.line) if text.startswith("q")]
        others = sorted(tree.parent.keys() - set(tree.line))
        action = chance.choice(["ask"] * 2 + ["edit", "regenerate"] * bool(asked) + ["choose"] * 2 * bool(others))
        model.otherwise = says(*answer) if answer else Refusal(401)
        if action == "choose":
            chosen = chance.choice(others)
            choose(api, thread, known[chosen])
            tree.choose(chosen)
        elif action == "regenerate":
            at = chance.choice(asked)
            regenerate(api, thread, known[tree.line[at]])
            tree.grow(at + 1, *answer)
        else:
            at = chance.choice(asked) if action == "edit" else len(tree.line)
            api.ask(thread, question, edit=known[tree.line[at]]["id"] if action == "edit" else None)
            tree.grow(at, question, *answer)
        state = api.thread(thread)["values"]
        known |= {each["content"]: each for each in state["messages"]}
        assert texts(state) == tree.line
        turns = pages.get(f"/workspace/chats/{thread}").context["turns"]
        assert [event.content["content"] for turn in turns for event in turn.messages] == tree.line
        assert not turns[-1].live_run_id
        assert [bool(turn.ending.content.get("message")) for turn in turns] == [not turn.parts for turn in turns]

    copy = Thread.objects.get(project=imported(api, export(api, project))).pk
    assert (texts(api.thread(copy)["values"]), versions(api, copy)) == (tree.line, versions(api, thread))
    for text in sorted(tree.parent.keys() - tree.child.keys()):
        assert texts(choose(api, copy, known[text])) == texts(choose(api, thread, known[text]))


def test_steps_before_a_failure_are_taken_up_again_and_make_no_version(api, model, thread):
    model.will(calls("list_conversation_files"), Refusal(401))
    api.ask(thread)
    assert texts(retry(api, thread))[-1] == "Done."
    assert (versions(api, thread), Event.objects.filter(event_type=Event.Type.TOOL).count()) == ([], 1)


def test_arunning_answer_cannot_reach_a_file_that_is_not_yet_sent(api, model, thread):
    api.add_file(thread, "before.txt", "Uploaded, and then a run was started.")
    run, gate = hold(api, model, thread, then=calls("list_conversation_files"))
    model.will(calls("read_conversation_file", name="draft.csv"), calls("find_in_conversation_files", text="swordfish"))
    api.add_file(thread, "draft.csv", "password\nswordfish\n")
    gate.open()
    results = [each for each in api.join(thread, run)["messages"] if each["type"] == "tool"]

    assert [result["status"] for result in results] == ["success", "error", "success"]
    assert "before.txt" in results[0]["content"]
    assert not any("draft.csv" in result["content"] for result in results)
    assert file_names(api, model, thread) == ["before.txt", "draft.csv"]


def test_regenerating_on_the_page_does_not_send_what_waits_in_the_composer(api, pages, model, thread):
    answer = api.ask(thread)["messages"][-1]
    api.add_file(thread, "draft.txt", "Not yet.")
    model.will(calls("list_conversation_files"))
    pages.post(f"/workspace/chats/{thread}/regenerate", {"message_id": answer["id"]})
    api.join(thread, api.runs(thread)[0]["run_id"])
    assert model.last_result["files"] == []
