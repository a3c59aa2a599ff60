import pytest
from django.urls import reverse

from documents.models import Document
from tests.client import ok
from tests.conversations.talking import tool_names, use_tool
from tests.deerflow_site.test_mcp import call
from tests.documents.comparing.test_changes import CLAUSE, TERMS
from tests.scripted_model import says

OLD, NEW = (f"The flat is in Leeds. The rent is {rent} pounds a month." for rent in (500, 650))


@pytest.fixture
def versions(api, project):
    return api.upload(project, "lease.txt", OLD), api.upload(project, "lease.txt", NEW, replace="true")


@pytest.fixture
def compare(api, model, project):
    return lambda thread=None, **given: use_tool(
        api, model, thread or api.new_thread(project), "compare_documents", **given
    )


def test_it_is_offered_once_there_is_something_to_compare(api, model, project):
    def is_offered():
        api.ask(api.new_thread(project))
        return "compare_documents" in tool_names(model.requests[-1])

    api.upload(project, "lease.txt", OLD)
    assert not is_offered()
    api.upload(project, "lease.txt", NEW, replace="true")
    assert is_offered()


def test_the_earlier_version_is_found_however_it_is_named(compare, versions):
    old, new = versions
    for named in ({}, {"old": old}, {"old": "lease.txt"}):
        result = compare(new="lease.txt", **named)
        assert (result["old"]["document_id"], result["new"]["document_id"]) == (old, new)
        [change] = result["changes"]
        assert change["old"]["text"].endswith("The rent is ⟦500⟧ pounds a month.")
        assert change["new"]["text"].endswith("The rent is ⟦650⟧ pounds a month.")


def test_a_moved_clause_comes_with_both_places_and_its_edit(api, project, compare):
    api.upload(project, "terms.txt", f"Lease\n\n{CLAUSE}{TERMS}")
    api.upload(project, "terms.txt", f"Lease\n\n{TERMS}{CLAUSE.replace('unique', 'shared')}", replace="true")
    [change] = compare(new="terms.txt")["changes"]
    assert change["moved"]
    assert [change[side]["text"] for side in ("old", "new")] == [
        CLAUSE.strip().replace("unique", word) for word in ("⟦unique⟧", "⟦shared⟧")
    ]
    assert (change["old"]["follows"], change["new"]["follows"][-15:]) == ("Lease", "Term 299 holds.")


def test_a_footer_that_differs_is_not_reported_as_no_change(api, project, compare):
    for price in (500, 600):
        api.upload(project, "offer.txt", f"One\nPrice {price}\fTwo\nPrice {price}", replace="true")
    result = compare(new="offer.txt")
    assert result["new"]["headers_and_footers_only_here"] == ["Price 600"]
    assert result["note"].startswith("The headers or footers differ.")


def test_still_earlier_versions_are_named(api, project, compare, versions):
    api.upload(project, "lease.txt", "The lease has ended.", replace="true")
    result = compare(new="lease.txt")
    assert result["old"]["document_id"] == versions[1]
    assert [each["document_id"] for each in result["other_versions"]] == [versions[0]]
    assert compare(old=versions[0], new=versions[1])["total"] == 1


def test_both_sides_can_be_cited_and_the_chat_imports_again(api, pages, model, project, compare, versions):
    [change] = compare(thread := api.new_thread(project), new="lease.txt")["changes"]
    model.will(says(f"It was 500 pounds [{change['old']['ref']}], and is 650 pounds [{change['new']['ref']}]."))
    api.ask(thread)
    html = pages.get(f"/workspace/chats/{thread}").text
    assert "Compared lease.txt" in html
    for url in (reverse("trashed_document", args=[versions[0]]), reverse("document", args=[project, versions[1]])):
        assert f'class="citation" data-preview href="{url}?offset=' in html

    archive = api.get(f"/api/projects/{project}/export").content
    ok(api.post("/api/projects/import", files={"file": ("project.zip", archive)}), 201)


def test_only_earlier_versions_of_the_chats_sources_can_be_reached(api, project, compare, versions):
    old, new = versions
    other, trashed = api.upload(project), api.upload(project, "gone.txt", "Gone")
    api.trash(project, trashed)
    assert "error" in compare(old=trashed, new=new)

    def limited_to(document):
        return api.new_thread(project, sources={"document_ids": [document], "folders": []})

    assert compare(limited_to(new), old=old, new=new)["total"] == 1
    assert "error" in compare(limited_to(other), old=old, new=other)
    assert "other sources" in compare(limited_to(other), new=new)["error"]


def test_a_version_in_another_projects_trash_is_out_of_reach(api, compare, versions):
    Document.objects.filter(pk=versions[0]).update(project_id=api.new_project())
    assert "No earlier version" in compare(new=versions[1])["error"]
    assert "error" in compare(old=versions[0], new=versions[1])


def test_many_changes_come_in_pages_that_fit_the_context(api, project, compare, configure):
    configure(model={"context_tokens": 8192})
    for fee in (700, 800):
        text = "".join(f"In year {n} of the lease, the fee is {fee} pounds in all.\n\n" for n in range(90))
        api.upload(project, "fees.txt", text, replace="true")
    pages = [compare(new="fees.txt")]
    while pages[-1]["next_offset"]:
        pages.append(compare(new="fees.txt", offset=pages[-1]["next_offset"]))
    assert len(pages) > 1
    assert len({change["new"]["ref"] for page in pages for change in page["changes"]}) == 90


def test_it_works_over_mcp(api, project, versions):
    assert "⟦650⟧" in str(call(api, "compare_documents", project_id=project, new="lease.txt"))
