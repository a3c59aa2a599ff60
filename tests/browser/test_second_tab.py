import pytest
from playwright.sync_api import expect

from tests.browser.actions import answered, button, file, forgive, send
from tests.conversations.talking import regenerate
from tests.scripted_model import says


@pytest.fixture
def unaware(page):
    """The page gets no news until something of its own has been refused."""
    refusals = []
    page.on("response", lambda response: response.status == 409 and refusals.append(response))
    page.route("**/news?*", lambda route: route.continue_() if refusals else route.fulfill(status=204))
    return page


def test_a_message_for_a_replaced_version_stays_a_draft(unaware, api, model, console_errors):
    page, thread = unaware, api.new_thread()
    answer = api.ask(thread)["messages"][-1]
    page.goto(f"/workspace/chats/{thread}")
    model.will(says("Otherwise."), says("On it."))
    regenerate(api, thread, answer)

    send(page, "Do that")
    expect(page.locator(".toast")).to_contain_text("another version")
    answered(page, "Otherwise.")
    expect(page.locator("#composer textarea")).to_have_value("Do that")
    button(page, "Send").click()
    answered(page, "On it.")
    forgive(console_errors, "409")


def test_an_attachment_that_was_removed_elsewhere_is_named(unaware, api, model, console_errors):
    page, thread = unaware, api.new_thread()
    page.goto(f"/workspace/chats/{thread}")
    page.set_input_files("#attach", [file(name, name) for name in ("kept.txt", "lost.txt", "unwanted.txt")])
    button(page, "Remove unwanted.txt").click()
    expect(page.locator("#waiting .chip")).to_have_count(2)
    other = page.context.new_page()
    other.goto(page.url)
    button(other, "Remove lost.txt").click()
    expect(other.locator("#waiting .chip")).to_have_count(1)

    send(page, "Compare them")
    expect(page.locator("#detached")).to_have_text(
        "No longer attached, because it was removed or sent elsewhere: lost.txt"
    )
    assert not model.requests
    button(page, "Send").click()
    answered(page, "Done.")
    expect(page.locator("#detached")).to_be_hidden()
    expect(other.locator("#detached")).to_contain_text("kept.txt")
    forgive(console_errors, "409")
