import re

from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import answered, button, dialog, file, follow, last_turn, open_tab, send, shelf_row
from tests.conftest import PASSWORD
from tests.scripted_model import Gate, able, calls, says
from tests.servers import Installation


def reads(name):
    def reply(request):
        index = next(m["content"] for m in request["messages"] if "<documents count" in m["content"])
        return calls("read_project_document", document_id=re.search(rf"id=(\w+) \| {name}", index)[1])

    return reply


def test_from_the_one_time_link_to_an_answer_read_from_the_shelf(new_browser, scripted_model, tmp_path):
    with Installation(tmp_path) as site:
        page = new_browser(site.url).new_page()
        page.goto(site.setup_link())
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        follow(page, button(page, "Create account"))

        follow(page, page.get_by_role("link", name="Connect a model"))
        button(page, "Ollama").click()
        expect(page.get_by_label("Base URL")).to_have_value("http://localhost:11434/v1")
        page.get_by_label("Base URL").fill(scripted_model.url)
        page.get_by_label("API key").fill("sk-first-run")
        button(page, "List models").click()
        button(page, "scripted-large").click()
        scripted_model.will(able, able)
        button(page, "Test connection").click()
        expect(page.locator("#outcome")).to_contain_text("scripted-large answered")
        follow(page, button(page, "Save"))
        expect(page.locator(".notice.good")).to_contain_text("New chats start with scripted-large.")

        button(page, "New project").click()
        dialog(page).get_by_label("Name").fill("Lease")
        follow(page, button(page, "Create project"))
        open_tab(page, "Instructions")
        page.get_by_role("textbox", name="Instructions").fill("Answer in one line.")
        button(page, "Save").click()
        expect(page.locator(".toast")).to_have_text("Instructions saved.")
        open_tab(page, "Documents")
        lease, notes = samples.pdf(["The rent is 940 euros."]), "# Notes\n\nWe move on 3 May."
        page.set_input_files("#upload", [file("lease.pdf", lease), file("notes.md", notes)])
        expect(shelf_row(page, "lease.pdf")).to_be_visible()
        expect(shelf_row(page, "notes.md")).to_be_visible()

        gate = Gate()
        scripted_model.will(reads("lease.pdf"), reads("notes.md"), says("It is **940 euros**", gate, ", from 3 May."))
        open_tab(page, "Chats")
        send(page, "What do we pay, and from when?")
        expect(last_turn(page).locator("strong")).to_have_text("940 euros")
        expect(last_turn(page).locator(".step summary:visible")).to_have_text("2 steps Read lease.pdf · Read notes.md")
        expect(last_turn(page)).not_to_contain_text("3 May")
        gate.open()
        answered(page, "It is 940 euros, from 3 May.")

        sent = str(scripted_model.last_messages)
        assert all(text in sent for text in ("Answer in one line.", "The rent is 940 euros.", "We move on 3 May."))
        assert scripted_model.requests[-1]["model"] == "scripted-large"
        assert scripted_model.headers[-1]["Authorization"] == "Bearer sk-first-run"

        # The content policy must leave the admin and the browsable API without a console error.
        for path, text in [("/admin/", "Projects"), ("/admin/projects/project/", "Lease"), ("/api/projects", "Lease")]:
            page.goto(path)
            expect(page.locator("body")).to_contain_text(text)
