import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, choose, dialog, file, follow, forgive, serious_findings, shelf_row
from tests.documents.sync.test_shelf_sync import held
from tests.transfer.archives import zipped


def test_keeping_both_and_then_replacing_leaves_the_new_one_under_the_name_until_it_is_swapped_back(
    page, api, project, console_errors
):
    api.put_at(project, "a.md", "old")
    page.goto(f"/workspace/projects/{project}/documents")
    for answer, said in (("Keep both", "Added as “a_1.md”"), ("Replace", "Moved here from “a_1.md”")):
        page.set_input_files("#upload", file("a.md", "new"))
        button(dialog(page), answer).click()
        expect(page.locator("#batch li")).to_contain_text(said)
    assert held(api, project) == {"a.md": "new"}

    page.goto("/workspace/trash")
    button(page.locator("#entries li"), "Restore").click()
    expect(dialog(page)).to_contain_text("This version was replaced")
    expect(button(dialog(page), "Restore")).to_be_focused()
    follow(page, button(dialog(page), "Swap back"))
    assert held(api, project) == {"a.md": "old"}

    button(page.locator("#entries li"), "Restore").click()
    button(dialog(page), "Restore").click()
    follow(page, button(dialog(page), "Keep both"))
    assert held(api, project) == {"a.md": "old", "a_1.md": "new"}
    forgive(console_errors, "409")


@pytest.mark.parametrize("is_zip", [False, True])
def test_a_file_that_became_the_twin_of_another_is_not_summed_up_as_unchanged(
    page, api, project, console_errors, is_zip
):
    api.put_at(project, "s/a.md", "one")
    api.put_at(project, "s/b.md", "two")
    page.goto(f"/workspace/projects/{project}/documents{'' if is_zip else '?folder=s'}")
    if is_zip:
        page.set_input_files("#upload", file("s.zip", zipped({"s/a.md": "two", "s/b.md": "two"})))
        button(dialog(page), "Unpack").click()
    else:
        page.set_input_files("#upload", [file("b.md", "two"), file("a.md", "two")])
    button(dialog(page), "Replace").click()
    expect(page.locator("#batch header")).to_have_text("1 replaced · 1 skipped")
    assert held(api, project) == {"s/a.md": "two"}
    forgive(console_errors, "409")


def test_renaming_a_folder_onto_another_asks_about_the_folder_and_then_about_its_names(page, api, project):
    for path in ("new/a.md", "new/b.md", "new/c.md", "old/a.md", "old/b.md"):
        api.put_at(project, path)
    page.goto(f"/workspace/projects/{project}/documents")
    choose(shelf_row(page, "new"), "Rename")
    dialog(page).get_by_label("Name").fill("old")
    button(dialog(page), "Save").click()
    expect(dialog(page)).to_contain_text("Merge the folders?")
    button(dialog(page), "Merge").click()
    expect(dialog(page)).to_contain_text("2 of these paths")
    assert serious_findings(page) == []
    button(dialog(page), "Replace").click()
    expect(page.locator("#toasts")).to_contain_text("2 replaced documents are in the trash")
    assert held(api, project) == {f"old/{name}.md": f"new/{name}.md" for name in "abc"}

    choose(shelf_row(page, "old"), "Move to trash")
    button(dialog(page), "Move to trash").click()
    expect(page.locator("#shelf .name")).to_have_count(0)
    follow(page, button(page.locator("#toasts"), "Undo"))
    assert (len(api.shelf(project)), len(api.trashed())) == (3, 2)


def test_enter_keeps_both_after_an_upload_and_after_a_rename(page, api, project, console_errors):
    api.put_at(project, "a.md", "old")
    api.put_at(project, "b.md", "other")
    page.goto(f"/workspace/projects/{project}/documents")
    choose(shelf_row(page, "b.md"), "Rename")
    dialog(page).get_by_label("Name").fill("a.md")
    page.keyboard.press("Enter")
    expect(button(dialog(page), "Keep both")).to_be_focused()
    page.keyboard.press("Enter")
    expect(shelf_row(page, "a_1.md")).to_be_visible()

    page.set_input_files("#upload", file("a.md", "new"))
    expect(button(dialog(page), "Keep both")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#batch li")).to_contain_text("Added as “a_2.md”")
    assert held(api, project) == {"a.md": "old", "a_1.md": "other", "a_2.md": "new"}
    forgive(console_errors, "409")
