import html
import re
import threading

import pytest
from django.db import connection

from conversations.tools import reviews as review_tool
from reviews.models import Review
from tests.background import run_tasks
from tests.client import eventually, ok
from tests.conversations.talking import cancel, tool_names, use_tool
from tests.reviews.reviewing import CAP, CAPPED, LAW, OHIO, TEXAS, Reviewed, answers, is_review_call, knowing
from tests.scripted_model import calls, citing, says
from tests.transfer.archives import imported

ASKED = {"name": "Contracts", "columns": [LAW, CAP]}


@pytest.fixture
def model(model, configure):
    """Calls for a review are answered apart from the chat's script."""
    configure(projects={"summaries_enabled": False}, memory={"enabled": False})
    model.reviewer, model.review_calls, reply_to = knowing(), [], model.reply_to

    def route(request, headers):
        if not is_review_call(request):
            return reply_to(request, headers)
        model.review_calls.append(request)
        return model.reviewer(request)

    model.reply_to = route
    return model


@pytest.fixture
def worker():
    """Runs the queued tasks beside an answer, as the cluster would."""
    done = threading.Event()

    def work():
        while not done.wait(0.05):
            run_tasks()
        connection.close()

    (thread := threading.Thread(target=work)).start()
    yield
    done.set()
    thread.join()


@pytest.fixture
def contracts(api, project, model):
    return [api.put_at(project, "east/a.txt", f"Preamble. {TEXAS} {CAPPED}"), api.put_at(project, "b.txt", OHIO)]


@pytest.fixture
def chat(api, project, contracts):
    return api.new_thread(project)


def test_the_agent_gets_every_row_and_its_refs_open_the_quotes(api, pages, model, chat, contracts, worker):
    model.will(calls("review_documents", **ASKED), citing("Ohio [{0}] and Texas [{1}]."))
    api.ask(chat)
    result = model.last_result
    assert (result["status"], result["table"], result["documents"]) == ("done", "review_contracts", 2)
    assert (result["counts"]["found"], result["counts"]["absent"]) == (3, 1)
    ohio, texas = (row["cells"] for row in result["rows"])
    assert (ohio["Law"]["value"], ohio["Cap"], texas["Cap"]["value"]) == ("Ohio", "absent", 1500.5)

    page = pages.get(f"/workspace/chats/{chat}").text
    assert f"{result['link']}/card" in page
    links = re.findall(r'class="citation" data-preview href="([^"]*)"', page)
    marks = [re.search("<mark>(.*?)</mark>", pages.get(html.unescape(link)).text)[1] for link in links]
    assert marks == [OHIO.rstrip("."), TEXAS.rstrip(".")]


def test_its_table_is_then_offered_queried_and_cited_also_after_an_import(api, pages, model, project, chat, worker):
    query = calls("query_tables", sql="SELECT sum(Cap) FROM review_contracts")
    model.will(calls("review_documents", **ASKED), query, citing("In all [{3}]."))
    api.ask(chat)
    assert model.last_result["rows"] == [[1500.5]]
    assert ["query_tables" in tool_names(request) for request in model.requests] == [False, True, True]
    described = use_tool(api, model, api.new_thread(project), "describe_tables")
    assert [table["table"] for table in described["tables"]] == ["review_contracts"]
    assert "review_contracts" in str(model.requests[-2]["tools"])

    copy = imported(api, api.get(f"/api/projects/{project}/export").content)
    link = Review.objects.get(project_id=copy).get_absolute_url()
    threads = ok(api.post("/api/threads/search", json={"project_id": copy}))
    shown = "".join(pages.get(f"/workspace/chats/{each['thread_id']}").text for each in threads)
    assert f'<a class="citation" href="{link}"' in shown
    assert f"{link}/card" in shown


def test_the_same_call_again_pays_only_for_what_is_new(api, model, project, chat, worker):
    first = use_tool(api, model, chat, "review_documents", **ASKED)
    api.upload(project, "c.txt", f"Later. {OHIO}")
    second = use_tool(api, model, chat, "review_documents", **ASKED)
    assert (second["review_id"], second["documents"], len(model.review_calls)) == (first["review_id"], 3, 3)
    other = use_tool(api, model, chat, "review_documents", name="Contracts", columns=[LAW], folder="east")
    assert (other["table"], other["documents"]) == ("review_contracts_2", 1)


def test_a_correction_reaches_the_agent_with_its_warning(api, model, project, chat, contracts, worker):
    review = Reviewed(api, project, use_tool(api, model, chat, "review_documents", **ASKED)["review_id"])
    ok(review.change_cell(contracts[1], "Law", value="Utah"))
    ok(review.change_cell(contracts[0], "Cap", value=None))
    api.upload(project, "b.txt", f"Amended. {OHIO}", replace="true")
    replaced, emptied = (row["cells"] for row in use_tool(api, model, chat, "review_documents", **ASKED)["rows"])
    note = "The document was replaced after this correction. The model now answers: Ohio"
    assert replaced["Law"] == {"value": "Utah", "note": note}
    assert emptied["Cap"] == {"value": None}


