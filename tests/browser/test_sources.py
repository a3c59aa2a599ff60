import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import answered, button, file, follow, send, serious_findings, shelf_row
from tests.conversations.talking import block


@pytest.fixture
def shelf(api, project):
    return {path: api.put_at(project, path) for path in ("lease.txt", "legal/nda.txt", "notes.txt")}


def chips(page):
    return page.locator("#sources .chip")


def indexed(model):
    return sorted(re.findall(r"^- id=\w+ \| (\S+)", block(model), re.M))


def test_an_at_sign_picks_a_source_by_keyboard_and_is_otherwise_text(page, api, project, shelf, model):
    page.goto(f"/workspace/chats/{api.new_thread(project)}")
    field = page.locator("#composer textarea")
    field.press_sequentially("Ask me@le or @nobody about @le")
    expect(page.get_by_role("option")).to_contain_text(["legal", "nda.txt", "lease.txt"])
    assert not serious_findings(page)
    for key in ("ArrowUp", "Enter"):
        field.press(key)
    expect(chips(page)).to_have_text(["lease.txt"])
    expect(field).to_have_value("Ask me@le or @nobody about lease.txt ")

    field.press_sequentially("@")
    expect(page.get_by_role("listbox")).to_be_visible()
    field.press("Escape")
    field.press("Enter")
    answered(page, "Done.")
    assert indexed(model) == ["lease.txt"]

    page.reload()
    button(page, "Remove lease.txt").click()
    expect(chips(page)).to_have_count(0)
    send(page, "And now?")
    expect(page.locator(".turn:not([data-stream])")).to_have_count(2)
    assert indexed(model) == sorted(shelf)


def test_the_picker_on_a_phone_limits_a_new_chat_through_a_reload_and_an_attachment(new_page, project, shelf, model):
    page = new_page(viewport={"width": 375, "height": 667})
    page.goto(f"/workspace/projects/{project}")
    button(page, "Choose the sources").click()
    for name in ("notes.txt", "legal 1 document", "lease.txt", "notes.txt"):
        option = page.get_by_role("option", name=name)
        was_chosen = option.get_attribute("aria-selected") == "true"
        option.click()
        expect(option).to_have_attribute("aria-selected", "false" if was_chosen else "true")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.reload()
    expect(chips(page)).to_have_text(["legal", "lease.txt"])

    with page.expect_event("load"):
        page.locator("#attach").set_input_files(file("own.txt", "Mine."))
    send(page, "Compare")
    answered(page, "Done.")
    assert indexed(model) == ["lease.txt", "legal/nda.txt"]


def test_ask_about_these_starts_a_limited_chat_and_another_tab_follows_its_sources(page, api, project, shelf, model):
    page.goto(f"/workspace/projects/{project}/documents")
    for name in ("legal", "notes.txt"):
        shelf_row(page, name).get_by_role("checkbox").check()
    follow(page, button(page, "Ask about these"))
    send(page, "What is in them?")
    answered(page, "Done.")
    assert indexed(model) == ["legal/nda.txt", "notes.txt"]
    expect(chips(page)).to_have_text(["legal", "notes.txt"])

    api.ask(page.url.rpartition("/")[2], sources={"document_ids": [shelf["lease.txt"]]})
    expect(chips(page)).to_have_text(["lease.txt"])
