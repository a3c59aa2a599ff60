"""What a user does on the pages."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def file(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def follow(page, link):
    """Click something that loads a page, and wait for that page's scripts."""
    with page.expect_event("load"):
        link.click()


def open_tab(page, name):
    follow(page, page.locator(".tabs").get_by_role("link", name=name, exact=True))


def dialog(page):
    return page.locator("dialog[open]")


def choose(row, action):
    """Pick from the menu of a row or header."""
    row.locator("[popovertarget]").click()
    button(row, action).click()


def shelf_row(page, name):
    return page.locator("#shelf li").filter(has_text=name)


def send(page, text):
    field = page.locator("#composer textarea")
    field.fill(text)
    expect(page.locator("#send")).to_be_enabled()
    if "/chats/" in page.url:
        field.press("Enter")
    else:
        with page.expect_event("load"):
            field.press("Enter")


def last_turn(page):
    return page.locator(".turn").last


def answered(page, text):
    expect(page.locator(".turn:last-child:not([data-stream])")).to_contain_text(text)


def forgive(console_errors, *words):
    """Drop the errors that a refusal which the test provoked leaves in the console."""
    console_errors[:] = [error for error in console_errors if not any(word in error for word in words)]


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    serious = [found for found in violations if found["impact"] in {"serious", "critical"}]
    return [
        (page.url, found["id"], node["html"], node["failureSummary"]) for found in serious for node in found["nodes"]
    ]
