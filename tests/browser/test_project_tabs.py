import json

from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import answered, button, dialog, file, follow, forgive, send, shelf_row
from tests.client import eventually
from tests.scripted_model import Gate, says


def instructions_of(api, project):
    return api.get(f"/api/projects/{project}").json()["instructions"]


def test_each_dropped_file_gets_its_own_outcome(page, api, project, configure, console_errors):
    configure(uploads={"max_file_size": 2048})
    api.upload(project, "first.txt", "same")
    page.goto(f"/workspace/projects/{project}/documents")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        const files = {'say "hi".txt': "new", "twin.txt": "same", "big.txt": "x".repeat(3000), "CON.txt": "device"};
        for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
        document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }""")
    expect(page.locator("#batch header")).to_have_text("1 added · 1 skipped · 2 failed")
    for name, outcome in {
        "twin.txt": "Already there as “first.txt”",
        "big": "Too large",
        "CON": "Windows reserves",
    }.items():
        expect(page.locator("#batch li").filter(has_text=name)).to_contain_text(outcome)
    expect(page.locator("#shelf .name")).to_have_text(['say "hi".txt', "first.txt"])
    forgive(console_errors, "400")


def test_an_upload_can_be_cancelled(page, api, project):
    page.goto(f"/workspace/projects/{project}/documents")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 10_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    page.set_input_files("#upload", file("slow.txt", "x" * 2_000_000))
    button(page.locator("#batch"), "Cancel").click()
    expect(page.locator("#batch")).to_contain_text("Cancelled")
    assert api.shelf(project) == []


def test_rows_update_themselves_and_then_stop_asking(page, project, model):
    gate = Gate()
    model.otherwise_in_background = says(gate, "A lease for two years.")
    page.goto(f"/workspace/projects/{project}/documents")
    locked = samples.pdf(["Secret"], password="open")
    page.set_input_files("#upload", [file("lease.txt", "Two years."), file("locked.pdf", locked)])
    expect(shelf_row(page, "locked.pdf")).to_contain_text("password-protected")
    gate.open()
    expect(shelf_row(page, "lease.txt")).to_contain_text("A lease for two years.")
    expect(page.locator("#watcher *")).to_have_count(0)


def test_search_marks_its_words_and_opens_the_passage(page, api, project):
    api.upload(project, "合同.txt", "Filler line.\n\n" * 3000 + "供应商承担违约责任。")
    eventually(lambda: api.search(project, "违约")["results"])
    page.goto(f"/workspace/projects/{project}/documents")
    page.get_by_label("Search names and text").fill("违约")
    expect(page.locator("#shelf mark")).to_have_text("违约")
    page.get_by_role("link", name="合同.txt").click()
    expect(dialog(page).locator("mark")).to_contain_text("供应商承担违约责任。")
    expect(dialog(page).locator("mark")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="合同.txt")).to_be_focused()


def test_the_counter_and_the_server_agree_at_the_limit(page, api, project, configure):
    configure(projects={"instructions_max_bytes": 256})
    page.goto(f"/workspace/projects/{project}/instructions")
    field, text = page.locator("#editor textarea"), "\n字" * 64
    field.fill(text + "x")
    expect(page.locator("#counter")).to_have_text("257 / 256 bytes")
    expect(button(page, "Save")).to_be_disabled()
    field.fill(text)
    button(page, "Save").click()
    expect(page.locator("#unsaved")).to_be_hidden()
    assert instructions_of(api, project) == text
    page.reload()
    expect(page.locator("#counter")).to_have_text("256 / 256 bytes")


def test_an_edit_from_another_tab_is_not_overwritten_unasked(page, api, project):
    other = page.context.new_page()
    for tab, text in [(page, "Mine"), (other, "Theirs")]:
        tab.goto(f"/workspace/projects/{project}/instructions")
        tab.locator("#editor textarea").fill(text)
    button(other, "Save").click()
    expect(other.locator(".toast")).to_be_visible()

    button(page, "Save").click()
    expect(page.locator("#saved pre")).to_have_text("Theirs")
    expect(page.locator("#editor textarea")).to_have_value("Mine")
    assert instructions_of(api, project) == "Theirs"

    warnings = []
    page.on("dialog", lambda warning: (warnings.append(warning.type), warning.dismiss()))
    page.get_by_role("link", name="New chat").click()
    with page.expect_response("**/instructions"):
        page.locator("#editor textarea").press("Control+s")
    expect(page.locator("#editor:not(.htmx-request)")).to_be_visible()
    assert instructions_of(api, project) == "Theirs"
    button(page, "Replace it with my text").click()
    expect(page.locator("#saved pre")).to_have_count(0)
    assert warnings == ["beforeunload"]
    assert instructions_of(api, project) == "Mine"


def test_a_fact_moves_into_the_instructions_only_once_they_are_saved(page, api, project, model):
    fact = "We invoice in euros."
    model.otherwise_in_background = says(json.dumps({"facts": [{"scope": "project", "content": fact, "quote": fact}]}))
    page.goto(f"/workspace/projects/{project}")
    send(page, fact)
    answered(page, "Done.")
    eventually(lambda: api.get(f"/api/projects/{project}/memory").json()["facts"], 60)

    page.goto(f"/workspace/projects/{project}/instructions")
    page.locator("#editor textarea").fill("Be brief.")
    button(page, "Move into instructions").click()
    expect(page.locator(".toast")).to_have_text("Save your changes to the instructions first.")
    button(page, "Save").click()
    expect(page.locator("#unsaved")).to_be_hidden()
    follow(page, button(page, "Move into instructions"))
    expect(page.locator("#editor textarea")).to_have_value(f"Be brief.\n- {fact}")
    page.get_by_role("switch").click()
    expect(page.locator("#memory")).to_contain_text("No new facts are learned.")


def test_a_misread_page_is_read_again_as_the_user_chooses(page, api, project):
    api.upload(project, "towns.html", "<p>Plzeň a Třebíč</p>".encode("cp852"))
    page.goto(f"/workspace/projects/{project}/documents")
    page.get_by_role("link", name="towns.html").click()
    preview = dialog(page)
    expect(preview).to_contain_text("Encoding guessed")
    button(preview, "Read as…").click()
    preview.get_by_label("Encoding").select_option(label="Central European (DOS)")
    preview.get_by_label("Its source").check()
    button(preview, "Read again").click()
    expect(preview.locator(".plain-text")).to_have_text("<p>Plzeň a Třebíč</p>")
    expect(page.locator("body")).not_to_contain_text("Encoding guessed")


def test_the_server_is_told_while_the_user_is_choosing_a_file(page, project):
    page.goto(f"/workspace/projects/{project}/documents")
    with page.expect_response("**/expect-upload") as answer, page.expect_file_chooser():
        page.locator('[data-pick="upload"]').first.click()
    assert answer.value.status == 204
