from unittest.mock import ANY

import pytest

from documents.models import Document
from documents.storage import store
from tests import samples
from tests.conversations.talking import FILE_TOOLS, SEARCH_TOOLS, SHELF_TOOLS, tool_names, use_tool


@pytest.fixture
def tool(api, model, project):
    return lambda name, **arguments: use_tool(api, model, api.new_thread(project), name, **arguments)


@pytest.fixture
def read(tool):
    return lambda document, **arguments: tool("read_project_document", document_id=document, **arguments)


def test_slices_count_characters_and_end_cleanly(api, model, project, read):
    document = api.upload(project, "诗.txt", "床前明月光")
    whole = {"ref": ANY, "document_id": document, "name": "诗.txt", "total_chars": 5}

    assert read(document, offset=1, limit=2) == whole | {
        "offset": 1,
        "returned_chars": 2,
        "truncated": True,
        "content": "前明",
    }
    assert "前明" in model.last_messages[-1]["content"]
    for offset in (5, 99):
        empty = {"offset": offset, "returned_chars": 0, "truncated": False, "content": ""}
        assert read(document, offset=offset) == whole | empty


@pytest.mark.parametrize(
    ("arguments", "returned"),
    [({}, 8000), ({"limit": 10**9}, 20000), ({"limit": 0, "offset": -5}, 1), ({"limit": "7", "offset": None}, 7)],
)
def test_arguments_are_clamped(api, project, read, arguments, returned):
    result = read(api.upload(project, content="x" * 30_000), **arguments)
    assert (result["offset"], result["returned_chars"]) == (0, returned)


def test_part_of_a_name_or_of_an_id_is_answered_with_the_id(api, project, read):
    lease = api.upload(project, "lease.txt", "rent")
    for n in range(4):
        api.upload(project, f"minutes-{n}.txt", str(n))
    assert f"document_id: {lease} (lease.txt)" in read("lease")["error"]
    assert f"document_id: {lease} (lease.txt)" in read(lease[:-2])["error"]


def test_other_shelves_are_out_of_reach(api, outsider_api, read):
    for client in (api, outsider_api):
        error = read(client.upload(client.new_project(), "secret.txt"))["error"]
        assert "no longer on the shelf" in error
        assert "secret" not in error


def test_a_run_without_a_project_cannot_call_them(api, model, project):
    result = use_tool(api, model, api.new_thread(), "read_project_document", document_id=api.upload(project))
    assert result["error"].startswith("There is no such tool")


def test_a_binary_file_is_refused_with_its_cause_and_no_step_that_only_a_user_can_take(api, project, read):
    error = read(api.upload(project, "data.bin", bytes(range(256)) * 8))["error"]
    assert error == "The file is binary, or text in an unknown encoding. You cannot read its text. Tell the user why."


def test_a_pdf_is_converted_on_first_read_only_while_conversion_is_on(api, project, read, configure):
    configure(uploads={"auto_convert_documents": False})
    document = api.upload(project, "lease.pdf", samples.pdf(["The tenant is Norvik.", "The rent is 4,350 euros."]))
    error = read(document)["error"]
    assert "uploads.auto_convert_documents" in error

    configure(uploads={"auto_convert_documents": True})
    result = read(document)
    assert "4,350 euros" in result["content"]
    assert result["pages"] == [1, 2]


def test_a_lost_original_is_an_error_and_not_an_empty_document(api, project, read):
    document = api.upload(project)
    store().delete_tree(Document.objects.get().namespace)
    assert "content_missing" in read(document)["error"]


def test_listing_gives_the_documented_fields(api, project, tool):
    document = api.upload(project)
    [entry] = tool("list_project_documents", limit=-1)["documents"]
    assert entry.pop("updated_at").startswith(api.shelf(project)[0]["updated_at"][:19])
    assert entry == {"id": document, "name": "notes.txt", "size_bytes": 21, "summary": None}


def test_search_answers_like_the_api_and_can_be_turned_off(api, model, project, tool, configure):
    api.upload(project)
    found = tool("search_project_documents", query="launch")
    assert found["results"]
    assert found == api.search(project, "launch")

    configure(projects={"search_enabled": False})
    assert "no such tool" in tool("search_project_documents", query="launch")["error"]
    assert tool_names(model.requests[-1]) == FILE_TOOLS | SHELF_TOOLS - SEARCH_TOOLS | {
        "review_documents",
        "revise_output_file",
    }


def test_a_section_takes_an_outline_and_a_read(api, project, tool, read):
    document = api.upload(project, "a.txt", "5.1 Checks\nWeekly.\n5.2 Repairs\nYearly.\n5.3 Records\nNone.")
    [heading] = tool("outline_project_document", document_id=document, contains="5.2")["headings"]
    assert read(document, offset=heading["offset"], limit=heading["chars"])["content"] == "5.2 Repairs\nYearly.\n"
    assert read(document, line=4, limit=7)["content"] == "Yearly."
    assert "has no pages" in read(document, page=2)["error"]


def test_finding_counts_everything_and_lists_what_fits(api, project, tool, configure):
    configure(model={"context_tokens": 4096})
    document = api.upload(project, "log.txt", "The pump failed again today.\n" * 300)
    found = tool("find_in_project_documents", text="PUMP", limit=1000)
    assert (found["total"], found["documents"][0]["count"]) == (300, 300)
    assert 0 < len(found["documents"][0]["matches"]) == found["next_offset"] < 300
    assert f"call again with offset {found['next_offset']}" in found["shortened"]
    more = tool("find_in_project_documents", text="pump", offset=299, document_id=document)
    assert ([match["line"] for match in more["documents"][0]["matches"]], "next_offset" in more) == ([300], False)


@pytest.mark.parametrize("name", sorted(SEARCH_TOOLS))
def test_a_wrong_document_id_is_answered_with_the_right_one(api, project, tool, name):
    lease = api.upload(project, "lease.txt", "rent")
    assert f"{lease} (lease.txt)" in tool(name, document_id="lease", query="rent", text="rent")["error"]


def test_an_argument_that_a_tool_lacks_is_named(api, project, read):
    document = api.upload(project)
    result = read(document, section="5.2")
    assert "no argument named section" in result["warning"]
    assert result["content"] == "The launch is in May."
    for failing in (read("nothing", section="5.2"), read(document, section="5.2", limit="many")):
        assert "no argument named section" in failing["error"]


def test_the_model_is_told_of_documents_that_were_not_searched(api, project, tool):
    api.upload(project, "lease.pdf", samples.pdf(["Rent"]))
    assert "still being read" in tool("search_project_documents", query="rent")["note"]


def test_a_question_put_to_the_exact_text_tool_is_sent_on_to_search(api, model, project):
    api.upload(project)
    result = use_tool(api, model, api.new_thread(project), "find_in_project_documents", text="When is the launch due?")
    assert "use the search tool" in result["hint"]
