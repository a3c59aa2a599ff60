import json

import pytest

from documents.models import Document
from documents.storage import store
from tests.conversations.talking import use_tool
from tests.scripted_model import says
from tests.transfer.archives import export, imported, unzipped
from transfer.plain_markdown import holds_html, without_html


def test_the_page_names_the_missing_files_before_the_download(api, pages, project):
    api.upload(project, "lost.txt")
    api.upload(project, "kept.txt", "Still here.")
    check = f"/workspace/projects/{project}/export"
    assert json.loads(pages.get(check)["HX-Trigger"]) == {"download": {"url": f"/api/projects/{project}/export"}}
    store().delete_tree(Document.objects.get(name="lost.txt").namespace)
    dialog = pages.get(check).text
    assert ("lost.txt" in dialog, "kept.txt" in dialog) == (True, False)


def test_a_call_with_deeply_nested_arguments_still_imports(api, model, project):
    deep = []
    for _ in range(40):
        deep = [deep]
    use_tool(api, model, api.new_thread(project), "read_project_document", document_id=api.upload(project), deep=deep)
    assert api.shelf(imported(api, export(api, project)))


def test_the_readable_conversation_holds_no_raw_html(api, model, project):
    model.will(says("Use `<b>`: <img src=x onerror=alert(1)>\n\n```html\n<i>\n```"))
    api.ask(api.new_thread(project), "<script>alert(1)</script>")
    [text] = [content.decode() for path, content in unzipped(export(api, project)).items() if "conversation.md" in path]
    assert "&lt;script>" in text
    assert "Use `<b>`: &lt;img src=x onerror=alert(1)>\n\n```html\n<i>\n```" in text


@pytest.mark.parametrize("text", ["\\`<img src=x>`", "``a`<b>`", "|a|b|\n|-|-|\n|`x|<b>`|", "<div\nonclick=x>"])
def test_a_tag_cannot_hide_in_what_only_looks_like_code(text):
    assert not holds_html(without_html(text))
