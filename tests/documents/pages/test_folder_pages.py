import json

import pytest
from bs4 import BeautifulSoup
from django.utils.http import urlencode

from documents.names import keeping_type
from documents.pages import shelf_tab
from tests.client import ok

TREE = ["top.md", "sheet.csv", "docs/index.md", "docs/api/index.md", "notes/a.csv"]


@pytest.fixture
def tree(api, project):
    return {path: api.put_at(project, path) for path in TREE}


def url(project, tail="", **query):
    return f"/workspace/projects/{project}/documents{tail}?{urlencode(query, doseq=True)}"


def soup(pages, address):
    return BeautifulSoup(pages.get(address).text, "html.parser")


def names(page):
    return [link.text.strip() for link in page.select("#shelf .name")]


def test_a_folder_shows_its_folders_and_then_its_documents_across_pages(pages, project, tree, monkeypatch):
    monkeypatch.setattr(shelf_tab, "PAGE_SIZE", 3)
    first = soup(pages, url(project, sort="oldest"))
    assert names(first) == ["docs", "notes", "top.md"]
    assert names(soup(pages, url(project)[:-1] + first.find("a", string="Next")["href"])) == ["sheet.csv"]
    assert names(soup(pages, url(project, folder="docs"))) == ["api", "index.md"]


def test_a_filter_and_a_search_look_beneath_the_open_folder(pages, project, tree):
    assert names(soup(pages, url(project, type="table", sort="name"))) == ["a.csv", "sheet.csv"]
    assert names(soup(pages, url(project, folder="docs/api", q="index"))) == ["docs/api/index.md"]


def test_a_selection_moves_with_its_folders_whole(api, pages, project, tree):
    pages.post(url(project, "/move", ids=[tree["top.md"]], folders=["docs/api", "notes"]), {"to": "archive/"})
    assert api.paths(project, folder="archive") == ["archive/api/index.md", "archive/notes/a.csv", "archive/top.md"]


def test_a_move_into_itself_or_onto_one_name_moves_nothing(api, pages, project, tree):
    both = [tree["docs/index.md"], tree["docs/api/index.md"]]
    assert pages.post(url(project, "/move", folders=["docs"]), {"to": "docs/api"}).status_code == 400
    assert "This name is taken" in pages.post(url(project, "/move", ids=both), {"to": "new"}).text
    assert api.paths(project) == sorted(TREE)


def test_all_that_a_filter_finds_is_trashed_but_only_as_many_as_the_dialog_counted(api, pages, project, tree):
    address = url(project, "/trash", all="on", type="table")
    assert "Move 2 documents to the trash" in pages.get(address).text
    api.put_at(project, "late.csv")

    assert pages.post(address, {"count": 2}).status_code == 409
    assert api.trashed() == []
    pages.post(address, {"count": 3})
    assert api.paths(project) == ["docs/api/index.md", "docs/index.md", "top.md"]


def test_undo_brings_back_what_that_request_trashed_and_nothing_else(api, pages, project, tree):
    api.trash(project, tree["sheet.csv"])
    responses = [
        pages.post(url(project, "/trash", folders="docs"), {"count": 2}),
        pages.post(url(project, "/trash", ids=tree["top.md"]), {"count": 1}),
    ]
    for response, left in zip(responses, (["top.md", "sheet.csv"], ["sheet.csv"]), strict=True):
        pages.post(json.loads(response["HX-Trigger"])["done"]["undo"])
        assert [entry["name"] for entry in api.trashed()] == left


@pytest.mark.parametrize(
    ("typed", "stored"), [("Budget", "Budget.csv"), ("Budget.v2", "Budget.v2.csv"), ("Budget.txt", "Budget.txt")]
)
def test_a_name_typed_without_an_extension_keeps_the_type(api, pages, project, thread, typed, stored):
    pages.post(url(project, f"/{api.put_at(project, 'a/sheet.csv')}/rename"), {"name": typed})
    api.add_file(thread, "out.csv", "a,b\n1,2\n")
    source = {"thread_id": thread, "kind": "upload", "name": "out.csv", "shelf_name": typed}
    ok(api.post(f"/api/projects/{project}/documents/from-thread", json=source), 201)
    assert api.paths(project) == [stored, f"a/{stored}"]


@pytest.mark.parametrize(
    ("old", "typed", "stored"),
    [
        ("a.txt", "Mr.Smith", "Mr.Smith.txt"),
        ("a.md", "notes.final", "notes.final.md"),
        ("a.py", "release.v2", "release.v2.py"),
        ("a.xyz", "St.John", "St.John.xyz"),
        ("a.pdf", "Node.js", "Node.js.pdf"),
        ("a.txt", "b.MD", "b.MD"),
        ("a.txt", "main.rs", "main.rs"),
        ("a.xyz", "b.XYZ", "b.XYZ"),
        ("Mr.Smith", "Jones", "Jones"),
    ],
)
def test_only_a_known_extension_takes_the_place_of_the_old_one(old, typed, stored):
    assert keeping_type(typed, old) == stored


def test_a_selection_is_attached_whole_or_not_at_all(api, pages, project, thread, tree, configure):
    def attach(**selection):
        response = pages.post(f"/workspace/projects/{project}/attach?{urlencode(selection)}", {"thread": thread})
        return response.status_code, ok(api.get(f"/api/threads/{thread}/uploads/list"))["count"]

    configure(uploads={"max_files": 2})
    assert attach(all="on") == (413, 0)
    assert attach(folders="docs") == (200, 2)


def formatted_pages(pages, project, document):
    address = url(project, f"/{document}", view="formatted")
    while address:
        yield (page := soup(pages, address)).select_one(".prose")
        address = (following := page.select_one("a:-soup-contains(Next)")) and following["href"]


def test_every_formatted_page_of_a_long_file_renders_as_in_the_whole(api, pages, project):
    code, cells = [f"# line {n} of *code*" for n in range(1500)], [f"row {n}" for n in range(2500)]
    table = "| Name | Sum |\n|:--|--:|\n" + "".join(f"| {cell} | 1 |\n" for cell in cells)
    text = (
        "# Start\n\n````md\n```\n"
        + "\n".join(code)
        + f"\n````\n\n{table}\n"
        + "Some **bold** words.\n\n" * 1000
        + "# End\n"
    )
    shown = list(formatted_pages(pages, project, api.upload(project, "long.md", text)))

    def texts(selector):
        return [element.text for page in shown for element in page.select(selector)]

    assert len(shown) > 3
    assert texts("h1") == ["Start", "End"]
    assert "".join(texts("pre code")).splitlines() == ["```", *code]
    assert texts("td:first-child") == cells
    assert set(texts("th")) == {"Name", "Sum"}
    assert texts("p") == ["Some bold words."] * 1000