def test_it_keeps_to_the_chats_sources(api, model, chat, contracts, worker):
    model.will(calls("review_documents", **ASKED))
    api.ask(chat, sources={"document_ids": contracts[1:]})
    assert ([row["name"] for row in model.last_result["rows"]], len(model.review_calls)) == (["b.txt"], 1)
    assert "other sources" in use_tool(api, model, chat, "review_documents", **ASKED, document_ids=contracts)["error"]


def test_a_chat_is_not_told_of_a_review_of_other_sources(api, model, project, chat, contracts, worker):
    use_tool(api, model, chat, "review_documents", name="Takeover", columns=[LAW], document_ids=contracts[:1])

    def told(sources):
        model.will(calls("describe_tables"), calls("query_tables", sql="select * from nothing"))
        api.ask(api.new_thread(project), sources={"document_ids": sources})
        return str(model.requests[-1]).lower()

    assert "takeover" in told(contracts)
    assert "takeover" not in told([contracts[1], api.upload(project, "fees.csv", "Fee\n1\n")])


def test_an_invented_value_is_withheld_and_rows_that_do_not_fit_are_flagged(
    api, model, project, chat, worker, configure
):
    configure(model={"context_tokens": 8192})
    for number in range(8):
        api.upload(project, f"z{number}.txt", f"Copy {number}. {TEXAS}")
    model.reviewer = lambda request: answers(
        ("Law", "Texas " * 80, TEXAS), *[(f"Law {n}", "x " * 240, TEXAS) for n in range(5)]
    )
    columns = [LAW, *(LAW | {"name": f"Law {number}"} for number in range(5))]
    result = use_tool(api, model, chat, "review_documents", name="Long", columns=columns)
    assert result["rows"][0]["cells"]["Law"] == "unverified"
    assert "unknown" in result["note"]
    assert f"Only {len(result['rows'])} of 10 rows" in result["shortened"]


def test_a_costly_review_waits_for_the_users_click(api, pages, model, project, chat, worker, configure):
    configure(reviews={"confirm_above_tokens": 100})
    model.will(calls("review_documents", **ASKED))
    run = api.start(chat)
    step = f"/workspace/chats/{chat}/runs/{run}/review?name=Contracts"
    assert "2 documents to read" in eventually(lambda: pages.get(step).text)
    assert model.review_calls == []
    pages.post(f"/workspace/reviews/{Review.objects.get().pk}/start")
    api.join(chat, run)
    assert (model.last_result["status"], len(model.last_result["rows"])) == ("done", 2)


def test_without_a_click_nothing_is_read_and_small_reviews_count_together(
    api, model, chat, worker, configure, monkeypatch
):
    monkeypatch.setattr(review_tool, "SECONDS_FOR_A_CLICK", 0)
    configure(reviews={"confirm_above_tokens": 2000})
    model.will(calls("review_documents", **ASKED), calls("review_documents", **ASKED | {"name": "Again"}))
    api.ask(chat)
    assert "press Start" in model.last_result["note"]
    assert (model.last_result["rows"], len(model.review_calls)) == ([], 2)


@pytest.mark.parametrize("ending", ["time", "stop"])
def test_the_review_goes_on_when_its_run_ends_first(api, pages, model, project, chat, configure, ending):
    configure(runs={"timeout_seconds": 6 if ending == "time" else 600})
    model.will(calls("review_documents", **ASKED), lambda request: says(f"See [it]({model.last_result['link']})."))
    run = api.start(chat)
    review = Reviewed(api, project, eventually(lambda: Review.objects.filter(status="running").first()).pk)
    if ending == "stop":
        cancel(api, chat, run)
    else:
        api.join(chat, run)
        assert (model.last_result["status"], model.last_result["counts"]["pending"]) == ("running", 4)
        assert f'href="/workspace/reviews/{review.id}"' in pages.get(f"/workspace/chats/{chat}").text
    assert f"/workspace/reviews/{review.id}/card" in pages.get(f"/workspace/chats/{chat}").text
    run_tasks()
    assert review.get()["status"] == "done"


def test_a_bad_call_or_an_archived_project_is_told_why(api, model, project, chat):
    assert "Two columns" in use_tool(api, model, chat, "review_documents", name="A", columns=[LAW, LAW])["error"]
    assert "review_documents" in tool_names(model.requests[-1])
    ok(api.post(f"/api/projects/{project}/archive"))
    assert "archived" in use_tool(api, model, chat, "review_documents", **ASKED)["error"]
    assert "review_documents" not in tool_names(model.requests[-1])
    assert not Review.objects.exists()


def test_in_a_private_chat_both_agent_and_user_are_told_that_members_see_a_review(
    api, pages, model, chat, join, project, worker
):
    def is_agent_told():
        api.ask(chat)
        return "members see a review" in str(model.requests[-1]["tools"])

    link = use_tool(api, model, chat, "review_documents", **ASKED)["link"]
    assert (is_agent_told(), "All members" in pages.get(f"{link}/card").text) == (False, False)
    api.set_role(project, join("lena").user.username, "viewer")
    assert (is_agent_told(), "All members" in pages.get(f"{link}/card").text) == (True, True)
    ok(api.patch(f"/api/threads/{chat}", json={"shared": True}))
    assert not is_agent_told()
