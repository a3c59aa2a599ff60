from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import (
    answered,
    button,
    choose,
    dialog,
    file,
    follow,
    forgive,
    last_turn,
    open_tab,
    send,
    serious_findings,
)
from tests.scripted_model import Gate, Refusal, ScriptedModel, able, pictures_in, says

BLIND = "This model cannot see pictures"


@pytest.fixture
def other_server():
    with closing(ScriptedModel()) as server:
        yield server


@pytest.fixture
def settings_page(new_page, server, account, model):
    """A member of staff's. Afterwards it removes the model that they added, since all tests share the installation."""
    server.manage("shell", "-c", f"User.objects.filter(username={account['username']!r}).update(is_staff=True)")
    page = new_page()
    page.goto("/workspace/settings/model")
    yield page
    page.goto("/workspace/settings/model")
    if page.get_by_text("Sharp eyes").count():
        remove_added(page)


def remove_added(page):
    choose(page.locator(".rows > li", has_text="Sharp eyes"), "Remove")
    expect(dialog(page).get_by_role("heading")).to_have_text("Remove “Sharp eyes”?")
    follow(page, button(dialog(page), "Remove"))
    expect(page.get_by_text("Sharp eyes")).to_have_count(0)


def describe(page, server):
    follow(page, page.get_by_role("link", name="Connect another server"))
    page.get_by_label("Base URL").fill(server.url)
    page.get_by_role("textbox", name="Model").fill("scripted")
    page.get_by_label("Shown as").fill("Sharp eyes")


def test_a_tested_model_is_chosen_in_the_composer_and_sees_a_picture(settings_page, page, project, model, other_server):
    other_server.will(able, able)
    other_server.will_in_background(able)
    other_server.pages["/props"] = {"default_generation_settings": {"n_ctx": 20_000}}
    settings_page.set_viewport_size({"width": 1000, "height": 500})
    describe(settings_page, other_server)
    button(settings_page, "Test connection").click()
    expect(settings_page.get_by_text("scripted answered")).to_be_in_viewport()
    expect(settings_page.get_by_label("Context window")).to_have_value("20000")
    expect(settings_page.get_by_label("Sees pictures")).to_be_checked()
    assert serious_findings(settings_page) == []
    follow(settings_page, button(settings_page, "Save"))
    assert serious_findings(settings_page) == []
    expect(settings_page.locator(".rows > li", has_text="Sharp eyes")).not_to_contain_text("Not tested")

    page.goto(f"/workspace/projects/{project}")
    page.get_by_label("Model", exact=True).select_option(label="Sharp eyes")
    with page.expect_navigation():
        page.set_input_files("#attach", [file("sign.png", samples.png("Exit"))])
    expect(page.locator("[data-picture]")).to_be_visible()
    expect(page.get_by_text(BLIND)).to_be_hidden()
    page.get_by_label("Model", exact=True).select_option(label="scripted")
    expect(page.get_by_text(BLIND)).to_be_visible()

    model.will(Refusal(400, "Not today"))
    send(page, "What does it say?")
    answered(page, "Not today")
    page.get_by_label("Model", exact=True).select_option(label="Sharp eyes")
    button(page, "Retry").click()
    answered(page, "Sharp eyes ·")
    assert (len(pictures_in(model.requests[0])), len(pictures_in(other_server.requests[-1]))) == (0, 1)

    button(page, "Regenerate with another model").click()
    button(page, "scripted Cannot see pictures").click()
    answered(page, "scripted cannot see pictures")

    page.goto(f"/workspace/projects/{project}/settings")
    page.get_by_label("Model", exact=True).select_option(label="Sharp eyes")
    follow(page, button(page, "Save"))
    open_tab(page, "Chats")
    expect(page.get_by_label("Model", exact=True).locator(":checked")).to_have_text("Sharp eyes")


def test_save_does_not_wait_for_a_test_and_shows_no_green(settings_page, other_server):
    other_server.will(says(gate := Gate()))
    describe(settings_page, other_server)
    button(settings_page, "Test connection").click()
    gate.wait_until_reached()
    follow(settings_page, button(settings_page, "Save"))
    expect(settings_page.locator(".rows > li", has_text="Sharp eyes")).to_contain_text("Not tested")
    expect(settings_page.locator(".notice.good")).to_have_count(0)


def test_an_answer_is_regenerated_by_another_model(settings_page, page, api, model, other_server):
    describe(settings_page, other_server)
    follow(settings_page, button(settings_page, "Save"))
    thread = api.new_thread()
    api.ask(thread, model="scripted")
    page.goto(f"/workspace/chats/{thread}")
    other_server.will(says("I see it otherwise."))
    button(page, "Regenerate with another model").click()
    button(page, "Sharp eyes").click()
    answered(page, "I see it otherwise.")
    expect(page.locator(".versions")).to_have_text("2/2")
    expect(page.locator("#model-choice :checked")).to_have_text("Sharp eyes")


