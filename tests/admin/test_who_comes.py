import re

from bs4 import BeautifulSoup
from django.contrib import admin
from django.contrib.admin.models import LogEntry

from conversations.models import Extraction
from deerflow_site.accounts.deleting import delete_user
from deerflow_site.accounts.invitations import create_invitation
from deerflow_site.accounts.models import User
from tests.migrating import migrate
from tests.reviews.reviewing import started


def test_an_ordinary_user_is_told_and_staff_are_led_to_what_they_may_do(pages, owner):
    for path in ("/admin/", "/admin/projects/project/"):
        refused = pages.get(path, follow=True)
        assert (refused.status_code, "for superusers" in refused.text) == (403, True)
    User.objects.update(is_staff=True)
    assert "/admin/" not in pages.get("/").text
    assert pages.get("/admin/").url == "/workspace/settings/model"


def test_a_superuser_made_without_staff_status_gets_it(operator, pages, owner):
    form = {"username": "owner", "is_active": "on", "is_superuser": "on"}
    assert (
        "always has staff status" in operator.post(f"/admin/accounts/user/{owner.pk}/change/", form, follow=True).text
    )
    for path in ("/admin/", "/admin/projects/project/", "/workspace/settings/model"):
        assert pages.get(path).status_code == 200


def test_the_upgrade_gives_staff_status_to_superusers_only(operator, owner):
    migrate(("accounts", "0002_labels"))
    User.objects.update(is_staff=False)
    migrate()
    assert dict(User.objects.values_list("username", "is_staff")) == {"operator": True, "owner": False}


def test_logging_out_from_the_admin_asks_the_browser_to_drop_drafts(operator):
    response = operator.post("/admin/logout/")
    assert (response.url, response.cookies["logged_out"].value) == ("/login", operator.user.pk)


def test_a_deleted_administrators_history_stays(operator, api, project):
    operator.act("projects/project", "archive", project)
    delete_user(operator.user)
    [entry] = LogEntry.objects.all()
    assert (entry.object_id, entry.user.username, entry.user.is_active) == (project, "operator (deleted)", False)
    assert not User.objects.filter(username="operator").exists()


def test_no_label_stays_english_on_a_chinese_page(operator, api, model, project, join):
    join("erin", "editor")
    thread = api.new_thread(project)
    api.ask(thread)
    api.patch(f"/api/threads/{thread}", json={"shared": True})
    api.upload(project)
    api.trash(project, api.upload(project, content="old"))
    api.trash_thread(api.new_thread())
    Extraction.objects.create(thread_id=thread)
    started(api, project, start=False)
    api.delete(started(api, project, start=False).url)
    operator.user.groups.create(name="财务")
    create_invitation(operator.user, invitee="小王", expires_in_days=1)
    paths = ["/admin/"]
    for registered, model_admin in admin.site._registry.items():
        listing = f"/admin/{registered._meta.app_label}/{registered._meta.model_name}/"
        paths += [listing, f"{listing}{model_admin.get_queryset(operator.get(listing).wsgi_request)[0].pk}/change/"]
    labels = set()
    for path in paths:
        page = BeautifulSoup(operator.get(path, headers={"Accept-Language": "zh-CN"}).text, "lxml")
        # Django's own: column names for screen readers, which its catalogue lacks, and the sort order's digits.
        for part in page.select("thead.visually-hidden, .sortoptions"):
            part.decompose()
        labels |= {
            label.text.strip(" \n:") for label in page.select("#content :is(thead th, label, caption, summary, h1)")
        }
    assert len(labels) > 50
    assert {label for label in labels if re.search("[A-Za-z]{2}", label)} <= {"Id", "ID", "Sha256"}


def test_no_sentence_stays_english_on_the_chinese_pages_for_accounts(operator, owner):
    chinese, users = {"Accept-Language": "zh-CN"}, "/admin/accounts/user"
    paths = [
        "/admin/",
        "/admin/password_change/",
        f"{users}/",
        "/admin/accounts/invitation/add/",
        "/admin/auth/group/add/",
    ]
    paths += [f"{users}/{owner.pk}/{page}/" for page in ("change", "password", "history", "delete")]
    pages = [operator.get(path, headers=chinese) for path in paths]
    refused = {"invitee": "", "expires_in_days": 0}
    pages.append(operator.post("/admin/accounts/invitation/add/", refused, headers=chinese))
    assert [page.status_code for page in pages] == [200] * len(paths) + [422]
    text = " ".join(BeautifulSoup(page.text, "lxml").get_text(" ") for page in pages)
    names = {"DeerFlow", "Projects", "LDAP", "Control", "Command", "Mac", "operator", "owner"}
    assert set(re.findall(r"\b[A-Za-z]{3,}\b", text, re.ASCII)) <= names
