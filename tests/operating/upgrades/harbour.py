"""The project that every fixture holds, in its data folders and as its export."""

import html
import json
import re

from tests.client import ok
from tests.reviews.reviewing import Reviewed
from tests.scripted_model import calls, says

PASSWORD = "correct horse battery"
INSTRUCTIONS = "Use metric units.\n用中文。"
EARLIER_INSTRUCTIONS = "Use knots."
QUESTION, ANSWER = "The crane lifts nine tons. Is the rent paid?", "It is **paid**."
STORMS = "The harbour master may close the northern quay in a storm, and owes no refund for the days that it stays shut"
CRANE, KILN = "The crane lifts nine tons.", "The kiln arrives in June."
RENT = {"name": "Rent", "question": "How high is the rent?", "type": "number"}
RENT_CLAUSE = "The rent is 4,350 euros."
SUMMARY = "A summary."
# A word of each document, with the page that it is on.
WORDS = {
    "4350": ("lease.pdf", 2),
    "venue": ("minutes.docx", None),
    "65": ("rules.html", None),
    "quota": ("backup.log", None),
    "Skagen": ("ships.xlsx", None),
    "barges": ("wide.txt", None),
}


def background_reply(request):
    if "response_format" not in request:
        return says(SUMMARY)
    stated = [fact for fact in (CRANE, KILN) if fact in request["messages"][-1]["content"].partition("Messages:")[2]]
    facts = [{"quote": fact, "kind": "fact", "content": fact, "scope": "project"} for fact in stated]
    return says(json.dumps({"facts": facts}))


def found_in(api, project, query):
    return [(hit["name"], hit["page"]) for hit in api.search(project, query)["results"]]


def chat_titled(api, project, title):
    [chat] = [chat for chat in ok(api.post("/api/threads/search", json={"project_id": project})) if title in str(chat)]
    return chat["thread_id"]


def check_shelf(api, project):
    assert ok(api.get(f"/api/projects/{project}"))["instructions"] == INSTRUCTIONS
    assert CRANE in [fact["content"] for fact in ok(api.get(f"/api/projects/{project}/memory"))["facts"]]
    assert {word: found_in(api, project, word) for word in WORDS} == {word: [hit] for word, hit in WORDS.items()}
    shelf = {document["name"]: document for document in api.shelf(project)}
    assert shelf["lease.pdf"]["summary"] == SUMMARY
    assert "~~80~~65" in ok(api.text(project, shelf["rules.html"]["id"]))["content"]
    binary = api.get(f"/api/projects/{project}/documents/{shelf['résumé 预算.bin']['id']}/content")
    assert binary.content == bytes(range(256))
    total = api.post(f"/api/projects/{project}/query", json={"sql": "SELECT sum(fee) FROM fees"})
    assert ok(total)["rows"] == [[1000.3]]


def check_chats(api, browser, project, model):
    chat = chat_titled(api, project, "Rent")
    messages = api.thread(chat)["values"]["messages"]
    assert [each["content"] for each in messages if each["type"] != "tool" and each["content"]] == [QUESTION, ANSWER]
    assert api.get(f"/api/threads/{chat}/artifacts/mnt/user-data/uploads/mail.txt").text == "We paid in May."
    assert api.get(f"/api/threads/{chat}/artifacts/mnt/user-data/outputs/receipt.md").text == "Paid in full."
    [lease] = [document["id"] for document in api.shelf(project) if document["name"] == "lease.pdf"]
    page = browser.get(f"/workspace/chats/{chat}").text
    assert f"/documents/{lease}?offset=" in page
    assert "No longer available" not in page
    assert f"/workspace/chats/{chat}?at=" in browser.get("/workspace/chats?q=CRANES+tons").text

    # The source still marks its passage, although today's reader puts that passage at another offset.
    page = browser.get(f"/workspace/chats/{chat_titled(api, project, 'Storms')}").text
    [link] = set(re.findall(r'href="([^"]*offset=[^"]*)"', page))
    assert STORMS in re.search(r"<mark>(.*?)</mark>", browser.get(html.unescape(link)).text, re.S)[1]

    model.will(calls("search_conversation_files", query="paid in May"))
    api.ask(chat)
    assert model.last_result["results"][0]["name"] == "mail.txt"
    assert ANSWER in [each["content"] for each in model.last_messages]


def check_folders_and_versions(api, project):
    """Format 1 had neither, nor a choice of encoding."""
    [plan] = api.shelf(project, folder="plans/2027")
    assert ok(api.text(project, plan["id"]))["content"] == "Dredge in April."
    [polish] = api.shelf(project, name="polish.txt")
    assert ok(api.text(project, polish["id"]))["content"] == "Łódź"

    chat = chat_titled(api, project, "Dredging")
    assert [each["content"] for each in api.thread(chat)["values"]["messages"]] == ["When exactly?", "On 4 April."]
    questions, answers = (fork["versions"] for fork in ok(api.get(f"/api/threads/{chat}/versions"))["forks"])
    assert [each["content"] for each in answers] == ["In April.", "On 4 April."]
    first = ok(api.post(f"/api/threads/{chat}/versions", json={"message_id": questions[0]["message_id"]}))
    assert [each["content"] for each in first["values"]["messages"]] == ["When?", "Soon."]


def check_corrections(api, project):
    """Formats before 3 had neither corrected tables nor earlier instructions."""
    total = api.post(f"/api/projects/{project}/query", json={"sql": "SELECT sum(toll) FROM tolls"})
    assert ok(total)["rows"] == [[12]]
    versions = ok(api.get(f"/api/projects/{project}/instructions/versions"))["versions"]
    assert [each["instructions"] for each in versions] == [INSTRUCTIONS, EARLIER_INSTRUCTIONS, INSTRUCTIONS]


def check_review(api, project):
    """Formats before 4 had no reviews."""
    [listed] = ok(api.get(f"/api/projects/{project}/reviews"))["reviews"]
    review = Reviewed(api, project, listed["id"])
    assert review.values("Rent") == {"lease.pdf": ("found", 4350), "minutes.docx": ("corrected", 10)}
    assert review.rows()["lease.pdf"]["Rent"]["page"] == 2
    assert review.sql('SELECT sum("Rent") FROM review_rents')["rows"] == [[4360]]
