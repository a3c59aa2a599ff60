import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    answered,
    button,
    choose,
    dialog,
    follow,
    forgive,
    last_turn,
    open_tab,
    send,
    serious_findings,
    shelf_row,
)
from tests.client import Api, eventually, ok
from tests.conversations.memory.teaching import BUDGET, fact, pool_url, proposing, remembered
from tests.scripted_model import Gate, calls, citing, says


@pytest.fixture
def colleague(accounts, server, new_browser):
    username, token, session = accounts.pop()
    context = new_browser(server.url, permissions=["clipboard-read", "clipboard-write"])
    context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
    with Api(server.url, token) as client:
        client.username, client.page = username, context.new_page()
        yield client


def test_a_project_is_shared_changes_hands_and_is_left(page, api, project, colleague):
    api.upload(project)
    page.goto(f"/workspace/projects/{project}/settings")
    button(page, "Add a person").click()
    expect(dialog(page)).to_contain_text("The documents on the shelf (1)")
    assert serious_findings(page) == []
    dialog(page).get_by_label("Username").fill(colleague.username)
    follow(page, button(dialog(page), "Add"))

    theirs = colleague.page
    theirs.goto(f"/workspace/projects/{project}")
    for tab in ("Documents", "Reviews", "Instructions", "Activity", "Trash", "Settings"):
        open_tab(theirs, tab)
        expect(theirs.locator("main .primary")).to_have_count(0)
        assert serious_findings(theirs) == []

    with page.expect_event("load"):
        page.get_by_label(f"Role of {colleague.username}").select_option("editor")
    assert serious_findings(page) == []
    button(page, "Hand over").click()
    dialog(page).get_by_label("New owner").select_option(colleague.username)
    follow(page, button(dialog(page), "Hand over"))
    button(page, "Leave").click()
    follow(page, button(dialog(page), "Leave"))
    assert ok(api.get("/api/projects"))["projects"] == []
    assert len(colleague.shelf(project)) == 1


def test_a_member_follows_a_shared_chat_links_to_it_and_branches_it(
    page, api, project, model, colleague, console_errors
):
    document, theirs = api.upload(project), colleague.page
    api.set_role(project, colleague.username, "viewer")
    model.will(calls("read_project_document", document_id=document), citing("It is in May [{0}]."))
    page.goto(f"/workspace/projects/{project}")
    send(page, "When is the launch?")
    answered(page, "It is in May")
    expect(button(page, "Copy a link to this answer")).to_be_hidden()
    choose(page.locator("#chat-header"), "Share with the project")
    button(dialog(page), "Share").click()
    expect(button(page, "Copy a link to this answer")).to_be_visible()

    theirs.goto(f"/workspace/projects/{project}")
    follow(theirs, theirs.locator("main").get_by_role("link", name="When is the launch?"))
    assert serious_findings(theirs) == []
    button(theirs, "Copy a link to this answer").click()
    theirs.goto(theirs.evaluate("navigator.clipboard.readText()"))
    expect(theirs.locator(".marked")).to_contain_text("It is in May")
    theirs.locator("a.citation").click()
    expect(theirs.locator("mark")).to_contain_text("The launch is in May.")

    model.will([*says("So far")[:-2], gate := Gate(), *says(" so good.")])
    send(page, "And then?")
    expect(last_turn(theirs)).to_contain_text("So far")
    gate.open()
    answered(theirs, "So far so good.")
    shared_url = theirs.url
    follow(theirs, button(last_turn(theirs), "Branch from here"))
    expect(theirs.locator("#chat-header")).to_contain_text("Private")
    expect(theirs.locator("#composer")).to_be_visible()

    theirs.goto(shared_url)
    choose(page.locator("#chat-header"), "Make private")
    expect(theirs.get_by_text("There is nothing here.")).to_be_visible()
    forgive(console_errors, "404")


def test_a_proposed_fact_is_accepted_on_the_instructions_tab(page, api, project, model, colleague):
    api.set_role(project, colleague.username, "viewer")
    model.will_in_background(proposing(fact(BUDGET)))
    api.ask(api.new_thread(project), BUDGET)
    eventually(lambda: ok(api.get(pool_url(project)))["proposed"], seconds=40)
    page.goto(f"/workspace/projects/{project}")
    follow(page, page.get_by_role("link", name="waits for you to accept it"))
    assert serious_findings(page) == []
    button(page.locator("#proposals"), "Accept").click()
    expect(page.locator("#proposals")).to_have_count(0)
    assert remembered(colleague, project) == [BUDGET]


def test_a_name_that_changed_meanwhile_is_shown_before_it_can_be_replaced(page, api, project, console_errors):
    document = api.upload(project)
    page.goto(f"/workspace/projects/{project}/documents")
    choose(shelf_row(page, "notes.txt"), "Rename")
    dialog(page).get_by_label("Name").fill("mine.txt")
    ok(api.change(project, document, name="theirs.txt"))
    button(dialog(page), "Save").click()
    expect(dialog(page)).to_contain_text("changed to “theirs.txt”")
    expect(dialog(page).locator("[data-seen]")).to_have_value("theirs.txt")
    button(dialog(page), "Save").click()
    expect(shelf_row(page, "mine.txt")).to_be_visible()
    forgive(console_errors, "409")
