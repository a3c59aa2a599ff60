import re

import pytest
from django.utils import timezone

from conversations.context.blocks import format_size
from documents.models import Document
from tests.conversations.talking import block, use_tool


def index(api, model, project):
    api.ask(api.new_thread(project))
    return block(model).partition("</project>\n")[2]


def test_entries_are_newest_first_with_id_size_date_and_summary(api, model, project):
    old, new = api.upload(project, "plan.txt", "x" * 870), api.upload(project, "plan.txt", "y" * 2150)
    Document.objects.filter(pk=new).update(summary="Next year's plan")
    day = Document.objects.get(pk=new).updated_at.date()

    assert index(api, model, project).splitlines() == [
        '<documents count="2" shown="2">',
        f"- id={new} | plan.txt (2.1 KB, modified {day}) — Next year's plan",
        f"- id={old} | plan.txt (870 B, modified {day})",
        "</documents>",
    ]


@pytest.mark.parametrize(
    ("size", "shown"), [(1023, "1023 B"), (1024, "1.0 KB"), (1024**2 - 1, "1.0 MB"), (5 * 1024**3, "5.0 GB")]
)
def test_sizes(size, shown):
    assert format_size(size) == shown


def test_a_shelf_with_only_trash_has_no_index(api, model, project):
    api.trash(project, api.upload(project))
    assert index(api, model, project) == ""


def test_the_entry_cap_leaves_a_note_and_paging_goes_on_in_the_same_order(api, model, project, configure):
    configure(projects={"shelf_index_max_entries": 2})
    ids = sorted(api.upload(project, f"{n}.txt", str(n)) for n in range(5))
    Document.objects.update(updated_at=timezone.now())

    text = index(api, model, project)
    assert text.startswith('<documents count="5" shown="2">')
    assert text.splitlines()[-2:] == [
        "…and 3 more — call list_project_documents to list them all. Only 2 of the shelf's 5 documents are named above;"
        " search_project_documents and find_in_project_documents look in all 5.",
        "</documents>",
    ]
    assert re.findall(r"id=(\w+)", text) == ids[:2]

    thread = api.new_thread(project)
    pages = [use_tool(api, model, thread, "list_project_documents", offset=at, limit=3) for at in (0, 3)]
    assert [entry["id"] for page in pages for entry in page["documents"]] == ids
    assert [(page["total"], page["next_offset"]) for page in pages] == [(5, 3), (5, None)]


def test_the_byte_cap_counts_everything_and_drops_whole_entries(api, model, project, configure):
    for n in range(6):
        api.upload(project, f"{'季度报告' * 10}{n}.txt", str(n))
    configure(projects={"shelf_index_max_bytes": 1000})
    fitted = index(api, model, project)
    assert fitted.startswith('<documents count="6" shown="3">')

    configure(projects={"shelf_index_max_bytes": len(fitted.encode())})
    assert index(api, model, project) == fitted
    configure(projects={"shelf_index_max_bytes": len(fitted.encode()) - 1})
    head, *entries, note, _end = index(api, model, project).splitlines()
    assert (head, entries) == ('<documents count="6" shown="2">', fitted.splitlines()[1:3])
    assert note.startswith("…and 4 more")


def test_summaries_get_only_the_room_that_no_name_needs(api, model, project):
    for n in range(34):
        api.upload(project, f"supply-agreement-{n}.txt", str(n))
    Document.objects.update(summary="An agreement to supply goods. " * 3)
    text = index(api, model, project)
    assert text.startswith('<documents count="34" shown="34">')
    assert 0 < text.count(" — An agreement") < 34
    assert len(text.encode()) <= 4096


def test_the_languages_are_those_of_the_whole_shelf(api, model, project, configure):
    configure(projects={"shelf_index_max_entries": 1})
    api.upload(project, "vertrag.txt", "Die Miete ist am Ersten zu zahlen.")
    api.upload(project, "lease.txt", "The rent is due on the first.")
    assert "\nLanguages: English, German." in index(api, model, project)
