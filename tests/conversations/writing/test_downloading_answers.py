from bs4 import BeautifulSoup

from documents.models import Document
from tests.conversations.writing.opening import footnotes, paragraphs, pdf_text
from tests.scripted_model import calls, citing, delta, says


def downloads(pages, thread):
    page = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml")
    return [pages.get(link["href"]) for link in page.select(".after a[href*='?as=']")]


def test_any_answer_downloads_as_word_pdf_and_markdown_with_its_sources(api, model, pages, project):
    read = [api.upload(project, name, name) for name in ("the_plan.txt", "[b].txt")]
    thread = api.new_thread(project)
    model.will(*(calls("read_project_document", document_id=each) for each in read), citing("In **May** [{0}]."))
    api.ask(thread, "When/何时?")
    model.will(says(r"<think>Hm.</think>It is \(x\)."))
    api.ask(thread)
    word, pdf, markdown, *_others, second = downloads(pages, thread)

    assert paragraphs(word.content) == [
        "In May.",
        "Sources cited",
        "the_plan.txt",
        "Also read",
        "[b].txt",
    ]
    assert footnotes(word.content) == ["the_plan.txt"]
    assert pdf["Content-Type"] == "application/pdf"
    assert pdf_text(pdf.content).startswith("In May.1 Sources cited")
    assert word["Content-Disposition"] == "attachment; filename*=UTF-8''When%20%E4%BD%95%E6%97%B6.docx"
    assert markdown.text.startswith("In **May** (the_plan.txt).\n\n## Sources cited\n\n- the_plan.txt\n")
    assert second.text == "It is \\(x\\).\n"


def test_an_unclosed_code_block_does_not_swallow_the_sources(api, model, pages, project):
    thread = api.new_thread(project)
    model.will(calls("read_project_document", document_id=api.upload(project)), says("~~~~\ncode"))
    api.ask(thread)

    assert paragraphs(downloads(pages, thread)[0].content)[:2] == ["code", "Sources read"]


def test_only_an_answer_downloads(api, model, pages, thread):
    api.ask(thread)
    assert {pages.get(f"/workspace/chats/{thread}/answers/{seq}").status_code for seq in (0, 1, 10**30)} == {404}


def test_what_was_said_before_a_tool_call_is_part_of_the_answer(api, model, pages, thread):
    analysis = "The long analysis. " * 40
    model.will([delta(content=analysis), *calls("write_output_file", name="a.md", content="a")], says("Saved."))
    api.ask(thread)
    assert downloads(pages, thread)[2].text == f"{analysis.strip()}\n\nSaved.\n"


def test_an_answer_is_saved_as_a_note_that_links_to_its_sources(api, model, pages, project):
    thread, lease = api.new_thread(project), api.upload(project, "[lease].txt")
    model.will(calls("read_project_document", document_id=lease), citing("In **May** [{0}]."))
    api.ask(thread)
    page = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml")
    address = page.select_one(".menu [hx-get$='/note']")["hx-get"]

    pages.post(address, {"project": project, "name": "Start"})
    pages.post(address, {"project": project, "name": "Start"})
    note = Document.objects.exclude(pk=lease).get()
    shown = pages.get(f"/workspace/projects/{project}/documents/{note.pk}")
    prose = BeautifulSoup(shown.text, "lxml").select_one(".prose")

    assert (note.name, note.source_kind) == ("Start.md", "output")
    assert (prose.p.text, prose.a.text) == ("In May ([lease].txt).", "[lease].txt")
    assert f"/documents/{lease}?offset=0" in prose.a["href"]
