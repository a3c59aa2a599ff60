import pytest

from documents.text import slices
from tests import samples
from tests.client import ok


@pytest.fixture
def lease(api, project):
    return api.upload(project, "lease.pdf", samples.pdf(["Parties", "The rent is 4,350 euros.", "Signatures"]))


def outline(api, project, document, **query):
    return ok(api.get(f"/api/projects/{project}/documents/{document}/outline", params=query))["headings"]


def section(api, project, document, heading):
    return ok(api.text(project, document, offset=heading["offset"], limit=heading["chars"]))["content"]


def test_a_page_is_read_alone_unless_a_limit_asks_for_more(api, project, lease):
    read = ok(api.text(project, lease, page=2))
    assert (read["content"].replace("## ", ""), read["pages"]) == ("[Page 2]\nThe rent is 4,350 euros.\n\n", [2, 2])
    assert ok(api.text(project, lease, page=2, limit=500))["pages"] == [2, 3]
    assert not ok(api.text(project, lease, page=3))["truncated"]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_each_line_can_be_reached_and_none_beyond(api, project, monkeypatch, ending):
    monkeypatch.setattr(slices, "STRETCH_CHARS", 12)
    lines = ["第一行", "", "a line that is longer than a stretch", "x", "last"]
    document = api.upload(project, content="\n".join(lines) + ending)
    assert [ok(api.text(project, document, line=at))["content"].split("\n")[0] for at in range(1, 6)] == lines
    assert "lines 1 to 5" in ok(api.text(project, document, line=6), 422)["detail"]


def test_a_place_that_does_not_exist_is_refused_with_what_does(api, project, lease):
    assert "pages 1 to 3" in ok(api.text(project, lease, page=4), 422)["detail"]
    assert "no pages" in ok(api.text(project, api.upload(project), page=1), 422)["detail"]
    for query in ({"page": 0}, {"line": "x"}, {"page": 1, "line": 1}, {"page": 2, "offset": 5}):
        assert api.text(project, lease, **query).status_code == 422


def test_an_outline_leads_to_whole_sections(api, project):
    text = "# Guide\n\n## Setup\n\n```sh\n# a comment\n```\n\n### Linux\n\nUse apt.\n\n## Use\n\nRun it.\n"
    document = api.upload(project, "guide.md", text)
    headings = outline(api, project, document)
    assert [(each["title"], each["level"]) for each in headings] == [
        ("Guide", 1),
        ("Setup", 2),
        ("Linux", 3),
        ("Use", 2),
    ]
    assert section(api, project, document, headings[1]) == text[text.index("## Setup") : text.index("## Use")]
    assert outline(api, project, document, contains="LINUX") == headings[2:3]


def test_a_pdfs_outline_has_its_numbered_headings_without_the_contents_or_running_titles(api, project):
    prose = "The crane is checked every week by the people who work with it."
    pages = [
        "5.1 Checks . . . . . . . . 2\n\n5.2 Repairs . . . . . . . . 2",
        f"Chapter 5: Upkeep\n\n5.1 Checks\n\n{prose}\n\n5.2 Repairs\n\n{prose}",
        f"Chapter 5: Upkeep\n\nSpare parts are kept on site.\n\n5.3 Records\n\n{prose}",
    ]
    document = api.upload(project, "manual.pdf", samples.pdf(pages))
    headings = outline(api, project, document)
    assert [(each["title"].split()[:2], each["page"]) for each in headings] == [
        (["Chapter", "5:"], 2),
        (["5.1", "Checks"], 2),
        (["5.2", "Repairs"], 2),
        (["5.3", "Records"], 3),
    ]
    assert section(api, project, document, headings[2]).strip().endswith("Spare parts are kept on site.")


def test_a_comment_in_source_code_is_no_heading_but_an_underlined_title_is(api, project):
    assert outline(api, project, api.upload(project, "a.py", "# Sets things up\nx = 1\n")) == []
    titles = outline(api, project, api.upload(project, "a.rst", "Guide\n=====\n\nSetup\n-----\n"))
    assert [(each["title"], each["level"]) for each in titles] == [("Guide", 1), ("Setup", 2)]


def test_numbered_clauses_count_but_a_figure_that_starts_a_line_does_not(api, project):
    text = "1.1 The tenant pays the rent.\n1.2 The deposit is\n7.5 Million crowns at most.\n1.3 Notice takes a month.\n"
    headings = outline(api, project, api.upload(project, content=text))
    assert [each["title"][:3] for each in headings] == ["1.1", "1.2", "1.3"]
