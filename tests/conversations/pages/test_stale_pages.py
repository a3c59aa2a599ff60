"""A page that another tab has overtaken sends only what it shows."""

import pytest

from conversations.models import Thread, ThreadFile
from tests.conversations.talking import choose, regenerate, texts
from tests.scripted_model import Refusal

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def post(pages, thread):
    return lambda route, **form: pages.post(f"/workspace/chats/{thread}/{route}", form, headers={"HX-Request": "true"})


def said(api, thread):
    api.join(thread, api.runs(thread)[0]["run_id"])
    return texts(api.thread(thread)["values"])


def revision():
    return Thread.objects.get().revision


def test_nothing_goes_onto_a_version_that_the_page_does_not_show(api, thread, post, model):
    first = api.ask(thread)["messages"][-1]
    shown = revision()
    model.will(Refusal(400))
    regenerate(api, thread, first)
    assert post("retry", revision=shown).status_code == 409
    shown = revision()
    choose(api, thread, first)
    assert "another version" in post("send", text="Late", revision=shown).json()["detail"]

    shown = revision()
    api.ask(thread, "Merely later")
    assert post("send", text="Mine", revision=shown)["Message-Accepted"]
    assert said(api, thread)[::2] == ["Hello", "Merely later", "Mine"]


def test_a_message_is_not_sent_without_its_attachment(api, thread, post):
    api.add_file(thread, "a.txt", "x")
    file_id = ThreadFile.objects.get().pk
    post(f"files/{file_id}/remove")
    api.add_file(thread, "a.txt", "another file of that name")
    assert "attachment was removed" in post("send", text="Read it", files=file_id).json()["detail"]
    assert api.runs(thread) == []


def test_an_attachment_that_another_tab_has_sent_still_goes_along(api, thread, post):
    api.add_file(thread, "a.txt", "x")
    for text in ("One", "Two"):
        post("send", text=text, files=ThreadFile.objects.get().pk)
        said(api, thread)
    assert [each.filenames for each in Thread.objects.get().messages()][::2] == [["a.txt"], ["a.txt"]]


@pytest.mark.parametrize("route", ["send", "edit", "regenerate"])
def test_a_page_neither_switches_the_model_back_nor_sends_to_a_server_unseen(api, thread, post, second_model, route):
    question = api.ask(thread)["messages"][0]["id"]
    form = {"text": "Again", "message_id": "new" if route == "send" else question, "model": "main"}
    post("model", model=second_model.id)
    assert "The model is now Other" in post(route, **form, shown_model="main").json()["detail"]
    assert (Thread.objects.get().model, len(api.runs(thread))) == (second_model.id, 1)

    assert post(route, **form, shown_model=second_model.id).status_code == 200
    assert Thread.objects.get().model == "main"


def test_only_a_chat_that_holds_nothing_is_discarded(api, pages, project):
    empty, with_file, begun, named = (api.new_thread(project) for _ in range(4))
    api.add_file(with_file, "a.txt", "x")
    api.ask(begun)
    pages.post(f"/workspace/chats/{named}/rename", {"title": "For later"})
    for thread in (empty, with_file, begun, named):
        pages.post(f"/workspace/chats/{thread}/discard")
    assert set(Thread.with_deleted.values_list("pk", flat=True)) == {with_file, begun, named}
    assert not Thread.trashed.exists()
