import pytest
from playwright.sync_api import expect

from tests.browser.actions import answered, button, choose, dialog, follow, forgive, last_turn, send, serious_findings
from tests.client import ok
from tests.scripted_model import Gate, Refusal, calls, says


@pytest.fixture
def chat(page, api, project):
    thread = api.new_thread(project)
    page.goto(f"/workspace/chats/{thread}")
    return thread


def say(page, model, *questions):
    for question in questions:
        model.will(says(f"About {question}."))
        send(page, question)
        answered(page, f"About {question}.")


def shows(page, *questions):
    expect(page.locator(".bubble")).to_have_text(list(questions))


def seq_of(api, thread, text):
    events = ok(api.get(f"/api/threads/{thread}/messages", params={"limit": 200}))
    return next(event["seq"] for event in events if event["content"]["content"] == text)


def test_a_message_is_edited_in_place_and_the_arrows_lead_back(page, chat, model, console_errors):
    say(page, model, "one", "two", "three")
    second, field = page.locator(".turn").nth(1), page.get_by_label("Edited message")
    button(second, "Edit the message").click()
    expect(field).to_have_value("two")
    field.fill(" ")
    field.press("Enter")
    expect(page.locator(".toast")).to_have_text("The message is empty.")
    forgive(console_errors, "422")

    field.fill("deux")
    page.reload()
    button(second, "Edit the message").click()
    assert serious_findings(page) == []
    field.press("Enter")
    answered(page, "Done.")
    shows(page, "one", "deux")
    expect(page.locator(".versions")).to_have_text("2/2")

    button(page, "Previous version").click()
    shows(page, "one", "two", "three")
    expect(button(page, "Next version")).to_be_focused()
    assert serious_findings(page) == []
    say(page, model, "four")
    page.reload()
    shows(page, "one", "two", "three", "four")
    expect(page.locator(".versions")).to_have_text("1/2")


def test_an_answer_outlasts_a_failed_attempt_to_regenerate_it(page, chat, model):
    say(page, model, "one")
    model.will(Refusal(401, "key revoked"))
    button(page, "Regenerate").click()
    answered(page, "key revoked")
    expect(page.locator(".versions")).to_have_text("2/2")
    button(page, "Previous version").click()
    answered(page, "About one.")
    expect(page.get_by_text("key revoked")).to_have_count(0)

    button(page, "Regenerate").click()
    answered(page, "Done.")
    expect(page.locator(".versions")).to_have_text("2/2")


def test_steps_fold_once_the_answer_starts(page, chat, model):
    reading, answering = Gate(), Gate()
    model.will(*(calls("list_conversation_files") for _ in range(3)), says(reading, "Nothing", answering, " there."))
    send(page, "Look")
    steps = page.locator(".folded > details:visible")
    expect(steps).to_have_count(3)
    reading.open()
    expect(last_turn(page).locator(".prose")).to_have_text("Nothing")
    expect(steps).to_have_count(0)
    page.get_by_text("3 steps").click()
    answering.open()
    answered(page, "Nothing there.")
    expect(steps).to_have_count(3)
    page.reload()
    expect(steps).to_have_count(0)


def test_a_second_tab_catches_up(page, api, chat, model, console_errors):
    other = page.context.new_page()
    other.goto(page.url)
    other.locator("#composer textarea").fill("A draft")
    say(page, model, "one")
    answered(other, "About one.")

    model.will(says("Still writing", gate := Gate(), "."))
    button(page, "Regenerate").click()
    expect(other.locator("[data-stream] .prose")).to_have_text("Still writing")
    gate.open()
    answered(other, "Still writing.")
    button(other, "Previous version").click()
    answered(page, "About one.")
    choose(page.locator("#chat-header"), "Archive")
    expect(other.locator("#chat-header .tag")).to_have_text("Archived")
    expect(other.locator("#composer textarea")).to_have_value("A draft")

    page.close()
    ok(api.delete(f"/api/threads/{chat}"))
    expect(other.locator(".toast")).to_contain_text("This chat has been deleted.")
    forgive(console_errors, "404")


def test_a_page_that_sends_before_it_has_caught_up_gets_what_it_missed(page, api, chat, model):
    page.route("**/news?*", lambda route: route.fulfill(status=204))
    api.ask(chat, "missed")
    say(page, model, "mine")
    shows(page, "missed", "mine")


def test_a_link_opens_a_long_chat_at_its_message_even_in_another_version(page, api, chat, model):
    questions = [f"Question {number}" for number in range(22)]
    for question in questions:
        model.will(says(f"About {question}."))
        state = api.ask(chat, question)
    link = f"/workspace/chats/{chat}?at={seq_of(api, chat, 'About Question 3.')}"
    page.goto(link)
    expect(page.locator(".marked")).to_have_text("About Question 3.")
    expect(page.locator(".marked")).to_be_in_viewport()
    shows(page, *questions[2:17], questions[-1])
    button(page, "Show the messages in between").click()
    button(page, "Show earlier messages").click()
    shows(page, *questions)

    api.ask(chat, "Something else", edit=state["messages"][2]["id"])
    page.goto(link)
    expect(page.locator(".marked .bubble")).to_have_text("Something else")
    follow(page, button(page, "Show that version"))
    expect(page.locator(".marked")).to_have_text("About Question 3.")
    say(page, model, "more")
    expect(page.get_by_text("About more.")).to_be_in_viewport()


def test_a_branch_leaves_an_archived_project_only_once_the_user_agrees(page, api, project, chat, model):
    say(page, model, "one")
    ok(api.post(f"/api/projects/{project}/archive"))
    button(page, "Branch from here").click()
    expect(dialog(page)).to_contain_text("“Roadmap” is archived")
    assert len(ok(api.post("/api/threads/search", json={}))) == 1
    follow(page, button(dialog(page), "Branch anyway"))
    expect(page.locator("#chat-header")).not_to_contain_text("Roadmap")


def test_a_toast_lies_above_the_open_drawer(new_page, api, chat):
    page = new_page(viewport={"width": 390, "height": 700})
    page.goto(f"/workspace/chats/{chat}")
    button(page, "Open the sidebar").click()
    is_on_top = """async () => {
        const script = document.querySelector("script[src*='js/app']").src;
        (await import(new URL("toasts.js", script))).showError("Over here");
        const toast = document.querySelector(".toast"), { x, y } = toast.getBoundingClientRect();
        return document.elementFromPoint(x + 10, y + 10) === toast;
    }"""
    assert page.evaluate(is_on_top)
