import re

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import answered, button, choose, dialog, file, follow, forgive, last_turn, send
from tests.conftest import PASSWORD
from tests.scripted_model import Gate, Refusal, calls, citing, says

DISTANCE_TO_END = "document.documentElement.scrollHeight - innerHeight - scrollY"


@pytest.fixture
def chat(page, api, project):
    thread = api.new_thread(project)
    page.goto(f"/workspace/chats/{thread}")
    return thread


def test_an_answer_replays_after_a_reload_and_can_be_stopped_and_retried(page, chat, model):
    model.will(says("<think>Pondering</think>", "One.\n\nTwo.\n\n", "Three.\n\nFour", Gate()), says("Whole answer."))
    send(page, "Count")
    for _ in range(2):
        expect(last_turn(page).locator(".prose p")).to_have_text(["One.", "Two.", "Three.", "Four"])
        expect(page.get_by_text("Pondering")).to_be_hidden()
        page.reload()
    page.get_by_text("Reasoning").click()
    expect(page.get_by_text("Pondering")).to_be_visible()

    button(page, "Stop").click()
    answered(page, "You stopped this answer.")
    expect(last_turn(page)).to_contain_text("Four")
    button(page, "Retry").click()
    answered(page, "Whole answer.")
    expect(page.locator(".turn")).to_have_count(1)
    expect(button(page, "Retry")).to_have_count(0)
    expect(last_turn(page)).not_to_contain_text("Four")
    button(page, "Previous version").click()
    answered(page, "You stopped this answer.")


def test_a_refusal_shows_its_cause_and_keeps_the_message(page, chat, model):
    model.will(Refusal(401, "key revoked"))
    send(page, "Still there?")
    answered(page, "key revoked")
    expect(page.locator(".bubble")).to_have_text("Still there?")


def test_the_page_follows_the_stream_only_while_at_its_end(page, chat, model):
    first, second = Gate(), Gate()
    model.will(says("Line\n\n" * 60, "A", first, "\n\nLine" * 30, "\n\nB", second, "\n\nLine" * 30, "\n\nC"))
    send(page, "Go")
    expect(page.get_by_text("A", exact=True)).to_be_in_viewport()
    first.open()
    expect(page.get_by_text("B", exact=True)).to_be_in_viewport()
    page.evaluate("scrollTo(0, 100)")
    second.open()
    answered(page, "C")
    assert page.evaluate("scrollY") == 100
    button(page, "Go to the latest message").click()
    assert page.evaluate(DISTANCE_TO_END) < 2


def test_earlier_messages_load_above_without_moving_the_page(page, api, chat, model):
    for number in range(17):
        api.ask(chat, f"Question {number}")
    page.reload()
    expect(page.locator(".turn")).to_have_count(15)
    page.evaluate("scrollTo(0, 0)")
    anchor = page.get_by_text("Question 2", exact=True)
    top = anchor.bounding_box()["y"]
    button(page, "Show earlier messages").click()
    expect(page.locator(".bubble")).to_have_text([f"Question {number}" for number in range(17)])
    assert anchor.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_enter_does_not_send_while_an_input_method_is_composing(page, chat, model):
    field = page.get_by_role("textbox", name="Message")
    field.fill("ni hao")
    field.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    field.press("Shift+Enter")
    field.press_sequentially("more")
    field.press("Enter")
    answered(page, "Done.")
    assert [request["messages"][-1]["content"] for request in model.requests] == ["ni hao\nmore"]


def test_a_draft_survives_a_reload_a_failed_send_and_a_lost_login(page, chat, model, account, console_errors):
    field = page.get_by_role("textbox", name="Message")
    field.fill("Hard-won words")
    page.reload()
    expect(field).to_have_value("Hard-won words")

    page.context.set_offline(True)
    field.press("Enter")
    expect(page.locator(".toast")).to_contain_text("could not be reached")
    page.context.set_offline(False)
    forgive(console_errors, "ERR_INTERNET_DISCONNECTED", "htmx:afterRequest", "htmx:sendError")

    page.context.clear_cookies(name="sessionid")
    follow(page, button(page, "Send"))
    page.get_by_label("Username").fill(account["username"])
    page.get_by_label("Password").fill(PASSWORD)
    follow(page, button(page, "Log in"))
    expect(field).to_have_value("Hard-won words")

    field.press("Enter")
    answered(page, "Done.")
    page.reload()
    expect(field).to_have_value("")


def test_files_pasted_into_a_new_chat_wait_there_with_the_draft(page, project, model):
    page.goto(f"/workspace/projects/{project}")
    field = page.get_by_role("textbox", name="Message")
    field.fill("Compare these")
    with page.expect_event("load"):
        field.evaluate("""field => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File(["one"], "pasted.txt"));
            field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
        }""")
    expect(field).to_have_value("Compare these")
    page.set_input_files("#attach", [file("kept.txt", "two"), file("unwanted.txt", "three")])
    button(page, "Remove unwanted.txt").click()
    expect(page.locator("#waiting .chip")).to_have_text(["pasted.txt", "kept.txt"])
    button(page, "Send").click()
    answered(page, "Done.")
    assert re.findall(r"\w+\.txt", model.last_messages[-1]["content"]) == ["pasted.txt", "kept.txt"]
    expect(page.locator("#chat-header")).to_contain_text("Roadmap")


