import pytest
from bs4 import BeautifulSoup

from conversations.models import Thread
from tests.client import ok
from tests.conversations.talking import regenerate, tool_names, use_tool
from tests.conversations.writing.opening import OUTPUTS, paragraphs, stored, written
from tests.scripted_model import call, calls, delta, says
from tests.transfer.archives import export, imported


@pytest.fixture
def revise(api, model):
    def revise(thread, name, old, new):
        return use_tool(api, model, thread, "revise_output_file", name=name, old_text=old, new_text=new)

    return revise


def test_a_revision_is_a_new_version_and_the_earlier_ones_stay(api, thread, write, revise):
    write("plan.docx", "# Plan\n\nStart in **May**.")
    second = revise(thread, "plan.docx", "**May**", "June")
    revise(thread, second["path"], "# Plan", "")

    assert (second["path"], second["earlier_version"]) == (f"{OUTPUTS}/plan_v2.docx", f"{OUTPUTS}/plan.docx")
    assert {name: paragraphs(stored(api, thread, name)) for name in written(api, thread)} == {
        "plan.docx": ["Plan", "Start in May."],
        "plan_v2.docx": ["Plan", "Start in June."],
        "plan_v3.docx": ["Start in June."],
    }


def test_calls_made_at_once_add_up_and_the_turn_shows_the_last(api, model, pages, thread):
    made = [
        call("write_output_file", name="a_v4.py", content="a = 1\r\nb = 2\r\n"),
        call("revise_output_file", 1, name="a_v4.py", old_text="1", new_text="3"),
        call("revise_output_file", 2, name="a_v4.py", old_text="2", new_text="4"),
    ]
    model.will([delta(tool_calls=made), delta("tool_calls")])
    api.ask(thread)
    page = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml")

    assert stored(api, thread, "a_v6.py") == b"a = 3\r\nb = 4\r\n"
    assert [name.text.strip() for name in page.select(".outputs .name")] == ["a_v6.py"]
    assert [name.text.strip() for name in page.select("details .name")] == ["a_v4.py", "a_v5.py"]


@pytest.mark.parametrize(
    ("name", "old", "told"),
    [
        ("a.md", "Filler", "occurs 600 times"),
        ("a.md", "The rent is 900", "The rent is **900** euros."),
        ("a.md", "", "old_text"),
        ("b.md", "Mine", "no such file (you wrote: a.md)"),
    ],
)
def test_a_revision_that_does_not_fit_says_why_and_writes_nothing(api, thread, write, revise, name, old, told):
    write("a.md", "Filler\n" * 300 + "The rent is **900** euros.\n" + "Filler\n" * 300)

    assert told in revise(thread, name, old, "x")["error"]
    assert written(api, thread) == ["a.md"]


def test_a_small_context_gets_the_tool_once_there_is_a_file(api, model, configure, thread, write):
    configure(model={"context_tokens": 8192})
    write("a.md", "x")
    api.ask(thread)
    assert ["revise_output_file" in tool_names(request) for request in model.requests] == [False, False, True]


def test_versions_go_on_in_a_branch_and_after_an_import(api, model, project, revise):
    thread = api.new_thread(project)
    use_tool(api, model, thread, "write_output_file", name="a.docx", content="One two")
    revise(thread, "a.docx", "One", "1")
    answer = api.thread(thread)["values"]["messages"][-1]
    copy = Thread.objects.get(project=imported(api, export(api, project))).pk
    revise(thread, "a.docx", "two", "later")
    branch = ok(api.post(f"/api/threads/{thread}/branches", json={"message_id": answer["id"]}))["thread_id"]

    for each in (copy, branch):
        revise(each, "a_v2.docx", "two", "2")
        assert [paragraphs(stored(api, each, name)) for name in written(api, each)] == [["One two"], ["1 two"], ["1 2"]]


def test_a_name_that_an_earlier_answer_took_means_the_new_file(api, model, pages, thread, revise):
    def will_write(text):
        model.will(calls("write_output_file", name="plan.md", content=text), says(f"[Plan]({OUTPUTS}/plan.md)"))

    will_write("Old plan")
    answer = api.ask(thread)["messages"][-1]
    will_write("New plan")
    regenerate(api, thread, answer)
    assert "taken" in model.last_result["warning"]

    link = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml").select_one(".prose a")
    assert api.get(link["href"]).text == "New plan"
    assert stored(api, thread, revise(thread, "plan.md", "plan", "idea")["name"]) == b"New idea"
