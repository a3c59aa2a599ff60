import pytest
from bs4 import BeautifulSoup

from tests.background import run_tasks
from tests.conversations.talking import use_tool
from tests.conversations.writing.opening import OUTPUTS, paragraphs, stored, written
from tests.scripted_model import calls, says


def test_a_word_file_is_real_and_the_agent_can_read_it_back(api, model, thread, write):
    write("Report.DOCX", "# Plan\n\nStart in **May**.")

    assert paragraphs(stored(api, thread, "Report.DOCX")) == ["Plan", "Start in May."]
    assert "# Plan" in use_tool(api, model, thread, "read_conversation_file", name="Report.DOCX")["content"]


@pytest.mark.parametrize("name", ["a.PPTX ", "a.pptx", "a.doc", "a.xls", "a.odt", "a.rtf", "a.png", "a.zip"])
def test_a_type_that_cannot_be_made_is_refused_with_those_that_can(api, thread, write, name):
    assert ".docx and .xlsx" in write(name, "Text")["error"]
    assert written(api, thread) == []


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param("a,b\n1,2", "needs a Markdown table", id="no table"),
        pytest.param("|a|b|\n|-|-|\n|1|2|3|", "more cells than its header", id="long row"),
        pytest.param(f"|a|\n|-|\n|{'x' * 40_000}|", "32,767 characters", id="long cell"),
        pytest.param("x" * 500_001, "500,000 characters", id="long text"),
        pytest.param(("|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 5 + "\n") * 51, "50,000 table", id="many cells"),
    ],
)
def test_a_workbook_that_would_lose_data_is_refused(api, thread, write, content, reason):
    assert reason in write("a.xlsx", content)["error"]
    assert written(api, thread) == []


def test_a_ref_in_a_document_names_its_source(api, model, project):
    thread = api.new_thread(project)
    ref = use_tool(api, model, thread, "read_project_document", document_id=api.upload(project, "*a*.txt", "May"))[
        "ref"
    ]
    for name in ("a.md", "a.json"):
        use_tool(api, model, thread, "write_output_file", name=name, content=f"In May [{ref}].")
    use_tool(api, model, thread, "revise_output_file", name="a.md", old_text=f"May [{ref}]", new_text=f"June [{ref}]")

    assert stored(api, thread, "a.md").decode() == r"In May (\*a\*.txt)."
    assert stored(api, thread, "a_v2.md").decode() == r"In June (\*a\*.txt)."
    assert stored(api, thread, "a.json").decode() == f"In May [{ref}]."


def test_a_later_answer_links_to_a_file_and_it_previews_formatted(api, model, pages, thread):
    model.will(calls("write_output_file", name="my plan.docx", content="# Plan"))
    api.ask(thread)
    model.will(says(f"[Here](sandbox:{OUTPUTS}/my plan.docx), not [there]({OUTPUTS}/other.docx)."))
    api.ask(thread)
    run_tasks()
    page = BeautifulSoup(pages.get(f"/workspace/chats/{thread}").text, "lxml")

    [link] = page.select(".prose a[href]")
    assert paragraphs(pages.get(link["href"]).content) == ["Plan"]
    assert "<h1>Plan</h1>" in pages.get(page.select_one(".outputs .name")["href"]).text
