import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, choose, dialog, file, follow, forgive, serious_findings, shelf_row
from tests.client import ok
from tests.documents.sync.test_shelf_sync import held, write
from tests.transfer.archives import unzipped, zipped


@pytest.fixture
def shelf(page, project):
    def open_shelf(query=""):
        page.goto(f"/workspace/projects/{project}/documents{query}")

    return open_shelf


def drop(page, *paths):
    """As from a file manager, which a script's own DataTransfer cannot imitate."""
    session, data = (
        page.context.new_cdp_session(page),
        {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1},
    )
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data})


def summary(page):
    return expect(page.locator("#batch header"))


def test_a_dropped_folder_keeps_its_shape_and_a_second_drop_asks_once(
    page, api, project, shelf, tmp_path, console_errors
):
    files = {"index.md": "top", "api/index.md": "v1", "api/auth.md": "auth"} | {
        f"many/{n}.md": str(n) for n in range(105)
    }
    write(tmp_path / "docs", files | {".git/HEAD": "x", "node_modules/a/b.js": "y", ".DS_Store": "z", "empty.py": ""})
    shelf()
    drop(page, tmp_path / "docs")
    summary(page).to_have_text("108 added · 4 skipped")
    expect(page.locator("#batch li").filter(has_text="docs/.git")).to_contain_text("left out")
    expect(shelf_row(page, "docs")).to_contain_text("108 documents")
    assert serious_findings(page) == []

    write(tmp_path / "docs", {"index.md": "auth", "api/index.md": "v2", "api/auth.md": "top"})
    drop(page, tmp_path / "docs")
    button(dialog(page), "Replace").click()
    summary(page).to_have_text("1 added · 2 replaced · 105 unchanged · 4 skipped")
    shown = {path: text for path, text in held(api, project).items() if "many" not in path}
    assert shown == {"docs/index.md": "auth", "docs/api/index.md": "v2", "docs/api/auth.md": "top"}
    forgive(console_errors, "400", "409")


def test_a_chosen_folder_goes_into_the_open_one(page, api, project, shelf, tmp_path):
    write(tmp_path / "src", {"a/b.py": "b", "node_modules/x.js": "x", "node_modules/y.js": "y"})
    shelf()
    button(page, "Add a folder").click()
    button(page, "New folder").click()
    dialog(page).get_by_label("Name").fill("R&D #1")
    follow(page, button(dialog(page), "Save"))
    page.set_input_files("#upload-folder", tmp_path / "src")
    summary(page).to_have_text("1 added · 1 skipped")
    assert api.paths(project) == ["R&D #1/src/a/b.py"]


@pytest.mark.parametrize(("answer", "paths"), [("Keep both", ["a.md", "a_1.md"]), ("Skip", ["a.md"])])
def test_a_taken_name_can_be_kept(page, api, project, shelf, console_errors, answer, paths):
    api.put_at(project, "a.md")
    shelf()
    page.set_input_files("#upload", file("a.md", "new"))
    button(dialog(page), answer).click()
    expect(page.locator("#batch li")).to_have_count(1)
    assert (api.paths(project), api.trashed()) == (paths, [])
    forgive(console_errors, "409")


def test_a_zip_is_unpacked_only_on_request(page, api, project, shelf):
    api.put_at(project, "site/a.md", "old")
    shelf()
    for answer in ("Add as one file", "Unpack"):
        page.set_input_files("#upload", file("site.zip", zipped({"site/a.md": "new", "site/b/c.md": "c"})))
        button(dialog(page), answer).click()
        expect(shelf_row(page, "site.zip")).to_be_visible()
    button(dialog(page), "Replace").click()
    summary(page).to_have_text("1 added · 1 replaced")
    assert api.paths(project) == ["site.zip", "site/a.md", "site/b/c.md"]


def test_a_selection_is_downloaded_moved_trashed_and_restored(page, api, project, shelf):
    for path in ("docs/a.md", "b.md", "c.md", "d.md"):
        api.put_at(project, path)
    shelf("?sort=name")
    page.get_by_label("Select docs").click()
    page.get_by_label("Select c.md").click(modifiers=["Shift"])
    bar = page.locator("#selection")
    expect(bar).to_contain_text("3 selected")
    with page.expect_download() as download:
        button(bar, "Download").click()
    assert set(unzipped(download.value.path().read_bytes())) == {"docs/a.md", "b.md", "c.md"}

    button(bar, "Move").click()
    dialog(page).get_by_label("Into the folder").fill("old")
    button(dialog(page), "Move").click()
    expect(page.locator("#shelf .name")).to_have_text(["old", "d.md"])
    choose(shelf_row(page, "old"), "Rename")
    dialog(page).get_by_label("Name").fill("2025")
    button(dialog(page), "Save").click()
    choose(shelf_row(page, "2025"), "Move to trash")
    expect(dialog(page)).to_contain_text("Move 3 documents to the trash")
    button(dialog(page), "Move to trash").click()
    expect(page.locator("#shelf .name")).to_have_text(["d.md"])

    follow(page, page.get_by_role("link", name="Trashed documents"))
    page.get_by_label("Filter by name").fill("docs")
    expect(page.locator("#entries .name")).to_have_text(["a.md"])
    page.get_by_role("link", name="a.md").click()
    expect(dialog(page).locator(".plain-text")).to_have_text("docs/a.md")
    page.keyboard.press("Escape")
    page.get_by_label("Select all on this page").click()
    button(page, "Restore selected").click()
    follow(page, button(dialog(page), "Restore"))
    assert api.paths(project) == ["2025/docs/a.md", "d.md"]


def test_the_attach_dialog_keeps_the_chosen_chat_through_a_search(page, api, project, shelf):
    api.put_at(project, "a.md")
    threads = {title: api.new_thread(project) for title in ("Budget", "Travel", "Hiring")}
    for title, thread in threads.items():
        ok(api.post(f"/api/threads/{thread}/state", json={"values": {"title": title}}))
    shelf()
    page.get_by_label("Select a.md").click()
    button(page.locator("#selection"), "Attach").click()
    dialog(page).get_by_label("Budget").check()
    dialog(page).get_by_label("Search chats").fill("trav")
    expect(dialog(page).get_by_label("Hiring")).to_have_count(0)
    follow(page, button(dialog(page), "Attach"))
    assert page.url.endswith(threads["Budget"])


def test_dropping_all_that_a_folder_holds_leaves_out_the_same(page, api, project, shelf, tmp_path):
    write(tmp_path / "src", {"a.md": "a", ".env": "key", ".git/HEAD": "x", "node_modules/x/i.js": "y"})
    shelf()
    drop(page, *(tmp_path / "src").iterdir())
    summary(page).to_have_text("1 added · 3 skipped")
    assert api.paths(project) == ["a.md"]
