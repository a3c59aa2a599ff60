from django.core.files.uploadedfile import SimpleUploadedFile

from agent.services import remove_model
from projects.models import Fact, Project
from tests.forms import filled_in


def test_the_cap_counts_a_browsers_crlf_as_one_byte(pages, project, configure):
    configure(projects={"instructions_max_bytes": 256})
    page, typed = f"/workspace/projects/{project}/instructions", "字\r\n" * 64
    refused = pages.post(page, {"instructions": typed + "x"}, headers={"HX-Request": "true"})
    assert refused.status_code == 422
    assert "257 bytes" in refused.json()["detail"]
    assert Project.objects.get().instructions == ""
    pages.post(page, {"instructions": typed})
    assert Project.objects.get().instructions == "字\n" * 64
    pages.post(page, {"instructions": "Next", "expected": typed})
    assert Project.objects.get().instructions == "Next"


def test_saving_the_look_keeps_what_api_clients_put_beside_it(pages, api):
    project = api.new_project(presentation={"icon": {"odd": 1}, "order": 3})
    page = f"/workspace/projects/{project}/settings"
    assert '<span class="emblem gray">' in pages.get(page).text
    pages.post(page, {"name": " Renamed ", "icon": "beaker", "color": "red"})
    saved = Project.objects.get()
    assert (saved.name, saved.presentation) == ("Renamed", {"icon": "beaker", "color": "red", "order": 3})


def test_an_archived_project_says_so_and_offers_no_writes(pages, api, project):
    document = api.upload(project)
    shelf, writes = f"/workspace/projects/{project}/documents", ('id="upload"', "Move to trash")

    def shelf_and_menu():
        return pages.get(shelf).text + pages.get(f"{shelf}/{document}/menu").text

    assert all(control in shelf_and_menu() for control in writes)
    pages.post(f"/workspace/projects/{project}/archive")
    text = shelf_and_menu()
    assert "This project is archived." in text
    assert "Attach to a chat" in text
    assert not any(control in text for control in writes)


def test_personal_facts_are_listed_apart_and_can_be_deleted(pages, owner, project):
    mine = Fact.objects.create(owner=owner, content="Likes <tea>")
    Fact.objects.create(owner=owner, project_id=project, content="Ships in May")
    text = pages.get("/workspace/settings/memory").text
    assert "Likes &lt;tea&gt;" in text
    assert "Ships in May" not in text
    pages.post(f"/workspace/settings/memory/{mine.public_id}/delete")
    assert [fact.content for fact in Fact.objects.filter(deleted_at=None)] == ["Ships in May"]


def test_an_old_settings_tab_changes_only_what_was_changed_in_it(pages, api, project):
    page = f"/workspace/projects/{project}/settings"
    old_tab = filled_in(pages.get(page), "main form")
    api.patch(f"/api/projects/{project}", json={"name": "Renamed", "presentation": {"icon": "beaker"}})

    pages.post(page, old_tab | {"color": "red"})
    assert "changed elsewhere" in pages.post(page, old_tab | {"name": "Mine"}).text
    saved = Project.objects.get()
    assert (saved.name, saved.presentation) == ("Renamed", {"icon": "beaker", "color": "red"})


def test_saving_outdated_instructions_again_overwrites_nothing_until_that_is_chosen(pages, api, project):
    page = f"/workspace/projects/{project}/instructions"
    api.patch(f"/api/projects/{project}", json={"instructions": "Theirs"})
    sent = {"instructions": "Mine", "expected": ""}
    for _press in range(2):
        sent |= filled_in(pages.post(page, sent), "body")
        assert Project.objects.get().instructions == "Theirs"
    pages.post(page, sent | {"replaces": "Theirs"})
    assert Project.objects.get().instructions == "Mine"
    assert "changed elsewhere" not in pages.post(page, sent).text


def test_a_new_project_sent_twice_is_made_once(pages):
    for _dialog in range(2):
        sent = filled_in(pages.get("/workspace/new-project"), "form") | {"name": "Harbour"}
        assert len({pages.post("/workspace/new-project", sent)["HX-Redirect"] for _click in range(2)}) == 1
    assert Project.objects.count() == 2


def test_an_old_tab_is_told_that_the_project_was_archived(pages, api, project):
    document = api.upload(project)
    api.post(f"/api/projects/{project}/archive")
    for path, form in [
        (f"/workspace/projects/{project}/documents/{document}/trash", {}),
        ("/workspace/new-chat", {"project": project, "text": "Hello"}),
        (f"/api/projects/{project}/documents", {"file": SimpleUploadedFile("a.txt", b"a")}),
    ]:
        refused = pages.post(path, form, headers={"HX-Request": "true"})
        assert (refused.status_code, "is archived" in refused.text) == (404, True), path
    assert api.send_file(project, "a.txt", "a").json() == {"detail": "Project document not found"}


def test_a_model_that_was_removed_while_the_settings_were_open_is_named(pages, project, model, second_model, staff):
    remove_model(staff, second_model.id)
    form = {"name": "Roadmap", "icon": "beaker", "color": "red", "model": second_model.id}
    refused = pages.post(f"/workspace/projects/{project}/settings", form, headers={"HX-Request": "true"})
    assert "There is no model “Other”" in refused.json()["detail"]
