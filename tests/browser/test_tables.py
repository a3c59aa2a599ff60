from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import answered, last_turn, send, serious_findings, shelf_row
from tests.client import eventually
from tests.documents.tables.asking import tables
from tests.scripted_model import calls

BY_REGION = "SELECT Region, sum(Sales) AS Sales FROM shop_sheet GROUP BY 1 ORDER BY 1"


def shop(api, project):
    api.upload(project, "shop.xlsx", samples.xlsx([["Region", "Sales"], *[["West", 0.1], ["East", 2]] * 60]))


def test_a_workbook_is_paged_queried_and_downloaded_without_a_model(page, api, project):
    shop(api, project)
    eventually(lambda: tables(api, project))
    page.goto(f"/workspace/projects/{project}/documents")
    shelf_row(page, "shop.xlsx").locator(".name").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".grid tbody tr")).to_have_count(20)
    assert serious_findings(page) == []

    page.get_by_label("SQL query").fill(BY_REGION)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".grid td")).to_have_text(["East", "120.0", "West", "6.0"])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig").split() == ["Region,Sales", "East,120.0", "West,6.0"]


def test_an_answer_shows_its_chart_and_the_query_behind_it(page, api, project, model):
    shop(api, project)
    model.will(calls("draw_chart", sql=BY_REGION, kind="bar", title="Sales by region"))
    page.goto(f"/workspace/chats/{api.new_thread(project)}")
    send(page, "Chart it")
    answered(page, "Done.")
    expect(page.get_by_alt_text("Sales by region")).to_have_js_property("naturalWidth", 720)
    last_turn(page).get_by_text("Drew Sales-by-region.svg").click()
    expect(last_turn(page).locator(".grid td")).to_have_text(["East", "120", "West", "6"])
