import io

import docx
import pytest
from bs4 import BeautifulSoup
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Cm

from conversations.writing.word_xml import w, with_text
from tests import samples
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import paragraphs, parts, stored
from tests.conversations.writing.test_downloading_answers import downloads
from tests.transfer.archives import export, imported, send, unzipped, with_manifest, zipped

TEXT = "# Title\n\n1. Item\n\n|a|\n|-|\n|`b`|"


def letterhead(firm="Acme LLP"):
    """Like a file from a Chinese Word, it has numbers for style ids, and neither lists nor unused styles."""
    file = docx.Document()
    file.styles["Heading 1"].font.name = "Georgia"
    for number, style in enumerate(list(file.styles)):
        if style.name in {"Normal", "Heading 1", "Header", "Footer"}:
            style.style_id = str(number)
        else:
            style.delete()
    [numbering] = [key for key, link in file.part.rels.items() if link.reltype == RELATIONSHIP_TYPE.NUMBERING]
    del file.part.rels[numbering]
    page = file.sections[0]
    page.header.paragraphs[0].text, page.footer.paragraphs[0].text = firm, "Privileged"
    page.header.paragraphs[0].add_run().add_picture(io.BytesIO(samples.png("Logo")))
    file.add_comment(file.add_paragraph("SECRET body").runs, "SECRET comment")
    file.add_picture(io.BytesIO(samples.png("Plan")))
    file.core_properties.title = file.core_properties.author = "SECRET"
    file.settings.element.append(w("docVars", w("docVar", name="client", val="SECRET")))
    file.add_section().left_margin = Cm(8)
    return file


def choose(api, project, document):
    return api.put(f"/api/projects/{project}/word-template", json={"document_id": document})


def chosen(api, project):
    return ok(api.get(f"/api/projects/{project}/word-template"))["document_id"]


def report(api, model, project):
    thread = api.new_thread(project)
    result = use_tool(api, model, thread, "write_output_file", name="a.docx", content=TEXT)
    return stored(api, thread, "a.docx"), result.get("warning")


def header(word):
    return docx.Document(io.BytesIO(word)).sections[0].header.paragraphs[0].text


@pytest.fixture
def template(api, project):
    document = api.upload(project, "letter.docx", samples.saved(letterhead()))
    ok(choose(api, project, document))
    return document


def test_a_report_gets_the_styles_header_and_footer_but_none_of_the_text(api, model, project, template):
    word, warning = report(api, model, project)
    file = docx.Document(io.BytesIO(word))
    [page], (title, item, _after_the_table) = file.sections, file.paragraphs

    assert (header(word), page.footer.paragraphs[0].text, warning) == ("Acme LLP", "Privileged", None)
    assert (title.text, title.style.name, title.style.font.name) == ("Title", "Heading 1", "Georgia")
    assert (item.style.name, len(file.part.numbering_part.element.xpath("w:num"))) == ("List Paragraph", 1)
    room = page.page_width - page.left_margin - page.right_margin
    assert file.tables[0].columns[0].width == room
    assert [name for name, part in parts(word).items() if b"SECRET" in part] == []
    assert sum(name.startswith("word/media/") for name in parts(word)) == 1


def test_a_viewers_download_of_an_answer_gets_it_too(viewer, model, project, template):
    viewer.api.ask(thread := viewer.api.new_thread(project))
    assert header(downloads(viewer.pages, thread)[0].content) == "Acme LLP"


def test_nothing_that_word_would_fetch_is_kept(api, model, project):
    file = letterhead()
    part = file.sections[0].header.part
    link = part.relate_to("https://example.com/FETCHED.png", RELATIONSHIP_TYPE.IMAGE, is_external=True)
    part.element.xpath("//a:blip")[0].link = link
    for pieces in (["INCLUDE", 'TEXT "FETCHED.docx"'], ["PAGE"]):
        part.element.append(w("p", *(w("r", with_text(w("instrText"), piece)) for piece in pieces)))
    file.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS).relate_to("FETCHED.dotm", "template", is_external=True)
    ok(choose(api, project, api.upload(project, "a.docx", samples.saved(file))))
    everything = b"".join(parts(report(api, model, project)[0]).values())

    assert b"FETCHED" not in everything
    assert b">PAGE<" in everything


def test_a_dotx_can_be_the_template(api, model, project):
    files = parts(samples.saved(letterhead()))
    files["[Content_Types].xml"] = files["[Content_Types].xml"].replace(b"document.main", b"template.main")
    ok(choose(api, project, api.upload(project, "a.dotx", zipped(files))))
    assert header(report(api, model, project)[0]) == "Acme LLP"


def test_it_follows_a_replacement_and_rests_in_the_trash(api, model, project, template):
    newer = api.upload(project, "letter.docx", samples.saved(letterhead("Bolt LLP")), replace=True)
    assert (chosen(api, project), header(report(api, model, project)[0])) == (newer, "Bolt LLP")

    api.trash(project, newer)
    assert (chosen(api, project), header(report(api, model, project)[0])) == (None, "")
    assert chosen(api, imported(api, export(api, project))) is None

    ok(api.post(f"/api/trash/documents/{newer}/restore", json={}))
    assert chosen(api, project) == newer


def test_an_unreadable_replacement_is_reported_and_the_report_is_still_made(api, model, project, template):
    api.upload(project, "letter.docx", "Not Word", replace=True)
    word, warning = report(api, model, project)
    assert paragraphs(word)[0] == "Title"
    assert "letter.docx cannot be a template" in warning


def test_only_a_readable_word_file_on_this_shelf_can_be_chosen(api, project, template):
    elsewhere = api.upload(api.new_project(), "a.docx", samples.docx(["a"]))
    others = [elsewhere, api.upload(project, "a.txt", "a"), api.upload(project, "a.docx", "b")]
    assert [choose(api, project, each).status_code for each in others] == [404, 422, 422]
    assert chosen(api, project) == template

    ok(choose(api, project, None))
    assert chosen(api, project) is None


def test_it_survives_export_and_import(api, model, project, template):
    archive = export(api, project)
    copy = imported(api, archive)
    assert chosen(api, copy) == api.shelf(copy)[0]["id"]
    assert header(report(api, model, copy)[0]) == "Acme LLP"

    wrong = with_manifest(unzipped(archive), lambda manifest: manifest["project"].update(word_template="0" * 32))
    assert "Word template" in send(api, wrong).text


def test_an_editor_chooses_it_on_the_settings_tab_and_a_viewer_only_sees_it(api, project, template, editor, viewer):
    def section(member):
        page = member.pages.get(f"/workspace/projects/{project}/settings")
        return BeautifulSoup(page.text, "lxml").select_one("#word-template")

    assert ("letter.docx" in section(viewer).text, section(viewer).form) == (True, None)
    form = section(editor).form
    assert form.select_one("[selected]")["value"] == form.input["value"] == template
    assert editor.pages.post(form["hx-post"], {"document_id": "", "seen": ""}).status_code == 409
    editor.pages.post(form["hx-post"], {"document_id": "", "seen": template})
    assert chosen(api, project) is None
