import json

import pytest

from conversations.citations import places_read
from conversations.models import Event, Thread
from conversations.runs.messages import tool_result
from conversations.tools.reading import without_advice
from documents.text.causes import MESSAGES
from tests.conversations.talking import use_tool
from transfer.messages import ToolResult

PARAGRAPH = "The supplier delivers the goods to the buyer on time. " * 21


@pytest.fixture
def tool(api, model, project):
    return lambda name, **arguments: use_tool(api, model, api.new_thread(project), name, **arguments)


def test_a_search_that_does_not_fit_says_so_and_its_offset_gives_the_rest(api, project, tool):
    api.upload(project, "a.txt", "\n\n".join([PARAGRAPH] * 60))
    first = tool("search_project_documents", query="goods", limit=80)
    shown = len(first["results"])
    assert f"Only {shown} of 50 passages" in first["shortened"]
    assert "limit can be at most 50" in first["warning"]

    rest = tool("search_project_documents", query="goods", offset=first["next_offset"], limit=50 - shown)
    assert "shortened" not in rest
    assert first["results"] + rest["results"] == api.search(project, "goods", limit=50)["results"]


@pytest.mark.parametrize("asked", [{"queries": ["rent", "Miete"]}, {"query": "rent", "queries": "Miete"}])
def test_several_wordings_cover_every_document(api, project, tool, asked):
    for n in range(7):
        api.upload(project, f"{n}.txt", f"The rent is {n}.")
    api.upload(project, "de.txt", "Die Miete ist hoch.")
    api.upload(project, "none.txt", "Nothing.")
    found = tool("search_project_documents", per_document=1, **asked)
    assert len(found["results"]) == found["documents_matched"] == 8
    assert [each["name"] for each in found["documents_without_match"]] == ["none.txt"]


def test_a_search_in_the_wrong_language_names_the_right_one(api, model, project, tool):
    api.upload(project, "vertrag.txt", "Die Miete ist am Ersten zu zahlen.")
    found = tool("search_project_documents", query="rent")
    assert (found["languages"], "languages" in found["hint"]) == (["german"], True)
    assert "\nLanguages: German." in model.requests[0]["messages"][1]["content"]
    assert "query or queries" in tool("search_project_documents", queries=[" "])["error"]


def test_documents_take_turns_in_a_find_and_each_is_named_once(api, project, tool):
    loud = api.upload(project, "a.txt", "pump\n" * 100)
    api.upload(project, "b.txt", "pump\npump")
    api.upload(project, "c.txt", "a pump")

    def lines(**place):
        found = tool("find_in_project_documents", text="pump", **place)
        assert json.dumps(found).count(loud) == 1
        return {each["name"]: [match["line"] for match in each.get("matches", [])] for each in found["documents"]}

    assert lines(limit=2) == {"a.txt": [1], "b.txt": [1], "c.txt": []}
    assert lines(offset=2, limit=5) == {"c.txt": [1], "a.txt": [2, 3, 4], "b.txt": [2]}


def test_a_long_line_is_cut_between_words_and_the_cut_is_marked(api, project, tool):
    api.upload(project, "a.txt", "notwithstanding " * 20 + "pump" + " notwithstanding" * 20)
    [match] = tool("find_in_project_documents", text="pump")["documents"][0]["matches"]
    assert (match["text"][0], match["text"][-1]) == ("…", "…")
    assert set(match["text"].strip("…").split()) == {"notwithstanding", "pump"}


def test_matches_are_cited_and_imported_in_their_present_form_and_in_the_earlier_one(api, project, tool):
    api.put_at(project, "logs/a.txt", "The big  pump and the big pump.")
    tool("find_in_project_documents", text="big pump")
    present = Thread.objects.get().events.get(event_type=Event.Type.TOOL)
    flat = api.get(f"/api/projects/{project}/find", params={"text": "big pump"}).text
    earlier = tool_result("call_1", "find_in_project_documents", flat)

    assert [(place.offset, place.length) for place in places_read([present])] == [(4, 9), (22, 8)]
    assert places_read([present]) == places_read([earlier])
    assert present.content["content"].count("a.txt") == 1
    for event in (present, earlier):
        ToolResult.model_validate(event.content)


@pytest.mark.parametrize("message", list(map(str, MESSAGES.values())))
def test_the_model_gets_the_cause_of_a_missing_text_and_no_step_that_it_cannot_take(message):
    cause = without_advice(message)
    assert message.startswith(cause)
    assert not {"Read", "Save", "Split", "Upload", "Export", "Try"} & set(cause.replace("“", "").split())
