from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import answered, last_turn, send, serious_findings, shelf_row
from tests.client import eventually
from tests.documents.tables.asking import rows, tables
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


def test_the_reading_is_corrected_on_the_grid(page, api, project):
    days = "".join(f"Shop {number},03/04/2026,{number}.50\n" for number in range(10, 70))
    api.upload(project, "takings.csv", f"Takings in April\n\nShop,Day,Amount\n{days}Total,,2400.00\n")
    eventually(lambda: tables(api, project))
    page.goto(f"/workspace/projects/{project}/documents")
    shelf_row(page, "takings.csv").locator(".name").click()
    expect(page.locator("tr.aside")).to_contain_text("2400.00")
    assert serious_findings(page) == []

    page.get_by_label("Type of Day").select_option(label="Date, day first")
    expect(page.locator(".grid td").nth(1)).to_have_text("2026-04-03")
    page.get_by_label("Row 60 is data").click()
    expect(page.get_by_text("Set aside by you")).to_be_in_viewport()

    page.get_by_role("link", name="Change the range or header").click()
    expect(page.locator("tr.header td")).to_have_text(["Shop", "Day", "Amount"])
    page.get_by_label("Range", exact=True).fill("a3:c5")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("tr.data")).to_have_count(2)
    assert serious_findings(page) == []
    assert rows(api, project, "SELECT sum(amount) FROM takings") == [[22]]

    page.get_by_role("button", name="Undo all corrections").click()
    expect(page.locator("tr.data")).to_have_count(60)


def test_an_answer_shows_its_chart_and_the_query_behind_it(page, api, project, model):
    shop(api, project)
    model.will(calls("draw_chart", sql=BY_REGION, kind="bar", title="Sales by region"))
    page.goto(f"/workspace/chats/{api.new_thread(project)}")
    send(page, "Chart it")
    answered(page, "Done.")
    expect(page.get_by_alt_text("Sales by region")).to_have_js_property("naturalWidth", 720)
    last_turn(page).get_by_text("Drew Sales-by-region.svg").click()
    expect(last_turn(page).locator(".grid td")).to_have_text(["East", "120", "West", "6"])


def test_a_chart_opens_as_a_picture_that_enlarges_on_a_phone(new_page, api, project, model):
    shop(api, project)
    model.will(calls("draw_chart", sql=BY_REGION, kind="pie", title="Sales by region"))
    api.ask(thread := api.new_thread(project))
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(f"/workspace/chats/{thread}")
    page.get_by_alt_text("Sales by region").click()
    picture = page.locator("#preview img")
    expect(picture).to_have_js_property("naturalWidth", 720)
    assert picture.bounding_box()["width"] < 390
    picture.click()
    assert picture.bounding_box()["width"] > 720
    assert page.locator("#preview").get_by_text("Download as PNG").get_attribute("href").endswith("=true&as=png")
    assert serious_findings(page) == []


def test_a_users_svg_is_a_picture_that_runs_no_script_and_is_found_by_its_words(page, api, project):
    script = "<script>console.error('It ran.')</script>"
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30">{script}<text>Quay wall</text></svg>'
    api.upload(project, "plan.svg", drawing)
    search = f"/api/projects/{project}/search"
    [hit] = eventually(lambda: api.get(search, params={"q": "quay"}).json()["results"])
    assert "<" not in hit["text"]
    page.goto(f"/workspace/projects/{project}/documents")
    shelf_row(page, "plan.svg").locator(".name").click()
    expect(page.locator("#preview img")).to_have_js_property("naturalWidth", 90)
