import pytest
from django.utils import translation
from playwright.sync_api import expect

from tests.browser.actions import answered, button, choose, dialog, file, follow, send, shelf_row
from tests.scripted_model import calls, says


@pytest.fixture(params=[("en-US", "en", "Trash"), ("zh-CN", "zh-hans", "回收站")], ids=["english", "chinese"])
def speaker(request, new_page):
    """A page in a browser set to one language, and that language's word for each English label."""
    locale, language, trash = request.param
    with translation.override(language):
        assert translation.gettext("Trash") == trash
        yield new_page(locale=locale), translation.gettext


def test_a_file_goes_from_upload_through_a_chat_and_the_trash_to_purge(speaker, api, project, model):
    page, _ = speaker
    name = "报价单 “Q3”.txt"
    page.goto(f"/workspace/projects/{project}/documents")
    page.set_input_files("#upload", file(name, "单价 12 元"))
    choose(shelf_row(page, name), _("Attach to a chat"))
    follow(page, button(dialog(page), _("Attach")))
    expect(page.locator("#waiting")).to_contain_text(name)
    send(page, "?")
    answered(page, "Done.")
    assert f"<current_uploads>\n- {name}" in model.last_messages[-1]["content"]
    expect(page.locator("#waiting .chip")).to_have_count(0)

    def move_to_trash():
        page.goto(f"/workspace/projects/{project}/documents")
        choose(shelf_row(page, name), _("Move to trash"))
        expect(dialog(page)).to_contain_text("30")
        button(dialog(page), _("Move to trash")).click()
        expect(page.get_by_text(_("The shelf is empty"))).to_be_visible()
        follow(page, page.locator("#sidebar").get_by_role("link", name=_("Trash")))

    move_to_trash()
    button(page, _("Restore")).click()
    follow(page, button(dialog(page), _("Restore")))
    assert [document["name"] for document in api.shelf(project)] == [name]

    move_to_trash()
    button(page, _("Delete permanently")).click()
    button(dialog(page), _("Cancel")).click()
    assert len(api.trashed()) == 1
    button(page, _("Delete permanently")).click()
    follow(page, button(dialog(page), _("Delete permanently")))
    expect(page.get_by_text(_("The trash is empty"))).to_be_visible()
    assert api.trashed() == api.shelf(project) == []


def test_an_edit_of_the_instructions_reaches_the_next_answer_unseen(speaker, api, model):
    page, _ = speaker
    project = api.new_project(instructions="Use metres.")
    page.goto(f"/workspace/projects/{project}")
    send(page, "How far?")
    answered(page, "Done.")
    chat = page.url

    page.goto(f"/workspace/projects/{project}/instructions")
    page.locator("#editor textarea").fill("改用英尺。")
    button(page, _("Save")).click()
    expect(page.locator(".toast")).to_have_text(_("Instructions saved."))
    page.goto(chat)
    model.will(says("Nine feet."))
    send(page, "And now?")
    answered(page, "Nine feet.")

    assert "改用英尺。" in model.last_messages[-2]["content"]
    assert "Use metres." not in str(model.last_messages)
    assert "<project" not in page.locator("body").text_content()


def test_a_written_report_is_saved_to_the_project_and_read_in_another_chat(page, api, project, model):
    second = api.new_thread(project)
    api.ask(second, "Second chat")
    model.will(calls("write_output_file", name="report.md", content="Revenue rose 7%."), says("Here it is."))
    page.goto(f"/workspace/projects/{project}")
    send(page, "Write the report")
    answered(page, "Here it is.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report.md").click()
    assert download.value.path().read_text() == "Revenue rose 7%."
    button(page, "Save to project").click()
    dialog(page).get_by_label("Name on the shelf").fill("Q3.md")
    button(dialog(page), "Save").click()
    expect(page.locator(".toast")).to_have_text("Saved to the project as “Q3.md”.")
    expect(page.locator(".outputs")).to_contain_text("On the shelf")
    expect(button(page, "Save to project")).to_have_count(0)

    page.goto(f"/workspace/projects/{project}/documents")
    expect(page.get_by_text("On the shelf", exact=True)).to_be_visible()
    expect(button(page, "Save to project")).to_have_count(0)
    expect(shelf_row(page, "Q3.md")).to_contain_text("From “Write the report” Written by the agent")
    expect(shelf_row(page, "Q3.md")).to_contain_text("Named “report.md” in its chat")
    choose(shelf_row(page, "Q3.md"), "Attach to a chat")
    dialog(page).get_by_label("Search chats").fill("second")
    expect(dialog(page).get_by_role("radio")).to_have_count(2)
    dialog(page).get_by_label("Second chat").check()
    follow(page, button(dialog(page), "Attach"))
    assert page.url.endswith(second)
    model.will(calls("read_conversation_file", name="Q3.md"), says("It rose."))
    send(page, "What does it say?")
    answered(page, "It rose.")
    assert model.last_result["content"] == "Revenue rose 7%."


def test_an_upload_of_a_chat_outside_any_project_is_saved_from_its_preview(page, api, project, model):
    thread = api.new_thread()
    api.add_file(thread, "offer.txt", "Two cranes.")
    api.ask(thread, "Look at this", "offer.txt")
    page.goto(f"/workspace/chats/{thread}")
    page.get_by_role("link", name="offer.txt").click()
    button(page, "Save to project").click()
    dialog(page).get_by_label("Roadmap").check()
    button(dialog(page), "Save").click()
    expect(page.locator(".toast")).to_have_text("Saved to the project as “offer.txt”.")
    assert [document["name"] for document in api.shelf(project)] == ["offer.txt"]
    button(page, "Save to project").click()
    expect(page.locator("#dialog")).to_contain_text("Already on the shelf of: Roadmap")
    expect(dialog(page).get_by_role("radio")).to_have_count(0)


def test_an_exported_project_comes_back_through_import(page, api, project):
    api.upload(project)
    page.goto(f"/workspace/projects/{project}/settings")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    button(page, "New project").click()
    with page.expect_event("load"):
        page.set_input_files("#import", file("project.zip", download.value.path().read_bytes()))
    assert project not in page.url
    expect(page.get_by_role("link", name="notes.txt")).to_be_visible()
