import json

from playwright.sync_api import expect

from tests.browser.actions import file, forgive
from tests.client import ok
from tests.transfer.archives import export

# Their answer is a file, which the browser downloads or shows itself.
FILES = ("/export", "/download", "/content", "/schema")


def status(page):
    return int(page.locator(".response-info .meta").inner_text().split()[1])


def submit(page, button):
    """A form's answer replaces the document, with or without a navigation."""
    page.evaluate("document.querySelector('.response-info').remove()")
    button.click()
    expect(page.locator(".response-info")).to_be_visible()
    return status(page)


def walk(page, start):
    """The POST routes and the number of pages that links lead to."""
    waiting, seen, with_forms = [start], set(), []
    while waiting:
        if (path := waiting.pop()) not in seen and not path.endswith(FILES):
            seen.add(path)
            page.goto(path)
            assert status(page) == (422 if path.endswith(("/find", "/search")) and "projects" in path else 200), path
            waiting += [link.get_attribute("href") for link in page.locator("#links a").all()]
            if page.locator("#post-object-form").count():
                with_forms.append(path)
    return with_forms


def test_every_form_that_the_root_leads_to_can_be_sent(page, api, scripted_model, configure, console_errors):
    configure(model={"base_url": scripted_model.url, "name": "scripted"})
    project = api.new_project()
    thread = api.new_thread(project)
    api.upload(project, content="An earlier version")
    api.upload(project, replace=True)
    api.add_file(thread, "a.txt", "attached")
    answer = api.ask(thread)["messages"][-1]["id"]
    typed = {"name": "a.txt", "message_id": answer, "values": '{"title": "Named"}'}
    typed |= {"source": "/home/handbook", "document_id": "0" * 32, "content": "A fact."}
    typed_on = {
        "/from-thread": {"thread_id": thread},
        "/folders/move": {"folder": "docs", "to": "docs"},
        "/folders/trash": {"folder": "old"},
        "/reviews": {"columns": '[{"name": "Rent", "question": "How high?"}]'},
        "/sync": {"name": "synced.txt"},
    }

    page.goto("/api/threads/search")
    assert submit(page, page.locator("#post-object-form button")) == 200
    paths = walk(page, page.locator(f"#links a[href$='{thread}']").get_attribute("href")) + walk(page, "/api/")
    assert len(paths) >= 20
    # Added after the walk, so that no form of their own has moved them before the forms for many are sent.
    api.put_at(project, "docs/a.txt", "moved")
    api.put_at(project, "old/a.txt", "trashed")
    other = api.new_project("Other")
    api.trash(other, api.upload(other))
    typed_on["/trash/restore"] = {"from_project_id": other}
    # An archived project and an emptied trash would refuse what follows. A run that has ended cannot be cancelled.
    paths.sort(key=lambda path: ("purge" in path, path.endswith("/archive"), path.endswith("/runs")))
    for path in paths:
        page.goto(path)
        form = page.locator("#post-object-form")
        further = next((fields for ending, fields in typed_on.items() if path.endswith(ending)), {})
        for name, value in (typed | further).items():
            if (field := form.locator(f"[name={name}]")).count():
                field.fill(value)
        if (upload := form.locator("[type=file]")).count():
            upload.set_input_files(
                file("b.txt", export(api, project) if path.endswith(("/import", "/unpack")) else "new")
            )
        is_restored = "/trash/documents/" in path and path.endswith("/purge")
        expected = (
            {409} if path.endswith(("/cancel", "/sync/move", "/sync/trash")) else {404} if is_restored else {200, 201}
        )
        assert submit(page, form.locator("button")) in expected, (path, page.locator(".response-info").inner_text())
    forgive(console_errors, "422", "409", "404")


def test_the_raw_forms_hold_what_can_be_sent_and_change_only_what_was_edited(page, api, scripted_model, configure):
    configure(model={"base_url": scripted_model.url, "name": "scripted"})
    project = api.new_project(instructions="Be brief.")
    page.goto(f"/api/projects/{project}")
    content = page.locator("[name=_content]")
    shown = json.loads(content.input_value())
    assert shown == {"name": "Roadmap", "instructions": "Be brief.", "presentation": {}}
    api.patch(f"/api/projects/{project}", json={"instructions": "Newer."})
    content.fill(json.dumps(shown | {"name": "Renamed"}))
    assert submit(page, page.locator("button[data-method=PATCH]")) == 200
    saved = ok(api.get(f"/api/projects/{project}"))
    assert (saved["name"], saved["instructions"]) == ("Renamed", "Newer.")

    page.goto(f"/api/threads/{api.new_thread()}/runs/wait")
    page.get_by_role("link", name="Raw data").click()
    assert submit(page, page.locator("#post-generic-content-form button")) == 200
    expect(page.locator(".response-info")).to_contain_text("Done.")


def test_a_refused_form_keeps_what_was_typed(page, api, console_errors):
    project = api.new_project(instructions="Be brief.")
    page.goto(f"/api/projects/{project}")
    content, patch = page.locator("[name=_content]"), page.locator("button[data-method=PATCH]")
    edit = json.loads(content.input_value()) | {"name": "", "presentation": {"icon": "ship"}}
    for typed in (json.dumps(edit)[:-1], json.dumps(edit)):
        content.fill(typed)
        assert submit(page, patch) == 422
        expect(content).to_have_value(typed)
    api.patch(f"/api/projects/{project}", json={"instructions": "Newer."})
    content.fill(json.dumps(edit | {"name": "Renamed"}))
    assert submit(page, patch) == 200
    saved = ok(api.get(f"/api/projects/{project}"))
    assert (saved["name"], saved["presentation"], saved["instructions"]) == ("Renamed", {"icon": "ship"}, "Newer.")
    assert json.loads(content.input_value())["instructions"] == "Newer."

    page.goto("/api/projects")
    page.locator("[name=instructions]").fill("A long text.")
    assert submit(page, page.locator("#post-object-form button")) == 422
    expect(page.locator("[name=instructions]")).to_have_value("A long text.")
    page.get_by_role("link", name="Raw data").click()
    content.fill('{"name": 5}')
    assert submit(page, page.locator("#post-generic-content-form button")) == 422
    expect(content).to_have_value('{"name": 5}')
    forgive(console_errors, "422")
