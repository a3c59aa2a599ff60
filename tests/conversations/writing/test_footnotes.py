import pytest

from conversations.citations import Place
from conversations.models import Event
from conversations.writing.formats import make
from conversations.writing.materials import Materials
from core.errors import BadInput
from tests import samples
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import footnote_links, footnotes, paragraphs, pdf_links, pdf_text, stored

GIVEN = {"a1aaa": Place("x", "*a*.pdf", 0, 1, 5, 5), "b2bbb": Place("y", "b.pdf", 0, 1, 2, 3)}


def made(name, text):
    return make(name, text, Materials(GIVEN)).data


@pytest.fixture
def cited(api, model, project):
    thread, document = api.new_thread(project), api.upload(project, "lease.pdf", samples.pdf(["It starts in May."]))
    return thread, document, use_tool(api, model, thread, "read_project_document", document_id=document)["ref"]


def test_a_footnote_names_the_page_and_links_to_it_in_every_version(api, model, pages, project, site, cited):
    thread, document, ref = cited
    for name in ("a.docx", "a.pdf"):
        use_tool(api, model, thread, "write_output_file", name=name, content=f"In May [{ref}].")
        use_tool(api, model, thread, "revise_output_file", name=name, old_text=f"May [{ref}]", new_text=f"June [{ref}]")
    word, pdf = stored(api, thread, "a_v2.docx"), stored(api, thread, "a_v2.pdf")

    assert (paragraphs(word), footnotes(word)) == (["In June."], ["lease.pdf, p. 1"])
    assert pdf_text(pdf).replace(" ", "") == "InJune.11lease.pdf,p.11/1"
    [link] = footnote_links(word)
    assert pdf_links(pdf) == [link]
    assert link.startswith(str(api.base_url.join(f"/workspace/projects/{project}/documents/{document}?")))
    assert "It starts in May." in pages.get(link).text


def test_links_use_the_public_address_and_leave_out_a_trashed_source(api, model, project, settings, cited):
    thread, document, ref = cited
    settings.PUBLIC_URL = "https://projects.example.org"
    use_tool(api, model, thread, "write_output_file", name="a.pdf", content=f"May [{ref}]")
    api.trash(project, document)
    use_tool(api, model, thread, "write_output_file", name="b.pdf", content=f"May [{ref}]")

    assert pdf_links(stored(api, thread, "a.pdf"))[0].startswith("https://projects.example.org/workspace/")
    assert pdf_links(stored(api, thread, "b.pdf")) == []
    assert "lease.pdf, p. 1" in pdf_text(stored(api, thread, "b.pdf"))


def test_a_stored_revision_that_quotes_a_source_in_words_still_applies(api, model, cited):
    thread, _document, ref = cited
    use_tool(api, model, thread, "write_output_file", name="a.docx", content=f"In May [{ref}]. Pay 5.")
    use_tool(api, model, thread, "revise_output_file", name="a.docx", old_text="May", new_text="June")
    for event in Event.objects.filter(thread=thread, event_type=Event.Type.AI):
        for call in event.content["tool_calls"]:
            if "old_text" in call["args"]:
                call["args"]["old_text"] = "May (lease.pdf, p. 1)"
                event.save()
    use_tool(api, model, thread, "revise_output_file", name="a.docx", old_text="5", new_text="6")

    assert paragraphs(stored(api, thread, "a_v3.docx")) == ["In June. Pay 6."]


def test_neighbouring_citations_share_a_footnote_and_an_unknown_ref_stays():
    word = made("a.docx", "One [a1aaa][b2bbb], [a1aaa]. Two 【b2bbb】。Three [z9zzz] `x [a1aaa]`")
    assert paragraphs(word) == ["One. Two。Three [z9zzz] x (*a*.pdf, p. 5)"]
    assert footnotes(word) == ["*a*.pdf, p. 5; b.pdf, pp. 2–3", "b.pdf, pp. 2–3"]


def test_a_long_list_and_a_long_table_keep_their_numbers_and_rows():
    text = pdf_text(made("a.pdf", "1. item [b2bbb]\n" * 102 + "\n|h|\n|-|\n" + "|cell [b2bbb]|\n" * 102))
    assert "102. item" in text
    assert (text.count("cell"), text.count("b.pdf")) == (102, 204)


def test_too_many_footnotes_are_refused():
    with pytest.raises(BadInput, match="2,000 footnotes"):
        made("a.pdf", "a [a1aaa] " * 2001)


@pytest.mark.parametrize(("name", "is_told"), [("a.pdf", True), ("a.xlsx", True), ("a.md", True), ("a.py", False)])
def test_the_agent_is_told_of_a_ref_that_no_tool_gave(write, name, is_told):
    assert ("z9zzz" in write(name, "|Law|\n|-|\n|Texas [z9zzz]|").get("warning", "")) == is_told
