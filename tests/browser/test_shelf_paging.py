from playwright.sync_api import expect

from tests.browser.actions import button, choose, dialog
from tests.documents.test_zips import unpack


def test_a_change_keeps_the_page_and_a_new_order_starts_on_the_first(page, api, project):
    unpack(api, project, {f"s/{number:02}.md": str(number) for number in range(53)})
    page.goto(f"/workspace/projects/{project}/documents?folder=s&sort=oldest&page=2")
    choose(page.locator("#shelf li").first, "Move to trash")
    button(dialog(page), "Move to trash").click()
    expect(page.locator("#shelf .pager")).to_contain_text("51–52 of 52")
    expect(page.locator("#shelf li .name")).to_have_text(["51.md", "52.md"])

    page.get_by_label("Order").select_option("name")
    expect(page.locator("#shelf .pager")).to_contain_text("1–50 of 52")
    assert "page=2" not in page.url
