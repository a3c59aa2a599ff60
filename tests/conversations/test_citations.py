from conversations.citations import Place, Source, sources_of
from conversations.models import Thread
from tests import samples
from tests.background import run_tasks
from tests.conversations.talking import after_the_rules, retry, texts
from tests.scripted_model import calls, says


def sources(thread):
    return sources_of(list(Thread.objects.get(pk=thread).messages()))


def test_sources_are_what_was_read_and_not_what_is_claimed(api, model, project):
    read, claimed = api.upload(project, "read.txt", "0123456789"), api.upload(project, "claimed.txt", "Other")
    thread = api.new_thread(project)
    model.will(
        calls("list_project_documents"),
        *[calls("read_project_document", document_id=read, offset=2, limit=3)] * 2,
        calls("read_project_document", document_id=claimed, offset=99),
        calls("read_project_document", document_id="claimed.txt"),
        says("According to claimed.txt, yes."),
    )
    api.ask(thread)

    assert sources(thread) == [Source(read, "read.txt", [Place(2, 3, None, None)])]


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
    assert [source.document_id for source in sources(thread)] == [document]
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
