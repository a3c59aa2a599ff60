from playwright.sync_api import expect

from tests.browser.actions import button, dialog, file, forgive
from tests.client import eventually
from tests.transfer.archives import zipped


def unpack(page, project, files):
    page.goto(f"/workspace/projects/{project}/documents")
    page.set_input_files("#upload", file("site.zip", zipped(files)))
    button(dialog(page), "Unpack").click()


def test_an_empty_zip_says_so(page, project):
    unpack(page, project, {"only a folder/": ""})
    expect(page.locator("#batch li")).to_have_text("site.zipThe zip has no files.")


def test_a_cancelled_zip_counts_exactly_what_was_added_and_what_was_not(page, api, project):
    unpack(page, project, {f"site/{number}.md": str(number) for number in range(3000)})
    eventually(lambda: api.shelf(project))
    button(page.locator("#batch"), "Cancel").click()
    expect(page.locator("#batch li")).to_have_text("site.zipCancelled")
    added = len(api.shelf(project))
    expect(page.locator("#batch header")).to_have_text(f"{added} added · {3000 - added} skipped")


def test_a_replacement_that_does_not_fit_counts_each_file_once(page, api, project, configure, console_errors):
    configure(uploads={"max_user_size": 100})
    api.put_at(project, "site/a.md", "a" * 60)
    unpack(page, project, {"site/a.md": "b" * 60, "site/b.md": "new"})
    button(dialog(page), "Replace").click()
    expect(page.locator("#batch header")).to_have_text("1 added · 1 failed")
    expect(page.locator("#batch li")).to_contain_text("does not fit")
    forgive(console_errors, "413")
