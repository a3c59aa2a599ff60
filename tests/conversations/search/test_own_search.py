import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Event
from tests.conversations.search.chats import chat, found, search, seqs_found, stored_chat
from tests.scripted_model import calls, says


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("Die ÜBERWEISUNG ist noch nicht da.", "überweisung"),
        ("Die Überweisungen sind noch nicht da.", "Uberweisung"),
        ("Мы едем в МОСКВУ.", "москва"),
        ("ΟΔΟΣ Πανεπιστημίου", "οδός"),
        ("下周的会议讨论预算。", "预算会议"),
        ("The kiln arrives in June.", "june kilns"),
        ("It costs 4,350 euros.", "4350"),
        ("Order HT-2026-0917 is late.", "late ht20260917"),
        ("To be, or not to be", "to be"),
    ],
)
def test_a_message_is_found_in_any_case_script_and_order(pages, owner, said, query):
    stored_chat(owner, ["Something else entirely"])
    thread = stored_chat(owner, ["Hello", said])
    assert (found(pages, query), seqs_found(pages, query)) == ([thread], [2])


def test_every_word_must_be_in_the_title_or_some_message(pages, owner):
    both = stored_chat(owner, ["The kiln is here.", "So is the glaze."], title="Pottery")
    stored_chat(owner, ["The kiln is gone."])
    assert found(pages, "glaze kiln pottery") == [both]
    assert found(pages, "kiln quokka") == []


@pytest.mark.parametrize("query", ["ÜBERWEISUNG", "überw", "Üb", "%", "miete überweisung"])
def test_a_title_is_found_by_its_words_and_their_parts(pages, owner, query):
    thread = stored_chat(owner, ["Hello"], title="Überweisung: 100% Miete")
    assert found(pages, query) == [thread]


def test_an_excerpt_is_marked_escaped_and_opens_at_its_message(pages, api, model):
    thread = chat(api, model, None, "Hello", "Filler. " * 400 + "The <b>kiln</b> is hot.")
    seq, page = Event.objects.get(event_type=Event.Type.AI).seq, search(pages, "kiln").text
    assert f'href="/workspace/chats/{thread}?at={seq}"' in page
    assert "&lt;b&gt;<mark>kiln</mark>&lt;/b&gt; is hot." in page


def test_an_excerpt_reads_as_its_message_does_in_the_chat(pages, api, model):
    answer = "## Firing\n\n- The **kiln** is [hot](https://example.org).\nStay `away`.\n\n| a | b |\n|-|-|\n| 1 | 2 |"
    chat(api, model, None, "Is my **kiln** on?", answer)
    page = search(pages, "kiln").text
    assert "Firing The <mark>kiln</mark> is hot. Stay away. a b 1 2\n" in page
    assert "</b> Is my **<mark>kiln</mark>** on?" in " ".join(page.split())


def test_reasoning_tool_results_and_other_users_are_not_searched(pages, api, model, project, outsider):
    model.will(calls("read_project_document", document_id=api.upload(project, content="A quokka.")))
    model.will(says("<think>A wombat.</think>A numbat."))
    thread = api.new_thread(project)
    api.ask(thread)
    stored_chat(outsider, ["A numbat."], title="Numbat")
    assert [found(pages, word) for word in ("quokka", "wombat", "numbat")] == [[], [], [thread]]


def test_pages_of_results_miss_and_repeat_nothing_and_cost_the_same_queries(pages, owner):
    def queries():
        search(pages, "kiln")
        with CaptureQueriesContext(connection) as made:
            search(pages, "kiln")
        return len(made)

    threads = [stored_chat(owner, ["The kiln"]) for _ in range(2)]
    few = queries()
    threads += [stored_chat(owner, ["The kiln"]) for _ in range(33)]
    while search(pages, "kiln").context["unsearched"]:
        pass
    rest = found(pages, "kiln", offset=search(pages, "kiln").context["next_offset"])
    assert found(pages, "kiln") + rest == threads[::-1]
    assert queries() == few


@pytest.mark.parametrize("query", ['"', "a OR b*", "ก", "ｶ", "́", "什么", "1,2，3", "字" * 256, "-_-", "x" * 256])
def test_odd_queries_find_nothing_or_something(pages, owner, query):
    stored_chat(owner, ["Das ist nicht der Ofen"])
    stored_chat(owner, ["The kiln"])
    assert search(pages, query).status_code == 200


def test_archived_chats_are_found_beside_active_ones(api, pages, owner):
    active, archived = stored_chat(owner, ["The walrus sleeps."]), stored_chat(owner, ["The walrus eats."])
    api.patch(f"/api/threads/{archived}", json={"metadata": {"deerflow_archived": True}})
    assert set(found(pages, "walrus")) == {active, archived}
    assert found(pages, "walrus", archived="on") == [archived]


def test_a_list_whose_chats_are_all_archived_says_so_and_leads_to_them(api, pages, project):
    archived = api.new_thread(project, metadata={"deerflow_archived": True})
    for path in ("/workspace/chats", f"/workspace/projects/{project}"):
        page = pages.get(path).text
        assert ("All chats are archived" in page, "No chats yet" in page) == (True, False)
        assert f"{path}?archived=on" in page
        assert archived in pages.get(path, {"archived": "on"}).text
