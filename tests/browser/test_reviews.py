import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    answered,
    button,
    choose,
    dialog,
    follow,
    last_turn,
    open_tab,
    send,
    serious_findings,
    shelf_row,
)
from tests.client import eventually
from tests.reviews.reviewing import CAP, CAPPED, LAW, OHIO, TEXAS, filler, knowing, started
from tests.scripted_model import Gate, calls, citing


@pytest.fixture
def contracts(api, project, model, configure):
    configure(projects={"summaries_enabled": False})
    model.otherwise = knowing()
    texts = {"a.txt": f"{filler(40)}\n\n{TEXAS} {CAPPED}", "b.txt": OHIO, "c.txt": "Lunch is at noon."}
    return [api.upload(project, name, text) for name, text in texts.items()]


@pytest.fixture
def review(api, project, contracts):
    review = started(api, project, [LAW, CAP])
    eventually(lambda: review.get()["status"] == "done")
    return review


def column_of(page, number):
    return page.locator(f"#review-rows td:nth-of-type({number})")


def names(page):
    return page.locator("#review-rows th .value")


def describe_column(fields, column):
    fields.get_by_label("Column", exact=True).fill(column["name"])
    fields.get_by_label("Type").select_option(column["type"])
    fields.get_by_label("Question").fill(column["question"])


def test_a_review_shows_its_cost_first_and_then_fills_in(page, project, contracts, model):
    page.goto(f"/workspace/projects/{project}")
    open_tab(page, "Reviews")
    button(page, "New review").click()
    dialog(page).get_by_label("Name", exact=True).fill("Contracts")
    button(dialog(page), "Add a column").click()
    for fields, column in zip(page.locator("#columns .column-fields").all(), (LAW, CAP), strict=True):
        describe_column(fields, column)
    assert serious_findings(page) == []
    follow(page, button(dialog(page), "Create"))
    expect(page.locator("#review-status")).to_contain_text("3 documents to read")
    expect(page.locator("#review-status")).to_contain_text("tokens with scripted")
    assert model.requests == []

    gate = Gate()
    model.will(knowing(), lambda request: [gate, *knowing()(request)])
    button(page, "Start").click()
    expect(page.locator("#review-status")).to_contain_text("1 of 3 documents read")
    expect(column_of(page, 1)).to_have_text(["Texas", "Pending", "Pending"])
    button(page, "Stop").click()
    button(page, "Resume").click()
    gate.open()
    expect(column_of(page, 1)).to_have_text(["Texas", "Ohio", "Not in the document"])
    assert serious_findings(page) == []


def test_a_cell_is_opened_corrected_and_checked_by_keyboard(page, review):
    page.goto(f"/workspace/reviews/{review.id}")
    page.locator("#review-rows a").first.focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#preview mark")).to_have_text(TEXAS.rstrip("."))
    expect(page.locator("#preview mark")).to_be_in_viewport()
    assert serious_findings(page) == []

    page.get_by_label("Value").fill("Utah")
    page.keyboard.press("Enter")
    expect(column_of(page, 1).first).to_have_text("Utah Corrected Checked")
    expect(page.locator("#cell")).to_contain_text("The model's answer: Texas")
    page.get_by_role("checkbox", name="Checked").press("Space")
    expect(column_of(page, 1).first).to_have_text("Utah Corrected")
    page.keyboard.press("Escape")
    expect(column_of(page, 1).first.locator("a")).to_be_focused()
    cell = review.rows()["a.txt"]["Law"]
    assert (cell["status"], cell["value"], cell["checked"]) == ("corrected", "Utah", False)


@pytest.mark.parametrize(("typed", "shown"), [("", "Texas"), ("Uta", "Uta")])
def test_an_open_cell_gets_its_answer_unless_a_correction_is_being_typed(
    page, api, project, contracts, model, typed, shown
):
    gate = Gate()
    model.will(lambda request: [gate, *knowing()(request)])
    review = started(api, project, document_ids=contracts[:1])
    page.goto(f"/workspace/reviews/{review.id}")
    column_of(page, 1).locator("a").click()
    expect(page.locator("#cell")).to_contain_text("Pending")
    page.get_by_label("Value").fill(typed)
    gate.open()
    expect(column_of(page, 1)).to_have_text("Texas")
    page.wait_for_function("() => !document.querySelector('.htmx-request')")
    expect(page.get_by_label("Value")).to_have_value(shown)


def test_the_grid_is_sorted_filtered_and_downloaded(page, review):
    page.goto(f"/workspace/reviews/{review.id}")
    follow(page, page.locator("thead").get_by_role("link", name="Law"))
    expect(names(page)).to_have_text(["b.txt", "a.txt", "c.txt"])
    expect(page.locator("thead").get_by_role("link", name="Law")).to_be_focused()
    page.get_by_label("Status").select_option("found")
    expect(names(page)).to_have_text(["b.txt", "a.txt"])
    page.get_by_role("searchbox", name="Filter").fill("tex")
    expect(names(page)).to_have_text(["a.txt"])
    page.reload()
    expect(names(page)).to_have_text(["a.txt"])

    page.locator("#review-actions").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert TEXAS in download.value.path().read_text("utf-8-sig")


def test_a_reworded_column_is_offered_to_run_and_a_deleted_review_comes_back(page, review):
    page.goto(f"/workspace/reviews/{review.id}")
    button(page, "Change “Law”").click()
    dialog(page).get_by_label("Question").fill("Whose law is it?")
    follow(page, button(dialog(page), "Save"))
    expect(column_of(page, 1).first).to_contain_text("Pending")
    button(page, "Fill what is missing").click()
    expect(column_of(page, 1)).to_have_text(["Texas", "Ohio", "Not in the document"])

    choose(page.locator("main header"), "Move to trash")
    expect(page.get_by_text("No reviews yet")).to_be_visible()
    button(page, "Undo").click()
    expect(names(page)).to_have_count(3)


def test_ticked_documents_start_a_review_with_the_columns_of_another(page, project, review):
    page.goto(f"/workspace/projects/{project}/documents")
    shelf_row(page, "b.txt").get_by_role("checkbox").check()
    button(page, "Review").click()
    dialog(page).get_by_label("Name", exact=True).fill("Again")
    dialog(page).get_by_label("Start from the columns of").select_option(review.id)
    expect(page.locator("#columns .column-fields")).to_have_count(2)
    follow(page, button(dialog(page), "Create"))
    expect(names(page)).to_have_text(["b.txt"])
    expect(page.locator("thead a")).to_have_text(["Document", "Law", "Cap"])


def test_the_chat_asks_before_a_costly_review_and_shows_its_progress(page, project, contracts, model, configure):
    configure(reviews={"confirm_above_tokens": 100})
    gate = Gate()
    model.will(calls("review_documents", name="Laws & more", columns=[LAW]), knowing())
    model.will(lambda request: [gate, *knowing()(request)], knowing(), citing("Texas [{0}]."))
    page.goto(f"/workspace/projects/{project}")
    send(page, "Which law governs each?")
    expect(last_turn(page)).to_contain_text("3 documents to read")
    button(last_turn(page), "Start").click()
    expect(last_turn(page)).to_contain_text("1 of 3 documents read")
    gate.open()
    answered(page, "Found 2")
    assert serious_findings(page) == []
    last_turn(page).locator("a.citation").click()
    expect(page.locator("#preview mark")).to_have_text(TEXAS.rstrip("."))
