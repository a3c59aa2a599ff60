import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, choose, dialog, follow, serious_findings, shelf_row
from tests.client import eventually
from tests.reviews.reviewing import answers, started
from tests.scripted_model import calls, says

HOSTILE = """"'><img src=x onerror=alert(1)><b id=planted>"""
ANSWER = """\
| a | b |
|---|--:|
| 1 | 2 |

```python
print("x", 1)  # note
```

![picture](/never-loaded.png) [link](javascript:alert(1))

"""


@pytest.fixture
def tour(api, model):
    """Every page, filled with one hostile string wherever a user or a model can put text."""
    model.otherwise_in_background = says(HOSTILE)
    project = api.new_project(
        HOSTILE, instructions=f"</textarea>{HOSTILE}", presentation={"icon": HOSTILE, "color": [1]}
    )
    document = api.upload(project, f"{HOSTILE}.txt", HOSTILE)
    api.trash(project, api.upload(project, f"{HOSTILE}.md", "gone"))
    thread = api.new_thread(project)
    model.will(
        calls("search_project_documents", query=HOSTILE),
        calls("write_output_file", name=HOSTILE, content=f"{HOSTILE}!"),
        says(ANSWER + HOSTILE),
    )
    api.ask(thread, HOSTILE)
    model.will(answers((HOSTILE, HOSTILE, HOSTILE)))
    review = started(api, project, [{"name": HOSTILE, "question": HOSTILE}], name=HOSTILE)
    eventually(lambda: review.get()["counts"]["found"])
    tabs = ["", "/documents?q=planted", f"/documents/{document}", "/instructions", "/context", "/trash", "/settings"]
    others = ["", "/chats", f"/chats/{thread}", "/trash", "/settings", "/settings/memory", "/settings/tokens"]
    others += [f"/reviews/{review.id}", f"/reviews/{review.id}/cells/{document}/{review.column_id(HOSTILE)}"]
    return [f"/workspace{path}" for path in others] + [
        f"/workspace/projects/{project}{tab}" for tab in [*tabs, "/reviews", "/documents"]
    ]


@pytest.mark.parametrize(
    "options",
    [{}, {"color_scheme": "dark", "locale": "zh-CN", "viewport": {"width": 375, "height": 740}}],
    ids=["light-desktop", "dark-chinese-phone"],
)
def test_pages_are_accessible_fit_the_screen_and_keep_text_as_text(new_page, tour, options):
    page, findings = new_page(**options), []
    for path in tour:
        page.goto(path)
        assert HOSTILE in page.locator("#sidebar").text_content()
        assert page.locator("#planted, main img, [href^=javascript]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        findings += serious_findings(page)
    page.context.clear_cookies()
    page.goto("/")
    assert findings + serious_findings(page) == []


def test_dialogs_are_accessible_and_work_by_keyboard(page, tour):
    page.goto(tour[-1])
    row = shelf_row(page, ".txt")
    openers = [
        lambda: choose(row, "Attach to a chat"),
        lambda: choose(row, "Move to trash"),
        row.locator(".name").click,
        button(page, "Save to project").click,
        button(page, "New project").click,
    ]
    for open_dialog in openers:
        open_dialog()
        expect(dialog(page).locator(":focus")).to_have_count(1)
        assert page.locator("#planted").count() == 0
        assert serious_findings(page) == []
        page.keyboard.press("Escape")

    menu_button = row.locator("[popovertarget]")
    menu_button.focus()
    page.keyboard.press("Enter")
    expect(button(row, "Rename")).to_be_visible()
    for key in ("ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(button(dialog(page), "Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(menu_button).to_be_focused()


def test_a_first_load_of_a_full_shelf_is_under_300_kb(page, api, project):
    for number in range(51):
        api.upload(project, f"Minutes of meeting {number}.txt", str(number))
    page.goto(f"/workspace/projects/{project}/documents", wait_until="networkidle")
    sizes = page.evaluate("performance.getEntries().map(entry => entry.decodedBodySize ?? 0)")
    assert 100_000 < sum(sizes) < 300_000


def test_the_language_switch_outranks_the_browser_and_times_follow_its_zone(new_page, api, project):
    api.upload(project)
    page = new_page(timezone_id="Asia/Shanghai")
    page.goto("/")
    page.goto(f"/workspace/projects/{project}/documents")
    assert page.locator("#shelf time").get_attribute("datetime").endswith("+08:00")
    page.locator("[popovertarget=user-menu]").click()
    follow(page, button(page, "简体中文"))
    expect(page.locator(".tabs [aria-current]")).to_have_text("文档")
