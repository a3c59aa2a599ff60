import json

import pytest
from bs4 import BeautifulSoup

from conversations.citations import places_read, sources_of
from conversations.models import Thread
from conversations.pages import line
from tests import samples
from tests.background import run_tasks
from tests.conversations.talking import after_the_rules, retry, texts
from tests.scripted_model import calls, citing, says
from tests.transfer.archives import export, imported, unzipped


def sources(thread):
    return sources_of(places_read(Thread.objects.get(pk=thread).messages()))


def test_sources_are_what_was_read_and_not_what_is_claimed(api, model, project):
    read, claimed = api.upload(project, "read.txt", "0123456789"), api.upload(project, "claimed.txt", "Other")
    thread = api.new_thread(project)
    model.will(
        calls("list_project_documents"),
        *[calls("read_project_document", document_id=read, offset=2, limit=3)] * 2,
        calls("read_project_document", document_id=claimed, offset=99),
        calls("read_project_document", document_id="claimed"),
        says("According to claimed.txt, yes."),
    )
    api.ask(thread)

    [source] = sources(thread)
    assert (source.address, [(place.offset, place.length) for place in source.places]) == (read, [(2, 3)])


def test_reads_and_search_hits_carry_their_pages(api, model, project):
    lease = api.upload(project, "lease.pdf", samples.pdf(["The tenant is Norvik.", "The rent is 4,350 euros."]))
    api.text(project, lease)
    run_tasks()
    thread = api.new_thread(project)
    model.will(calls("read_project_document", document_id=lease), calls("search_project_documents", query="rent"))
    api.ask(thread)

    [source] = sources(thread)
    assert [(place.first_page, place.last_page) for place in source.places] == [(1, 2), (2, 2)]


def test_without_a_model_a_question_gets_labelled_passages(api, project):
    document, thread = api.upload(project), api.new_thread(project)
    api.upload(project, "other.txt", "Nothing relevant here.")
    answer = texts(api.ask(thread, "When is the launch?"))[-1]

    assert "not a model's answer" in answer
    assert "/settings/model" in answer
    assert "The launch is in May." in answer
    assert [source.address for source in sources(thread)] == [document]
    assert "No passage matches" in texts(api.ask(thread, "zebra"))[-1]


def test_a_model_connected_later_answers_afresh(api, project, scripted_model, configure):
    api.upload(project)
    thread = api.new_thread(project)
    api.ask(thread, "When is the launch?")
    configure(model={"base_url": scripted_model.url, "name": "scripted"})

    assert texts(retry(api, thread))[-1] == "Done."
    assert "in May" not in after_the_rules(scripted_model.requests[-1])


def test_with_nothing_to_search_the_run_says_how_to_connect_a_model(api, project, configure):
    configure(projects={"search_enabled": False})
    for thread in (api.new_thread(), api.new_thread(project)):
        state = api.ask(thread)
        assert "No model is connected" in state["__error__"]["message"]
        assert texts(state) == ["Hello"]


def shown(pages, thread):
    return BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml").select(".turn")[-1]


def links(turn, selector):
    return [link["href"] for link in turn.select(selector)]


@pytest.fixture
def lease(api, project):
    document = api.upload(project, "lease.pdf", samples.pdf(["Rent is due monthly.", "The rent is 4,350 euros."]))
    run_tasks()
    return document


def ask_about_rent(api, model, project, answer):
    thread = api.new_thread(project)
    model.will(calls("search_project_documents", query="rent 4350"), citing(answer))
    api.ask(thread)
    return thread


@pytest.mark.parametrize("form", ["[{0}]", "[ref: {0}]", "(ref {0})", "【{0}】", "[^{0}]", "[{0}, z9zzz]"])
def test_a_ref_becomes_a_link_to_its_place_and_the_other_hits_fold_away(api, pages, model, project, lease, form):
    turn = shown(pages, ask_about_rent(api, model, project, f"It is 4,350 euros {form}."))
    hit = model.last_result["results"][0]
    url = f"/workspace/projects/{project}/documents/{lease}?offset={hit['offset']}&length={len(hit['text'])}&page=2"
    assert links(turn, ".prose a") == links(turn, ".sources > ul a.tag") == [url]
    assert [tag.text for tag in turn.select(".sources details:not([open]) .tag")] == ["p. 1"]
    assert turn.select_one("[data-copy]")["data-copy"].startswith("It is 4,350 euros (lease.pdf, p. 2)")
    assert "The rent is 4,350 euros." in BeautifulSoup(pages.get(url).text, "lxml").mark.text


def test_a_ref_that_no_tool_gave_or_that_stands_in_code_stays_text(api, pages, model, project, lease):
    answer = 'So [z9zzz], [12], `x[{0}]` and [a link](https://example.org "[{0}]").'
    turn = shown(pages, ask_about_rent(api, model, project, answer))
    assert turn.select_one(".prose").text.startswith("So [z9zzz], [12], x[")
    assert links(turn, ".prose a") == ["https://example.org"]

    ref, other = model.last_result["results"][0]["ref"], api.new_thread(project)
    model.will(says(f"From another chat [{ref}]."))
    api.ask(other)
    assert links(shown(pages, other), "a:not(.menu a)") == []


def test_a_files_name_in_a_citation_stays_text(api, pages, model, project):
    api.upload(project, '"><img src=x>.txt', "The rent is low.")
    turn = shown(pages, ask_about_rent(api, model, project, "Low [{0}]."))
    assert (turn.select("img"), turn.select_one(".citation .clip").text) == ([], '"><img src=x>')


def test_a_later_answer_can_cite_what_an_earlier_turn_read(api, pages, model, project, lease, monkeypatch):
    monkeypatch.setattr(line, "TURNS_PER_PAGE", 1)
    thread = ask_about_rent(api, model, project, "Found it.")
    model.will(citing("As I said [{0}]."))
    api.ask(thread)
    assert [link.text for link in shown(pages, thread).select(".prose a")] == ["lease p. 2"]


def test_a_citation_of_a_trashed_document_is_no_link(api, pages, model, project, lease):
    thread = ask_about_rent(api, model, project, "It is 4,350 euros [{0}].")
    api.trash(project, lease)
    assert shown(pages, thread).select_one("s.citation")["title"] == "lease.pdf, p. 2 · In the trash"


def test_citations_of_the_shelf_and_of_a_chats_file_survive_an_export(api, pages, model, project, lease):
    thread = api.new_thread(project)
    api.add_file(thread, "mail.txt", "Hello.\nWe paid in May.")
    model.will(
        calls("read_project_document", document_id=lease, page=2),
        calls("find_in_conversation_files", text="paid"),
        citing("It is 4,350 euros [{0}], and was paid [{1}]."),
    )
    api.ask(thread, "Rent?", "mail.txt")
    archive = export(api, project)
    [readable] = [content.decode() for path, content in unzipped(archive).items() if path.endswith("conversation.md")]
    assert "4,350 euros ([lease.pdf](../../documents/lease.pdf), p. 2)" in readable

    copy = Thread.objects.get(project_id=imported(api, archive))
    run_tasks()
    turn = shown(pages, copy.pk)
    assert [link.text for link in turn.select(".prose a")] == ["lease p. 2", "mail line 2"]
    assert BeautifulSoup(pages.get(links(turn, ".prose a")[1]).text, "lxml").mark.text == "paid"
    assert json.dumps(links(turn, ".prose a")).count(lease) == 0
