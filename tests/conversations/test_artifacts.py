import pytest

from tests.conversations.talking import use_tool

OUTPUTS = "/mnt/user-data/outputs"


@pytest.fixture
def write(api, model, thread):
    return lambda name, content="x": use_tool(api, model, thread, "write_output_file", name=name, content=content)


def fetch(api, thread, path, **options):
    return api.get(f"/api/threads/{thread}/artifacts{path}", **options)


def test_written_files_are_listed_and_never_overwritten(api, thread, write):
    paths = [write("report.md", "First")["path"], write(f"{OUTPUTS}/report.md", "第二")["path"]]

    assert paths == api.thread(thread)["values"]["artifacts"] == [f"{OUTPUTS}/report.md", f"{OUTPUTS}/report_1.md"]
    assert [fetch(api, thread, path).content.decode() for path in paths] == ["First", "第二"]


@pytest.mark.parametrize("name", ["../up.md", "/etc/passwd", " ", "x" * 300])
def test_an_unusable_name_writes_nothing(api, thread, write, name):
    assert "Nothing was written" in write(name)["error"]
    assert api.thread(thread)["values"]["artifacts"] == []


def test_a_name_shared_with_an_upload_needs_its_path(api, model, thread, write):
    api.add_file(thread, "a.txt", "uploaded")
    path = write("a.txt", "written")["path"]

    assert path in use_tool(api, model, thread, "read_conversation_file", name="a.txt")["error"]
    assert use_tool(api, model, thread, "read_conversation_file", name=path)["content"] == "written"


@pytest.mark.parametrize(
    ("name", "query", "disposition"),
    [
        ("a.txt", "", "inline"),
        ("a.txt", "?download=true", "attachment"),
        *((f"a.{extension}", "", "attachment") for extension in ("html", "svg", "xml", "xhtml")),
    ],
)
def test_active_content_is_always_an_attachment(api, thread, write, name, query, disposition):
    headers = fetch(api, thread, write(name, "<script>alert(1)</script>")["path"] + query).headers
    assert headers["Content-Disposition"].startswith(disposition)
    assert f"filename*=UTF-8''{name}" in headers["Content-Disposition"]


def test_ranges_work(api, thread, write):
    response = fetch(api, thread, write("a.txt", "0123456789")["path"], headers={"Range": "bytes=2-4"})
    assert (response.status_code, response.text) == (206, "234")


def test_nothing_outside_the_two_folders_is_served(api, thread, write):
    write("a.txt")
    for path in ("uploads/a.txt", "workspace/a.txt", "uploads/..%2Foutputs%2Fa.txt", "outputs/b.txt"):
        assert fetch(api, thread, f"/mnt/user-data/{path}").status_code == 404
