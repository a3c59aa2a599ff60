import pytest

from conversations.models import Thread
from tests.conversations.talking import choose, regenerate
from tests.scripted_model import calls, says
from tests.transfer.archives import export, imported, send, unzipped, with_lines, with_manifest


@pytest.fixture
def files(api, project, model):
    """Its lines: the question (seq 2), a call, its result, the first answer, and the second answer."""
    thread = api.new_thread(project)
    model.will(calls("write_output_file", name="first.md", content="1"), says("First try."), says("Second try."))
    regenerate(api, thread, api.ask(thread, "Well")["messages"][-1])
    return unzipped(export(api, project))


def test_people_read_the_current_line_and_the_other_versions_apart(files):
    current, others = (files[f"conversations/Well/{name}.md"].decode() for name in ("conversation", "other-versions"))
    assert ("First try." in current, "Second try." in current) == (False, True)
    assert ("First try." in others, "Second try." in others) == (True, False)


def test_an_imported_file_stays_with_its_version(api, files):
    thread = Thread.objects.get(project=imported(api, files))
    assert api.thread(thread.pk)["values"]["artifacts"] == []
    first = thread.messages_of_all_versions()[1].content
    assert choose(api, thread.pk, first)["artifacts"] == ["/mnt/user-data/outputs/first.md"]


@pytest.mark.parametrize(
    "follows",
    [lambda lines: lines[-1]["seq"], lambda lines: lines[1]["seq"], lambda _lines: 1, lambda _lines: 0],
    ids=["itself", "an open call", "no message", "an answer as the start"],
)
def test_a_version_in_an_impossible_place_is_refused(api, files, follows):
    response = send(api, with_lines(files, lambda lines: lines[-1].update(follows=follows(lines))))
    assert (response.status_code, "messages.jsonl:5" in response.text) == (400, True)


@pytest.mark.parametrize("line_end", [0, 1, 999])
def test_a_line_that_ends_at_no_message_is_refused(api, files, line_end):
    response = send(api, with_manifest(files, lambda manifest: manifest["conversations"][0].update(line_end=line_end)))
    assert (response.status_code, "line_end" in response.text) == (400, True)
