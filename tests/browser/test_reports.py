from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import answered, button, send, serious_findings
from tests.conversations.writing.opening import pdf_text
from tests.conversations.writing.test_word_template import chosen
from tests.scripted_model import says


def test_an_answer_downloads_as_pdf_and_the_chat_stays_open(page, api, model):
    model.will(says("It starts in May."))
    page.goto(f"/workspace/chats/{api.new_thread()}")
    send(page, "When?")
    answered(page, "May.")
    button(page, "Download the answer").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").click()

    assert pdf_text(download.value.path().read_bytes()).startswith("It starts in May.")
    model.will(says("It ends in June."))
    send(page, "And then?")
    answered(page, "June.")


def test_a_word_template_is_chosen_on_the_settings_tab(page, api, project):
    document = api.upload(project, "信笺 letterhead.docx", samples.docx(["Dear"]))
    page.goto(f"/workspace/projects/{project}/settings")
    page.get_by_label("Word template").select_option(label="信笺 letterhead.docx")
    button(page, "Apply").click()

    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(page.get_by_label("Word template")).to_have_value(document)
    assert chosen(api, project) == document
    assert serious_findings(page) == []
