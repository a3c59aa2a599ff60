from playwright.sync_api import expect

from tests.browser.actions import button, shelf_row


def test_two_selected_documents_are_compared_side_by_side_and_stacked_on_a_phone(page, api, project):
    for name, rent in [("2025.txt", 500), ("2026.txt", 650)]:
        api.upload(project, name, f"The rent is {rent} pounds a month.")
    page.goto(f"/workspace/projects/{project}/documents")
    for name in ("2025.txt", "2026.txt"):
        shelf_row(page, name).get_by_role("checkbox").check()
    button(page, "Compare").click()

    removed, added = page.locator("del"), page.locator("ins")
    expect(removed).to_have_text("500")
    expect(added).to_have_text("650")
    assert removed.bounding_box()["y"] == added.bounding_box()["y"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Word, with tracked changes").click()
    assert download.value.suggested_filename == "2026 (changes).docx"

    page.get_by_role("link", name="Swap sides").click()
    expect(removed).to_have_text("650")
    page.set_viewport_size({"width": 360, "height": 700})
    assert removed.bounding_box()["y"] < added.bounding_box()["y"]
    page.get_by_role("link", name="Old version").click()
    expect(page.locator("#preview mark")).to_contain_text("650 pounds")
