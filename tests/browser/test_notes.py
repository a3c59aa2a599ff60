from playwright.sync_api import expect

from tests.browser.actions import button, dialog, follow, serious_findings, shelf_row
from tests.conversations.memory.teaching import remembered


def text_of(api, project):
    return {each["name"]: api.text(project, each["id"]).json()["content"] for each in api.shelf(project)}


def test_a_note_is_written_edited_and_survives_a_reload_and_a_conflict(page, api, project):
    page.goto(f"/workspace/projects/{project}/documents")
    follow(page, page.get_by_role("link", name="Write a note"))
    field = page.get_by_label("Text", exact=True)
    page.locator("#editor").get_by_label("Name").fill("Minutes")
    field.fill("# Monday\n\nDredge in **May**.")
    button(page, "Formatted").click()
    expect(page.locator("#formatted strong")).to_have_text("May")
    assert serious_findings(page) == []
    follow(page, button(page, "Save"))
    expect(page.locator("#draft-restored")).to_be_hidden()

    field.fill("Second")
    field.press("Control+s")
    expect(page.get_by_text("The earlier text is in the trash.")).to_be_visible()
    expect(page.locator("#unsaved")).to_be_hidden()
    field.fill("Mine")
    api.upload(project, "Minutes.md", "Theirs", replace=True)
    page.reload()
    expect(field).to_have_value("Mine")
    button(page, "Save").click()
    expect(page.locator("#note-state pre")).to_have_text("Theirs")
    assert text_of(api, project) == {"Minutes.md": "Theirs"}
    button(page, "Replace it with my text").click()
    expect(page.locator("#note-state pre")).to_have_count(0)
    assert text_of(api, project) == {"Minutes.md": "Mine"}

    follow(page, page.get_by_role("link", name="Close"))
    shelf_row(page, "Minutes.md").locator("[popovertarget]").click()
    follow(page, page.get_by_role("link", name="Edit"))
    expect(page.locator("#draft-restored")).to_be_hidden()


def test_a_fact_is_added_and_reworded(page, api, project):
    page.goto(f"/workspace/projects/{project}/instructions")
    for control, text in [("Add a fact", "R&D ships in May."), ("Edit", "R&D ships in June.")]:
        button(page, control).click()
        dialog(page).get_by_label("Fact").fill(text)
        button(dialog(page), "Save").click()
        expect(page.locator("#memory li").first).to_contain_text(text)
        expect(dialog(page)).to_have_count(0)
    assert remembered(api, project) == ["R&D ships in June."]
