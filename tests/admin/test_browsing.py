from django.contrib import admin
from django.contrib.admin.utils import quote

from conversations.models import Extraction
from deerflow_site.accounts.invitations import create_invitation
from projects.models import Membership
from tests.client import ok
from tests.documents.stored import in_trash
from tests.reviews.reviewing import started

MODELS = {
    "accounts/user",
    "accounts/token",
    "accounts/invitation",
    "auth/group",
    "agent/usage",
    "projects/project",
    "projects/membership",
    "documents/document",
    "trash/trasheddocument",
    "conversations/thread",
    "trash/trashedthread",
    "reviews/review",
    "trash/trashedreview",
    "conversations/run",
    "conversations/extraction",
}


def test_every_list_can_be_searched_and_filtered_and_every_row_opened(operator, api, owner, project, model):
    Membership.objects.create(project_id=project, group=owner.groups.create(name="Finance"), role="viewer")
    create_invitation(operator.user, invitee="The owner's colleague", expires_in_days=1)
    api.upload(project, "<script>.txt", "active")
    in_trash(api, project)
    api.ask(thread := api.new_thread(project))
    api.trash_thread(api.new_thread(project))
    started(api, project, start=False)
    api.delete(started(api, project, start=False).url)
    Extraction.objects.create(thread_id=thread, success=True, project_memory_apply_success=False)

    assert {f"{kind._meta.app_label}/{kind._meta.model_name}" for kind in admin.site._registry} == MODELS
    for name in MODELS:
        page = operator.get(f"/admin/{name}/")
        rows, listing = operator.listed(name, q="owner"), page.context["cl"]
        assert (len(rows), operator.listed(name, q="nothing-like-it")) == (1, set()), name
        assert "<script>.txt" not in page.text
        assert operator.get(f"/admin/{name}/{quote(str(*rows))}/change/").status_code == 200
        assert listing.filter_specs
        for spec in listing.filter_specs:
            link = list(spec.choices(listing))[-1]["query_string"]
            assert operator.get(f"/admin/{name}/{link}").status_code == 200
    assert (
        len(operator.listed("conversations/extraction", project_memory_apply_success__exact=0, success__exact=1)) == 1
    )


def test_a_trashed_document_is_listed_after_its_project_is_gone(operator, api, project):
    document = api.upload(project)
    ok(api.delete(f"/api/projects/{project}"), 204)

    assert operator.listed("trash/trasheddocument") == operator.listed("trash/trasheddocument", q="roadm") == {document}
    assert "Roadmap" in operator.get(f"/admin/trash/trasheddocument/{document}/change/").text
    assert operator.listed("documents/document") == set()


def test_storage_use_adds_shelves_trash_and_conversations(operator, api, project):
    for data in (b"a" * 100, b"b" * 100):
        api.upload(project, content=data)
    in_trash(api, project, data=b"c" * 30)
    api.add_file(api.new_thread(), "a.txt", b"d" * 4)

    page = operator.get("/admin/accounts/user/", {"o": "-5"})

    use = [(user.username, user.stored_bytes, user.trashed_bytes) for user in page.context["cl"].result_list]
    assert use == [("owner", 234, 30), ("operator", 0, 0)]
    assert "234\xa0bytes" in page.text


def test_staff_who_are_not_administrators_can_change_nothing(pages, api, owner, project):
    owner.is_staff = True
    owner.save()

    assert {pages.get(f"/admin/{name}/").status_code for name in MODELS} == {403}
    assert pages.post(f"/admin/projects/project/{project}/delete/", {"post": "yes"}).status_code == 403
    ok(api.get(f"/api/projects/{project}"))
