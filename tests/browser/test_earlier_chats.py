import re

from playwright.sync_api import expect

from tests.client import eventually, ok
from tests.scripted_model import calls, says


def test_a_chat_is_found_by_the_user_and_cited_by_the_agent(page, api, model):
    project = api.new_project()
    earlier, later = api.new_thread(project), api.new_thread(project)
    model.will(says("Die Überweisung ist am Montag fällig."))
    api.ask(earlier, "Rent, 1/2")
    at_the_answer = re.compile(rf"/workspace/chats/{earlier}\?at=\d+")

    page.goto("/workspace/chats")
    page.get_by_role("searchbox").fill("montag überweisung")
    expect(page.locator("#chats mark")).to_have_text(["Überweisung", "Montag"])
    expect(page.locator("#chats .match")).to_have_attribute("href", at_the_answer)

    def cite(request):
        return says(f"On Monday [{model.last_result['chats'][0]['passages'][0]['ref']}].")

    model.will(calls("search_project_chats", query="Überweisung"), cite)
    api.ask(later, "When is it due?")
    page.goto(f"/workspace/chats/{later}")
    page.locator(".citation", has_text="Rent, 1/2").click()
    expect(page.locator(".prose")).to_contain_text("am Montag fällig")


def test_the_switch_saves_itself(page, api):
    project = api.new_project()
    page.goto(f"/workspace/projects/{project}/settings")
    page.get_by_role("switch", name="Search earlier chats").uncheck()
    eventually(lambda: ok(api.get(f"/api/projects/{project}")).get("chat_search_enabled") is False)
