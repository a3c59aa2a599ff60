import html

import pytest

from conversations.models import Event, Thread
from conversations.pages.sidebar import sidebar_of
from conversations.pages.stream import RenderedDraft
from conversations.runs.messages import Draft
from core.markdown import to_html
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.scripted_model import calls, delta, says

ANSWER = """\
# Title

1. One

2. Two
   - nested

Line
===

```python
a = 1

b = 2
```

| a | b |
|---|---|
| 1 | 2 |

> quoted

The end."""


def titles(response):
    return [thread.title for thread in response.context["threads"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_answer_streamed_letter_by_letter_adds_up_to_the_whole(newline):
    answer = ANSWER.replace("\n", newline)
    shown, content, thought, settled = RenderedDraft(), f"<think>\nHm, so.\n</think>\n\n{answer}", "", ""
    for length in range(len(content) + 1):
        update = shown.catch_up(Draft(1, content[:length]))
        thought, settled = thought + update["thought"], settled + update["settled"]
    assert (thought, settled + update["tail"]) == ("Hm, so.", to_html(answer))
    assert "<table>" not in update["tail"]


def test_a_refused_first_message_leaves_no_empty_chat(pages, project):
    assert pages.post("/workspace/new-chat", {"text": " \r\n", "project": project}).status_code == 422
    assert not Thread.objects.exists()


def test_an_answer_cut_off_by_length_says_so(pages, api, model):
    thread = api.new_thread()
    model.will([delta(content="It began"), delta("length")])
    api.ask(thread)
    assert "this answer is cut off" in pages.get(f"/workspace/chats/{thread}").text


def test_a_models_answer_replaces_the_search_results_that_stood_in_for_it(
    pages, api, project, scripted_model, configure
):
    api.upload(project)
    thread = api.new_thread(project)
    api.ask(thread, "When is the launch?")
    assert "notes.txt" in pages.get(f"/workspace/chats/{thread}").text
    configure(model={"base_url": scripted_model.url, "name": "scripted"})
    pages.post(f"/workspace/chats/{thread}/retry")
    api.join(thread, api.runs(thread)[0]["run_id"])
    text = pages.get(f"/workspace/chats/{thread}").text
    assert "Done." in text
    assert "notes.txt" not in text


def test_a_compacted_chat_stays_whole_and_shows_the_summary(pages, api, model, configure):
    configure(memory={"enabled": False})
    thread = api.new_thread()
    for question in ("First question", "Second question"):
        api.ask(thread, question)
    model.will_in_background(says("Notes so far."))
    pages.post(f"/workspace/chats/{thread}/compact")
    turns = pages.get(f"/workspace/chats/{thread}").text.partition('id="turns"')[2]
    assert turns.index("First question") < turns.index("Notes so far.") < turns.index("Second question")


def test_what_the_agent_sees_is_what_the_next_run_gets(pages, api, model, configure):
    configure(projects={"shelf_index_max_entries": 1})
    project = api.new_project(instructions="Use <b>metres</b>.")
    for name in ("older.txt", "newer.txt"):
        api.upload(project, name, name)
    response = pages.get(f"/workspace/projects/{project}/context")
    api.ask(api.new_thread(project))
    rules, context, _question = (message["content"] for message in model.last_messages)
    for block in (rules, *context.replace("</project>\n", "</project>\0").split("\0")):
        assert f">{block}</pre>" in html.unescape(response.text)
    assert [document.name for document in response.context["page"]] == ["older.txt"]


def test_chats_are_found_by_title_or_message_and_archived_ones_are_listed_apart(pages, api, model):
    model.will(says("关于违约的条款"))
    threads = {title: api.new_thread() for title in ("Contract", "100% done", "Old contract")}
    for title, thread in threads.items():
        api.ask(thread, title)
    pages.post(f"/workspace/chats/{threads['Old contract']}/flags", {"deerflow_archived": "true"})
    assert sorted(titles(pages.get("/workspace/chats", {"q": "CONTRACT"}))) == ["Contract", "Old contract"]
    assert titles(pages.get("/workspace/chats", {"q": "%"})) == ["100% done"]
    assert titles(pages.get("/workspace/chats", {"q": "违约"})) == ["Contract"]
    assert titles(pages.get("/workspace/chats", {"q": "contract", "archived": "on"})) == ["Old contract"]
    assert titles(pages.get("/workspace/chats", {"archived": "on"})) == ["Old contract"]


def test_lists_and_the_sidebar_stay_short_with_pinned_chats_first(pages, owner, project):
    chats = Thread.objects.bulk_create(Thread(owner=owner, project_id=project, title=f"Chat {n}") for n in range(45))
    pages.post(f"/workspace/chats/{chats[0].pk}/flags", {"deerflow_pinned": "true"})
    first = pages.get(f"/workspace/projects/{project}")
    rest = pages.get(f"/workspace/projects/{project}", {"offset": first.context["next_offset"]})
    assert titles(first)[0] == "Chat 0"
    assert sorted(titles(first) + titles(rest)) == sorted(chat.title for chat in chats)
    assert first.text.count("chat-link") == 1 + 3
    pages.post("/workspace/sidebar", {"layout": "flat"})
    assert pages.get("/").text.count("chat-link") == 20


def test_attaching_from_an_archived_project_opens_a_chat_outside_it(pages, api, project):
    document = api.upload(project)
    pages.post(f"/workspace/projects/{project}/archive")
    chat = pages.post(f"/workspace/projects/{project}/documents/{document}/attach")["HX-Redirect"]
    assert [file.name for file in pages.get(chat).context["waiting"]] == ["notes.txt"]
    assert Thread.objects.get().project is None


@pytest.mark.parametrize("into_a_new_chat", [True, False])
def test_attaching_sent_twice_attaches_once(pages, api, project, into_a_new_chat):
    route = f"/workspace/projects/{project}/documents/{api.upload(project)}/attach"
    form = {"request_key": "k", "thread": "" if into_a_new_chat else api.new_thread(project)}
    first, second = (pages.post(route, form)["HX-Redirect"] for _ in range(2))
    assert (first, Thread.objects.count()) == (second, 1)
    assert [file.name for file in pages.get(first).context["waiting"]] == ["notes.txt"]


def test_attaching_leaves_out_only_the_very_file_that_waits(pages, api, project, thread):
    def attach():
        chat = pages.post(f"/workspace/projects/{project}/documents/{document}/attach", {"thread": thread})
        return [file.name for file in pages.get(chat["HX-Redirect"]).context["waiting"]]

    document = api.upload(project, "notes.txt", "Alike.")
    ok(api.post(f"/api/threads/{thread}/uploads", files={"files": ("other.txt", b"Alike.")}))
    assert attach() == ["other.txt", "notes.txt"]
    ok(api.post(f"/api/projects/{project}/documents/{document}/read-as", json={"encoding": "cp1252"}))
    assert attach() == attach() == ["other.txt", "notes.txt", "notes_1.txt"]


def test_three_pinned_chats_leave_the_recent_ones_in_the_sidebar(pages, owner, project):
    for number in range(7):
        Thread.objects.create(owner=owner, project_id=project, title=str(number), pinned=number < 3)
    [(_project, chats)] = sidebar_of(pages.get("/").wsgi_request)["active"]
    assert [chat.title for chat in chats] == ["2", "1", "0", "6", "5", "4"]


def test_home_puts_the_project_that_was_used_last_first(pages, api, model):
    def order():
        return "".join(project.name for project in pages.get("/").context["projects"])

    a, b, c = map(api.new_project, "abc")
    pinned = api.new_thread(c, metadata={"deerflow_pinned": True})
    api.ask(api.new_thread(a))
    assert order() == "acb"
    api.upload(b)
    assert order() == "bac"
    api.ask(pinned)
    assert order() == "cba"


@pytest.mark.parametrize(
    ("tool", "argument"), [("search_project_documents", "query"), ("find_in_project_documents", "text")]
)
def test_a_search_step_opens_to_the_passages_found(pages, api, model, project, tool, argument):
    api.upload(project, "lease.txt", 'The "deposit" is <b>2,000</b> euros.')
    chat = api.new_thread(project)
    use_tool(api, model, chat, tool, **{argument: "deposit"})
    step = pages.get(f"/workspace/chats/{chat}/steps/{Event.objects.get(event_type=Event.Type.TOOL).seq}").text
    assert "<strong>lease.txt" in step
    assert html.escape('The "deposit" is <b>2,000</b> euros.') in step


def test_a_long_text_between_steps_is_never_folded_away(pages, api, model, thread):
    def listing(text):
        return [delta(content=text), *calls("list_conversation_files")]

    model.will(listing("Let me look."), listing(""), listing("The report. " * 30), listing("Once more."))
    api.ask(thread)
    [turn] = pages.get(f"/workspace/chats/{thread}").context["turns"]
    assert [row.kind for row in turn.rows] == ["fold", "said", "fold", "said"]


@pytest.mark.parametrize("at", ["", "x", "-1", "0", "999", "9" * 30])
def test_a_chat_opens_even_at_a_place_that_it_does_not_have(pages, api, model, thread, at):
    api.ask(thread)
    assert "Done." in pages.get(f"/workspace/chats/{thread}", {"at": at}).text
