"""A download that fails names its cause and leaves the page where it is."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, forgive, shelf_row
from tests.client import eventually
from tests.documents.tables.asking import tables


@pytest.fixture
def shelf(page, api, project, console_errors):
    document = api.upload(project, "sales.csv", "Region,Sales\nWest,1\n")
    page.goto(f"/workspace/projects/{project}/documents")
    yield document
    forgive(console_errors, "404", "422")


def test_a_querys_result(page, api, project, shelf):
    eventually(lambda: tables(api, project))
    shelf_row(page, "sales.csv").locator(".name").click()
    page.get_by_label("SQL query").fill("SELECT repeat('x', 40000) AS Long")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".grid th")).to_have_text(["Long"])

    page.get_by_role("link", name="XLSX").click()
    expect(page.locator(".toast.bad")).to_contain_text("Download it as CSV")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    assert download.value.suggested_filename == "sales-result.csv"


def test_a_document_and_a_selection(page, api, project, shelf):
    row = shelf_row(page, "sales.csv")
    row.locator("[popovertarget]").click()
    expect(row.get_by_role("link", name="Download")).to_be_visible()
    api.trash(project, shelf)
    row.get_by_role("link", name="Download").click()
    expect(page.locator(".toast.bad")).to_contain_text("not found")

    row.get_by_role("checkbox").check()
    button(page, "Download").click()
    expect(page.locator(".toast.bad")).to_contain_text("There is nothing here")
    expect(row).to_be_visible()


def test_a_lost_login_leads_to_the_login_page(page, shelf):
    shelf_row(page, "sales.csv").get_by_role("checkbox").check()
    page.context.clear_cookies(name="sessionid")
    button(page, "Download").click()
    expect(page.get_by_label("Password")).to_be_visible()