def test_a_wait_counts_down_also_after_a_reload_and_can_be_stopped(page, api, model):
    model.will(Refusal(429, headers={"Retry-After": "600"}))
    page.goto(f"/workspace/chats/{api.new_thread()}")
    send(page, "Hello")
    for _ in range(2):
        expect(last_turn(page).locator("[data-wait]:visible")).to_contain_text("Trying again in 9:")
        page.reload()
    button(page, "Stop").click()
    answered(page, "You stopped this answer.")


def test_text_that_turns_out_to_be_reasoning_is_folded_away(page, api, model):
    thinking, answering = Gate(), Gate()
    model.will(says("First.\n\nSecond.\n\nThird.", thinking, "</think>Yes.", answering))
    page.goto(f"/workspace/chats/{api.new_thread()}")
    send(page, "Well?")
    expect(last_turn(page).locator(".prose p")).to_have_count(3)
    thinking.open()
    expect(last_turn(page).locator(".prose p")).to_have_text(["Yes."])
    answering.open()


def test_a_choice_outlasts_a_reload_and_reaches_a_second_tab(settings_page, page, model, other_server):
    describe(settings_page, other_server)
    follow(settings_page, button(settings_page, "Save"))
    page.goto("/")
    page.locator("#model").select_option(label="Sharp eyes")
    page.reload()
    send(page, "Our mascot is a quokka.")
    answered(page, "Sharp eyes ·")
    other = page.context.new_page()
    other.goto(page.url)

    page.locator("#model").select_option(label="scripted")
    expect(other.locator("#model :checked")).to_have_text("scripted")
    page.reload()
    expect(page.locator("#model :checked")).to_have_text("scripted")
    expect(page.locator("#other-server")).to_contain_text(model.url.split("/")[2])
    # The installation is shared, so the default model may still get the background work of earlier tests.
    assert (model.requests, "quokka" in str(model.background_requests)) == ([], False)
    send(other, "Again")
    answered(other, "scripted ·")
    expect(other.locator("#other-server")).to_be_hidden()


def test_after_a_removal_the_draft_waits_for_a_choice(settings_page, page, api, model, other_server, console_errors):
    describe(settings_page, other_server)
    follow(settings_page, button(settings_page, "Save"))
    api.ask(thread := api.new_thread(), model="Sharp eyes")
    page.goto(f"/workspace/chats/{thread}")
    remove_added(settings_page)

    send(page, "Still secret")
    expect(page.locator(".toast")).to_contain_text("nothing was sent")
    expect(page.locator("#model-removed")).to_be_visible()
    assert (serious_findings(page), model.paths) == ([], [])
    page.locator("#model").select_option(label="scripted")
    button(page, "Send").click()
    answered(page, "scripted ·")
    expect(page.locator(".bubble").last).to_have_text("Still secret")
    forgive(console_errors, "409")


def test_a_picture_has_a_thumbnail_and_leaves_no_chat_when_it_is_removed(page, api, project, model):
    for start in ("/", f"/workspace/projects/{project}"):
        page.goto(start)
        came_from = page.url
        page.locator("#composer textarea").fill("A draft")
        with page.expect_event("load"):
            page.set_input_files("#attach", [file("sign.png", samples.png("Exit"))])
        expect(page.locator("#waiting img")).not_to_have_js_property("naturalWidth", 0)
        follow(page, button(page, "Remove sign.png"))
        expect(page).to_have_url(came_from)
        expect(page.locator("#composer textarea")).to_have_value("A draft")
    assert api.post("/api/threads/search", json={}).json() == []
    assert api.get("/api/trash/threads").json()["threads"] == []


def test_what_a_test_found_stays_with_its_model(settings_page, other_server):
    page, search_first = settings_page, settings_page.get_by_label("Search first")
    context, name = page.get_by_label("Context window"), page.get_by_role("textbox", name="Model")
    other_server.pages["/props"] = {"default_generation_settings": {"n_ctx": 20_000}}
    describe(page, other_server)
    button(page, "Test connection").click()
    expect(search_first).to_be_checked()
    follow(page, button(page, "Save"))

    follow(page, page.get_by_role("link", name="Sharp eyes"))
    page.get_by_label("Sees pictures").check()
    button(page, "List models").click()
    button(page, "scripted-large").click()
    expect(search_first).not_to_be_checked()
    expect(context).to_have_value("")
    expect(page.get_by_label("Sees pictures")).to_be_checked()

    # This test ends after its model has been replaced.
    other_server.will(says(gate := Gate(), "Hello."))
    other_server.pages["/props"] = {"default_generation_settings": {"n_ctx": 50_000}}
    button(page, "Test connection").click()
    gate.wait_until_reached()
    name.fill("scripted")
    gate.open()
    expect(page.locator("#trying")).to_be_hidden()
    expect(context).to_have_value("20000")
    expect(search_first).to_be_checked()
