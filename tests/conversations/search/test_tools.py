import html
import json
import re

import pytest
from bs4 import BeautifulSoup

from agent.tokens import estimate
from conversations.models import Event, Thread, ThreadFile
from conversations.tools.chats import ChatTools
from conversations.tools.results import Caller
from projects.models import Project
from tests.client import ok
from tests.conversations.search.chats import chat, found, stored_chat
from tests.conversations.talking import CHAT_TOOLS, edit, hold, regenerate, tool_names, use_tool
from tests.scripted_model import calls, says

REPORT = "# Harbour\n\nThe dredging ends in March."


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.fixture
def earlier(api, model, project):
    return chat(api, model, project, "Draft the findings", "The tariff rises.", report=REPORT)


@pytest.fixture
def search(api, model, thread):
    return lambda query: use_tool(api, model, thread, "search_project_chats", query=query)


@pytest.fixture
def read(api, model, thread):
    return lambda **arguments: use_tool(api, model, thread, "read_project_chat", **arguments)


def link(thread):
    return f"/workspace/chats/{thread}"


def texts(chat):
    return [passage["text"] for passage in chat["passages"]]


def test_a_message_is_found_and_read_from_its_link(search, read, earlier):
    [hit] = search("What did we say about tariffs?")["chats"]
    assert (hit["title"], hit["link"], hit["files"]) == ("Draft the findings", link(earlier), ["report.md"])
    assert texts(hit) == texts(read(link=hit["passages"][0]["link"])) == ["The tariff rises."]
    assert [(each["role"], each["text"]) for each in read(link=hit["link"])["passages"]] == [
        ("user", "Draft the findings"),
        ("assistant", "The tariff rises."),
    ]


@pytest.mark.parametrize("query", ["dredging", "the report that you drafted yesterday"])
def test_a_written_file_is_found_by_its_text_or_name_and_read(search, read, earlier, query):
    [hit] = search(query)["chats"]
    assert hit["passages"][0]["file"] == "report.md"
    assert texts(read(link=hit["link"], file="/mnt/user-data/outputs/report.md")) == [REPORT]
    assert "Its files are: report.md" in read(link=hit["link"], file="other.md")["error"]


def test_the_latest_chats_are_named_when_no_word_matches(search, earlier):
    result = search("quokka")
    assert (result["chats"], [each["link"] for each in result["also_recent"]]) == ([], [link(earlier)])


def test_nothing_outside_the_projects_other_chats_is_reached(
    api, outsider_api, model, project, thread, earlier, search, read
):
    said = {"question": "A quokka", "answer": "A quokka", "quokka": "A quokka"}
    moved = chat(api, model, project, **said)
    assert [hit["link"] for hit in search("quokka")["chats"]] == [link(moved)]
    api.move(moved, api.new_project("Other"))
    outside = [moved, chat(api, model, None, **said), chat(outsider_api, model, outsider_api.new_project(), **said)]
    api.add_file(earlier, "upload.txt", "A quokka")
    api.ask(earlier, "Hello", "upload.txt")
    api.ask(thread, "A quokka")

    result = search("quokka")
    assert (result["chats"], [each["link"] for each in result["also_recent"]]) == ([], [link(earlier)])
    refusals = [read(link=link(each), file=file) for each in [*outside, "none"] for file in (None, "quokka.md")]
    assert {refusal["error"] for refusal in refusals} == {read(link="../..?at=x")["error"]}
    assert "No such file" in read(link=link(earlier), file="upload.txt")["error"]


def test_what_has_left_the_current_line_is_kept_from_the_agent(api, model, pages, earlier, search, read):
    model.will(says("No."))
    regenerate(api, earlier, Event.objects.get(thread=earlier, event_type=Event.Type.HUMAN).content)

    result = search("tariff dredging")
    assert (result["chats"], found(pages, "tariff")) == ([], [])
    assert "report.md" not in str(result)
    assert texts(read(link=link(earlier))) == ["Draft the findings", "No."]
    assert "error" in read(link=link(earlier), file="report.md")


@pytest.mark.parametrize("file", [None, "long.md"])
def test_reading_on_in_a_small_context_gives_every_character_once(api, model, owner, project, thread, file):
    said = ["Short.", "Ünï 123 字." * 700, "Also short.", "A word." * 900]
    other = chat(api, model, project, "Hi", long="".join(said)) if file else stored_chat(owner, said, project=project)
    api.ask(thread)  # Tools read the chats that are on the server of their run.
    tools = ChatTools(Project.objects.get(), Thread.objects.get(pk=thread), Caller(room=lambda: 600))
    place, gathered = {"link": link(other), "file": file, "offset": 0}, ""
    while place:
        result = tools.read(**{"file": None} | place)
        assert estimate(result) < 900
        place, gathered = result.get("next"), gathered + "".join(texts(result))
    assert gathered == "".join(said)


