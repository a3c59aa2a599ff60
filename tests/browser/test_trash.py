from playwright.sync_api import expect

from tests.browser.actions import button, dialog, follow


def test_empty_trash_says_that_it_ignores_a_filter(page, api, project):
    for name in ("kept.txt", "hidden.txt"):
        api.trash(project, api.upload(project, name, name))
    page.goto("/workspace/trash")
    button(page, "Empty trash").click()
    expect(page.locator("#confirm-text")).not_to_contain_text("filter")
    button(dialog(page), "Cancel").click()

    page.get_by_label("Filter by name").fill("kept")
    expect(page.locator("#entries li")).to_have_count(1)
    button(page, "Empty trash").click()
    expect(dialog(page)).to_contain_text("The filter is ignored: this also deletes what it hides. All 2 items")
    follow(page, button(dialog(page), "Empty trash"))
    assert api.trashed() == []


def test_the_two_buttons_of_every_row_stay_side_by_side_on_a_phone(new_page, api, project):
    api.upload(project)
    api.ask(chat := api.new_thread(project), "Hello")
    page = new_page(locale="zh-CN", viewport={"width": 390, "height": 740})
    page.goto(f"/workspace/chats/{chat}")
    page.locator("#chat-header [popovertarget]").click()
    follow(page, page.locator("#chat-header .danger"))
    api.delete(f"/api/projects/{project}")
    page.goto("/workspace/trash")
    rows = page.locator("#entries li")
    expect(rows).to_have_count(3)
    for row in rows.all():
        restore, purge = (each.bounding_box() for each in row.get_by_role("button").all())
        assert restore["y"] == purge["y"]