def test_citations_open_their_page_and_say_what_became_of_the_source(page, api, project, chat, model):
    document = api.upload(project, "lease.pdf", samples.pdf(["Parties", "The deposit is 2,000 euros."]))
    offset = api.text(project, document).json()["content"].index("The deposit")
    answer = citing("It is 2,000 euros [{0}]. See other.pdf [z9zzz].")
    model.will(calls("read_project_document", document_id=document, offset=offset), answer)
    send(page, "Deposit?")
    answered(page, "See other.pdf [z9zzz]")
    expect(page.locator(".sources a")).to_have_text(["lease.pdf", "p. 2"])
    page.get_by_text("Read lease.pdf", exact=True).click()
    expect(page.locator(".step pre")).to_contain_text("The deposit is 2,000 euros.")

    citation = page.locator(".prose").get_by_role("link", name="lease p. 2")
    citation.focus()
    expect(page.get_by_role("tooltip")).to_have_text("The deposit is 2,000 euros.")
    citation.click()
    expect(dialog(page).get_by_role("img", name="Page 2")).to_be_visible()
    expect(dialog(page).locator(".page-marks rect")).to_be_in_viewport()
    expect(page.get_by_role("tooltip")).to_be_hidden()
    dialog(page).get_by_role("link", name="Previous").click()
    expect(dialog(page).get_by_role("img", name="Page 1")).to_be_visible()
    expect(dialog(page).locator(".page-marks rect")).to_have_count(0)
    prose, source = page.locator(".prose").bounding_box(), dialog(page).bounding_box()
    assert prose["x"] + prose["width"] <= source["x"]
    page.locator("#composer textarea").fill("The chat stays in use")
    dialog(page).get_by_text("Text the agent gets").click()
    expect(dialog(page).locator(".contents mark")).to_have_text("The deposit is 2,000 euros.")
    page.keyboard.press("Escape")
    expect(dialog(page)).to_have_count(0)

    api.trash(project, document)
    page.reload()
    expect(page.locator(".sources a")).to_have_text(["In the trash"])
    api.post(f"/api/trash/documents/{document}/purge")
    page.reload()
    expect(page.locator(".sources")).to_contain_text("No longer available")


def test_without_a_model_a_question_gets_labelled_passages(page, api, project):
    api.upload(project, "plan.txt", "The launch is in May.")
    page.goto(f"/workspace/projects/{project}")
    send(page, "When is the launch?")
    answered(page, "not a model's answer")
    expect(last_turn(page).locator("mark")).to_have_text("launch")
    last_turn(page).get_by_role("link", name="plan.txt").click()
    expect(dialog(page)).to_contain_text("The launch is in May.")


def test_the_menu_updates_the_header_and_the_sidebar_in_place(page, api, chat, model):
    other = api.new_project("Archive of letters")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    model.will(says("```python\nprint(1)\n```"))
    send(page, "First words")
    answered(page, "print(1)")
    button(page, "Copy").click()
    expect(page.locator(".toast")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "print(1)\n"
    page.evaluate("window.notReloaded = true")
    header = page.locator("#chat-header")

    choose(header, "Rename")
    dialog(page).get_by_label("Title").fill("Letters")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Letters · DeerFlow Projects")
    expect(button(header, "Actions for Letters")).to_be_focused()
    choose(header, "Move to project")
    expect(dialog(page)).to_contain_text("Moving is not isolation.")
    dialog(page).get_by_label("Archive of letters").check()
    button(dialog(page), "Move").click()
    expect(header).to_contain_text("Archive of letters")
    expect(page.locator("#sidebar .group").last.get_by_role("link")).to_have_text(["Archive of letters", "Letters"])
    choose(header, "Archive")
    expect(page.locator("#sidebar .chat-link")).to_have_count(0)
    assert page.evaluate("window.notReloaded")

    follow(page, button(page, "Branch from here"))
    expect(header.get_by_role("heading")).to_have_text("Letters (2)")
    branch_url = page.url
    with page.expect_event("load"):
        choose(header, "Delete chat")
    assert page.url.endswith(other)
    follow(page, button(page.locator(".toast"), "Undo"))
    assert page.url == branch_url


def test_an_answer_at_the_limit_offers_to_continue_and_spares_the_draft(page, chat, model, configure):
    configure(runs={"max_tool_rounds": 1})
    model.will(calls("list_project_documents"), says("Half done."), says("All done."))
    send(page, "Go through them")
    answered(page, "may be unfinished")
    page.locator("#composer textarea").fill("A draft")
    button(page, "Continue").click()
    answered(page, "All done.")
    assert model.last_messages[-1]["content"] == "Continue"
    expect(button(page, "Continue")).to_be_hidden()
    expect(page.locator("#composer textarea")).to_have_value("A draft")
