from tests import samples
from tests.conversations.talking import FILE_TOOLS, texts, tool_names, use_tool

LEASE = samples.pdf(["1.1 Parties\n\nThe tenant is Norvik.", "The rent is 4,350 euros."])
PATH = "/mnt/user-data/uploads/lease.pdf"


def test_a_file_attached_a_moment_ago_is_searched_found_outlined_and_read_by_page(api, model, thread):
    api.add_file(thread, "lease.pdf", LEASE)
    [hit] = use_tool(api, model, thread, "search_conversation_files", query="4350")["results"]
    assert (hit["path"], hit["page"]) == (PATH, 2)
    [found] = use_tool(api, model, thread, "find_in_conversation_files", text="norvik")["documents"]
    assert (found["path"], found["count"], found["matches"][0]["page"]) == (PATH, 1, 1)
    [heading] = use_tool(api, model, thread, "outline_conversation_file", name="lease.pdf")["headings"]
    assert heading["title"] == "1.1 Parties"
    assert use_tool(api, model, thread, "read_conversation_file", name=PATH, page=2)["pages"] == [2, 2]


def test_the_search_covers_this_chat_alone_and_can_be_held_to_one_file(api, model, project):
    thread, other = api.new_thread(project), api.new_thread(project)
    api.upload(project, "shelf.txt", "rent")
    for chat, name in [(thread, "a.txt"), (thread, "b.txt"), (other, "c.txt")]:
        api.add_file(chat, name, f"rent {name}")
    use_tool(api, model, other, "search_conversation_files", query="rent")

    def names(**scope):
        hits = use_tool(api, model, thread, "search_conversation_files", query="rent", **scope)["results"]
        return sorted(hit["name"] for hit in hits)

    assert (names(), names(name="b.txt")) == (["a.txt", "b.txt"], ["b.txt"])


def test_a_chat_without_files_is_not_offered_these_tools(api, model, thread):
    api.ask(thread)
    assert tool_names(model.requests[-1]) == FILE_TOOLS


def test_without_a_model_attached_files_are_searched_too(api, pages, thread):
    api.add_file(thread, "lease.pdf", LEASE)
    assert "lease.pdf (p. 2)" in texts(api.ask(thread, "How high is the rent?", "lease.pdf"))[-1]
    assert '&amp;page=2">lease.pdf</a>' in pages.get(f"/workspace/chats/{thread}").text


def test_without_a_model_the_answer_says_that_documents_are_still_being_read(api, pages, project):
    api.upload(project, "lease.pdf", LEASE)
    thread = api.new_thread(project)
    assert "1 document is still being read" in texts(api.ask(thread, "How high is the rent?"))[-1]
    assert "1 document is still being read" in pages.get(f"/workspace/chats/{thread}").text
