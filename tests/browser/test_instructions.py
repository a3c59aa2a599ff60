import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, dialog, follow, forgive, serious_findings
from tests.client import eventually
from tests.conversations.memory.teaching import BUDGET, fact, proposing, remembered
from tests.conversations.talking import edit
from tests.scripted_model import Refusal

CONFINED_FACT = """
from projects.memory import Change, apply_changes
pool = Project.objects.get(pk={project!r})
apply_changes(pool.owner, pool, [Change("The budget is secret.")], source_thread_id=None, server="private.example/v1")
"""


def test_an_earlier_version_is_compared_and_restored(page, api, project):
    for text in ("Answer briefly.\nQuote prices in euros.", "Answer briefly.\nQuote prices in pounds.\n用中文回答。"):
        edit(api, project, instructions=text)
    page.goto(f"/workspace/projects/{project}/instructions")
    follow(page, page.get_by_role("link", name="Versions"))
    expect(page.locator("pre del")).to_have_text("euros")
    removed, added = (page.locator(f"pre {tag}").first.bounding_box() for tag in ("del", "ins"))
    assert removed["x"] + removed["width"] < added["x"]
    follow(page, page.get_by_role("link", name="Version 1"))
    page.get_by_label("Compare with").select_option("2")
    follow(page, button(page, "Show"))
    expect(page.locator("pre ins").first).to_have_text("pounds")
    assert serious_findings(page) == []
    follow(page, button(page, "Restore this version"))
    expect(page.locator("#editor textarea")).to_have_value("Answer briefly.\nQuote prices in euros.")


def test_a_fact_is_learned_after_an_outage_and_its_deletion_can_be_undone(page, api, project, model):
    model.otherwise_in_background = Refusal(503)
    api.ask(api.new_thread(project), BUDGET)
    eventually(lambda: len(model.background_requests) >= 3, 60)
    model.otherwise_in_background = proposing(fact(BUDGET))
    eventually(lambda: remembered(api, project), 60)

    page.goto(f"/workspace/projects/{project}/instructions")
    page.locator("#editor textarea").fill("Not saved yet")
    button(page, "Delete").click()
    page.get_by_text("1 removed fact").click()
    button(page, "Undo").click()
    expect(button(page, "Move into instructions")).to_be_visible()
    expect(page.locator("#editor textarea")).to_have_value("Not saved yet")
    expect(page.locator(".toast")).to_have_text("Fact restored.")


def test_deleting_a_project_can_be_undone(page, api, project):
    api.upload(project)
    page.goto(f"/workspace/projects/{project}/settings")
    button(page, "Delete project").click()
    follow(page, button(dialog(page), "Delete project"))
    follow(page, button(page, "Undo"))
    assert (project in page.url, len(api.shelf(project))) == (True, 1)


@pytest.mark.parametrize("tab", ["instructions", "settings"])
def test_a_switch_that_failed_to_save_goes_back(page, project, console_errors, tab):
    page.goto(f"/workspace/projects/{project}/{tab}")
    switch = page.get_by_role("switch")
    with page.expect_response(lambda response: response.request.method == "POST"):
        switch.click()
    expect(page.locator("[role=switch]:not([checked], :checked, .htmx-request)")).to_be_visible()

    for fail in (lambda route: route.abort(), lambda route: route.fulfill(status=507)):
        page.route("**/projects/**", fail, times=1)
        switch.click()
        page.locator(".toast.bad").click()
        expect(switch).not_to_be_checked()
    page.reload()
    expect(switch).not_to_be_checked()
    forgive(console_errors, "507", "ERR_FAILED", "htmx:")


def test_moving_a_fact_that_is_confined_to_one_server_into_the_instructions_asks_first(page, server, project):
    server.manage("shell", "-c", CONFINED_FACT.format(project=project))
    page.goto(f"/workspace/projects/{project}/instructions")
    editor, move = page.locator("#editor textarea"), button(page.locator("#memory"), "Move into instructions")
    editor.fill("Be brief.")
    move.click()
    expect(page.locator(".toast")).to_have_text("Save your changes to the instructions first.")
    expect(dialog(page)).to_have_count(0)

    editor.fill("")
    move.click()
    expect(dialog(page)).to_contain_text("only to models at private.example/v1")
    button(dialog(page), "Cancel").click()
    page.reload()
    expect(editor).to_have_value("")
    move.click()
    follow(page, button(dialog(page), "Move into instructions"))
    expect(editor).to_have_value("- The budget is secret.")
