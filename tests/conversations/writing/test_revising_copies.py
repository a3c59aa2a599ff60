import pytest
from bs4 import BeautifulSoup

from conversations.models import Thread
from documents.models import Document
from tests import samples
from tests.client import ok
from tests.conversations.talking import tool_names, use_tool
from tests.conversations.writing.opening import OUTPUTS, footnotes, paragraphs, pdf_text, stored, written
from tests.conversations.writing.test_pictures import SVG
from tests.scripted_model import call, delta
from tests.transfer.archives import export, imported


@pytest.fixture
def thread(api, project):
    return api.new_thread(project)


@pytest.fixture
def revise(api, model):
    def revise(thread, name, old, new, **more):
        return use_tool(api, model, thread, "revise_output_file", name=name, old_text=old, new_text=new, **more)

    return revise


def link(thread):
    return f"/workspace/chats/{thread}"


def save_dialog(pages, thread, name):
    file = Thread.objects.get(pk=thread).files.get(name=name)
    address = f"{link(thread)}/files/{file.pk}/save"
    return address, BeautifulSoup(pages.get(address).text, "lxml")


@pytest.mark.parametrize("name", ["plan.txt", "plan.html", "plan.csv"])
def test_changes_to_a_document_add_up_in_a_copy_that_keeps_its_other_bytes(api, model, project, thread, name):
    original = "\ufeffStart,May\r\nEnd,July\r\n".encode()
    document = api.upload(project, name, original)
    made = [
        call("revise_output_file", name=document, old_text="May\nEnd", new_text="June\nEnd"),
        call("revise_output_file", 1, name=name, old_text="July", new_text="八月"),
    ]
    model.will([delta(tool_calls=made), delta("tool_calls")])
    api.ask(thread)

    assert "revise_output_file" in tool_names(model.requests[0])
    assert stored(api, thread, name.replace(".", "_v3.")) == "\ufeffStart,June\r\nEnd,八月\r\n".encode()
    assert [(each.pk, each.trashed_at) for each in Document.objects.all()] == [(document, None)]


def test_a_copy_outlives_its_original(api, project, thread, revise):
    document = api.upload(project, "a.md", "One two")
    revise(thread, document, "One", "1")
    Document.objects.filter(pk=document).delete()
    assert stored(api, thread, revise(thread, "a_v2.md", "two", "2")["name"]) == b"1 2"


def test_an_attached_text_is_revised_in_a_copy(api, thread, revise):
    api.add_file(thread, "a.py", "x = 1")
    api.ask(thread, "Look", "a.py")
    assert stored(api, thread, revise(thread, "a.py", "1", "2")["name"]) == b"x = 2"


def test_what_is_not_text_or_not_on_this_shelf_is_refused(api, project, thread, revise):
    pdf = api.upload(project, "a.pdf", samples.pdf(["One"]))
    elsewhere = api.upload(api.new_project("Other"), "b.md", "One")

    assert "write it anew" in revise(thread, pdf, "One", "1")["error"]
    assert "no such file" in revise(thread, elsewhere, "One", "1")["error"]
    assert written(api, thread) == []


def test_a_report_from_another_chat_keeps_its_footnotes_and_chart(api, model, project, thread, write, revise):
    ref = use_tool(api, model, thread, "read_project_document", document_id=api.upload(project, "lease.txt"))["ref"]
    write("c.svg", SVG.format("Rents"))
    for name in ("memo.docx", "memo.pdf"):
        write(name, f"One two three [{ref}].\n\n![Chart]({OUTPUTS}/c.svg)")
        revise(thread, name, "One", "1")
    second, third = api.new_thread(project), api.new_thread(project)
    use_tool(api, model, second, "write_output_file", name="c.svg", content=SVG.format("Unrelated"))
    for name in ("memo.docx", "memo_v2.pdf"):
        revise(second, name, "two", "2", link=link(thread))
    revise(thread, "memo.docx", "three", "later")
    revise(third, "memo_v3.docx", "three", "3", link=link(second))

    word = stored(api, third, "memo_v4.docx")
    assert (paragraphs(word), footnotes(word)) == (["1 2 3.", "", "Chart"], ["lease.txt"])
    assert pdf_text(stored(api, second, "memo_v3.pdf")).startswith("1 2 three.1 Rents")


def test_a_copy_from_another_chat_goes_on_after_an_import(api, project, thread, write, revise):
    write("a.docx", "One two")
    second = api.new_thread(project)
    revise(second, "a.docx", "One", "1", link=link(thread))
    copy = Thread.objects.get(project=imported(api, export(api, project)), files__name="a_v2.docx").pk

    assert paragraphs(stored(api, copy, revise(copy, "a_v2.docx", "two", "2")["name"])) == ["1 2"]


def test_a_chat_that_may_not_be_read_gives_no_copy(api, model, project, thread, write, revise):
    outside = api.new_thread()
    use_tool(api, model, outside, "write_output_file", name="a.docx", content="Secret")
    write("b.docx", "One two")
    second = api.new_thread(project)
    assert "No other chat" in revise(second, "a.docx", "Secret", "x", link=link(outside))["error"]

    revise(second, "b.docx", "One", "1", link=link(thread))
    ok(api.delete(f"/api/threads/{thread}"))
    assert "write it anew" in revise(second, "b_v2.docx", "two", "2")["error"]


def test_saving_a_copy_offers_the_place_of_its_original_and_tells_if_that_changed(api, pages, project, thread, revise):
    document = api.upload(project, "plan.md", "One two", folder="notes")
    revise(thread, document, "One", "1")
    address, dialog = save_dialog(pages, thread, "plan_v2.md")
    sent = {field["name"]: field["value"] for field in dialog.select("input[name=name], input[name=folder]")}
    assert (sent, dialog.select(".warn")) == ({"name": "plan.md", "folder": "notes"}, [])

    assert "notes/plan.md" in pages.post(address, sent | {"project": project}).text
    pages.post(address, sent | {"project": project, "if_taken": "replace"})
    assert [(each.path, each.size_bytes) for each in Document.live()] == [("notes/plan.md", 5)]

    revise(thread, "plan_v2.md", "two", "2")
    assert not save_dialog(pages, thread, "plan_v3.md")[1].select(".warn")
    api.upload(project, "plan.md", "A colleague's text", folder="notes", replace=True)
    assert "has changed since" in save_dialog(pages, thread, "plan_v3.md")[1].select_one(".warn").text


@pytest.mark.parametrize(("new", "cells"), [("3500", "3500,@Li"), ("=1+1", "'=1+1,'@Li")])
def test_the_users_own_cells_stay_unless_the_agent_adds_a_formula(api, project, thread, revise, new, cells):
    document = api.upload(project, "a.csv", "Amount,Who\n3400,@Li\n")
    assert stored(api, thread, revise(thread, document, "3400", new)["name"]).decode() == f"Amount,Who\n{cells}\n"
