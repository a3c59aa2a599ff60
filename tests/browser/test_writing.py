from playwright.sync_api import expect

from tests.browser.actions import answered, button, last_turn, send, serious_findings
from tests.conversations.writing.opening import OUTPUTS, paragraphs
from tests.scripted_model import calls, says


def test_a_formula_is_drawn_and_copied_as_latex(page, api, model):
    answer = r"From $5 to $8, \(\frac{a}{b}\) holds."
    model.will(says(answer))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"/workspace/chats/{api.new_thread()}")
    send(page, "Why?")
    answered(page, "holds.")
    above, below = (letter.bounding_box() for letter in page.locator("mfrac mi").all())
    assert above["y"] < below["y"]

    last_turn(page).locator(".prose p").select_text()
    page.keyboard.press("ControlOrMeta+C")
    assert page.evaluate("navigator.clipboard.readText()").strip() == answer
    expect(page.locator("mfrac")).to_be_visible()


def test_written_files_preview_and_download_as_does_the_answer(page, api, model):
    model.will(
        calls("write_output_file", name="plan.docx", content="# Plan\n\nStart in May."),
        calls("revise_output_file", name="plan.docx", old_text="May", new_text="June"),
        calls("write_output_file", name="costs.xlsx", content="| Item | Cost |\n|---|---|\n| Hall | 1,200 |"),
        says(f"See [the plan]({OUTPUTS}/plan_v2.docx)."),
    )
    page.goto(f"/workspace/chats/{api.new_thread()}")
    send(page, "Write it")
    answered(page, "See the plan.")
    with page.expect_download() as download:
        page.get_by_role("link", name="the plan").click()
    assert paragraphs(download.value.path().read_bytes()) == ["Plan", "Start in June."]

    button(page, "Download the answer").click()
    assert serious_findings(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Word (.docx)").click()
    assert paragraphs(download.value.path().read_bytes()) == ["See the plan."]

    page.get_by_role("link", name="plan_v2.docx", exact=True).click()
    expect(page.locator(".preview-host .prose h1")).to_have_text("Plan")
    button(page, "Close").click()
    page.get_by_role("link", name="costs.xlsx", exact=True).click()
    expect(page.locator(".grid td.number")).to_have_text("1,200")