def test_a_project_can_turn_it_off_even_during_a_run(api, pages, model, project, thread, earlier):
    run, gate = hold(api, model, thread, then=calls("search_project_chats", query="tariff"))
    pages.post(f"/workspace/projects/{project}/chat-search")
    gate.open()
    api.join(thread, run)
    assert "no longer be searched" in model.last_result["error"]
    assert ok(api.get(f"/api/projects/{project}"))["chat_search_enabled"] is False

    api.ask(thread)
    assert not CHAT_TOOLS & tool_names(model.requests[-1])
    edit(api, project, chat_search_enabled=True)
    api.ask(thread)
    assert tool_names(model.requests[-1]) > CHAT_TOOLS


def test_the_switch_survives_export_and_import(api):
    archive = api.get(f"/api/projects/{api.new_project(chat_search_enabled=False)}/export").content
    assert ok(api.post("/api/projects/import", files={"file": archive}), 201)["chat_search_enabled"] is False


@pytest.mark.parametrize(("tokens", "offered"), [(4096, set()), (8192, CHAT_TOOLS)])
def test_the_smallest_contexts_do_without_them(api, model, thread, earlier, configure, tokens, offered):
    configure(model={"context_tokens": tokens})
    api.ask(thread)
    assert CHAT_TOOLS & tool_names(model.requests[-1]) == offered


def test_the_tools_come_with_the_projects_second_chat(api, model, project, thread):
    api.new_thread(api.new_project("Another"))
    api.ask(thread)
    assert not CHAT_TOOLS & tool_names(model.requests[-1])
    api.ask(api.new_thread(project))
    assert tool_names(model.requests[-1]) > CHAT_TOOLS


def test_citations_link_to_the_message_and_the_file_also_after_an_import(api, pages, model, project, thread, earlier):
    def cite_both(request):
        return says(" ".join(f"Yes [{each['ref']}]." for each in model.last_result["chats"][0]["passages"]))

    def cited_in(thread):
        return re.findall(r'<a class="citation"[^>]* href="([^"]*)"', html.unescape(pages.get(link(thread)).text))

    def places_in(thread):
        seq = Event.objects.filter(thread=thread, event_type=Event.Type.AI).last().seq
        file = ThreadFile.objects.get(thread=thread)
        return [f"{link(thread)}/files/{file.pk}?offset=0&length={len(REPORT)}", f"{link(thread)}?at={seq}"]

    model.will(calls("search_project_chats", query="tariff dredging"), cite_both)
    api.ask(thread, "Remind me")
    assert cited_in(thread) == places_in(earlier)

    archive = api.get(f"/api/projects/{project}/export").content
    copy = ok(api.post("/api/projects/import", files={"file": archive}), 201)["id"]
    copies = dict(Thread.objects.filter(project=copy).values_list("title", "pk"))
    assert cited_in(copies["Remind me"]) == places_in(copies["Draft the findings"])

    api.delete(f"/api/threads/{earlier}")
    assert cited_in(thread) == []
    assert "No longer available" in pages.get(link(thread)).text


def test_only_the_newest_revision_of_a_file_is_found(api, model, earlier, search):
    for old, new in [("March", "April"), ("April", "May, as far as anybody can tell")]:
        use_tool(api, model, earlier, "revise_output_file", name="report.md", old_text=old, new_text=new)
    [found_chat] = search("dredging")["chats"]
    assert [passage["file"] for passage in found_chat["passages"]] == ["report_v3.md"]


def test_another_chats_refs_are_not_handed_on(api, model, project, search):
    def cite(request):
        return says(f"The tariff (x1000) is 1200 [{json.loads(request['messages'][-1]['content'])['ref']}].")

    model.will(calls("read_project_document", document_id=api.upload(project)), cite)
    api.ask(api.new_thread(project), "Rent?")
    assert texts(search("tariff")["chats"][0]) == ["The tariff (x1000) is 1200."]


def test_what_only_looks_like_a_ref_is_found_and_read(api, model, project, search):
    chat(api, model, project, "Which pump, the [s3000]?", "Take the [s3000].")
    assert sorted(texts(search("s3000")["chats"][0])) == ["Take the [s3000].", "Which pump, the [s3000]?"]


def test_an_answer_can_link_to_a_chat_and_a_file_that_the_agent_was_given(api, model, pages, thread, earlier):
    links = f"[chat]({link(earlier)}) [file](/mnt/user-data/outputs/report.md) [unknown]({link('other')})"
    model.will(calls("search_project_chats", query="tariff dredging"), says(links))
    api.ask(thread)
    to_chat, to_file, unknown = BeautifulSoup(pages.get(link(thread)).text, "lxml").select(".prose a")
    assert (to_chat.attrs, unknown.get("href")) == ({"href": link(earlier)}, None)
    assert api.get(to_file["href"]).text == REPORT
