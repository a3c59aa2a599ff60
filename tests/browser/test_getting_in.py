import pytest
from playwright.sync_api import expect

from tests.browser.actions import button, dialog, follow, forgive, serious_findings
from tests.conftest import PASSWORD
from tests.deerflow_site.sso.visitors import write_settings
from tests.oidc_provider import Provider
from tests.servers import Installation


@pytest.fixture(scope="module")
def running(chromium, tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("getting-in"))
    with Provider(site.folder, site.url) as provider:
        write_settings(site, **provider.settings)
        with site:
            yield site, provider


def create_account(page, link, username):
    page.goto(link)
    assert serious_findings(page) == []
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    follow(page, button(page, "Create account"))


def at_the_provider(page, subject):
    page.get_by_label("Subject").fill(subject)
    follow(page, button(page, "Continue"))


def test_logging_in_through_the_provider_returns_to_the_page_that_was_asked_for(running, new_browser, console_errors):
    site, provider = running
    provider.knows("1", preferred_username="grace", groups=["Research"])
    page = new_browser(site.url).new_page()
    page.goto("/workspace/settings")
    assert serious_findings(page) == []
    follow(page, page.get_by_role("link", name="Log in with Acme ID"))
    at_the_provider(page, "1")

    for text in ("Your username is grace.", "Your groups: Research", "have no password here"):
        expect(page.locator("#main")).to_contain_text(text)
    forgive(console_errors, f"{provider.url}/")


def test_from_an_invitation_with_a_group_to_a_linked_account(running, new_browser, console_errors):
    site, provider = running
    admin, invitee = (new_browser(site.url).new_page() for _each in range(2))
    create_account(admin, site.setup_link(), "admin")
    admin.goto("/admin/auth/group/add/")
    admin.get_by_label("Name").fill("Finance")
    follow(admin, button(admin, "Save"))
    admin.goto("/admin/accounts/user/add/")
    admin.get_by_label("Invitee").fill("Ada")
    admin.get_by_role("option", name="Finance").dblclick()
    follow(admin, button(admin, "Create link"))

    create_account(invitee, admin.get_by_label("Copy this link now").input_value(), "ada")
    invitee.goto("/workspace/settings")
    expect(invitee.locator("#main")).to_contain_text("Your groups: Finance")
    follow(invitee, button(invitee, "Link account"))
    at_the_provider(invitee, "2")
    button(invitee, "Unlink").click()
    follow(invitee, button(dialog(invitee), "Unlink"))
    expect(button(invitee, "Link account")).to_be_visible()

    admin.goto("/admin/accounts/user/")
    follow(admin, admin.locator("#result_list").get_by_role("link", name="ada"))
    follow(admin, button(admin, "Save"))
    admin.goto("/admin/auth/group/")
    follow(admin, admin.locator("#result_list").get_by_role("link", name="Finance"))
    admin.locator("#id_users_to").get_by_role("option", name="ada").dblclick()
    follow(admin, button(admin, "Save"))
    invitee.reload()
    expect(invitee.locator("#main")).not_to_contain_text("Finance")
    forgive(console_errors, f"{provider.url}/")
