import pytest

from documents.models import Document
from documents.search import searching
from documents.search.collection import collection_of
from documents.search.ranking import rank
from documents.search.words import language_of
from tests.client import ok

FILLER = "Prices and delivery are set out in the annex. " * 30


@pytest.fixture
def contracts(api, project):
    api.upload(project, "a.txt", "Either party may terminate for convenience.")
    api.upload(project, "b.txt", "The buyer may cancel without cause.")
    api.upload(project, "c.txt", "Der Vertrag ist jederzeit und ohne Angabe von Gründen kündbar.")
    api.upload(project, "d.txt", FILLER)


def names(found):
    return [hit["name"] for hit in found["results"]]


def test_each_wording_brings_its_own_best_passage(api, project, contracts):
    wordings = ["either party may terminate for convenience", "cause", "kündbar"]
    found = api.search(project, wordings, limit=3)
    assert sorted(names(found)) == ["a.txt", "b.txt", "c.txt"]
    assert (found["documents_matched"], found["documents_searched"]) == (3, 4)
    assert found["languages"] == ["english", "german"]


def test_a_passage_that_matches_several_wordings_comes_first_and_once(api, project, contracts):
    assert names(api.search(project, ["convenience", "cancel", "cause"])) == ["b.txt", "a.txt"]


def test_one_wording_is_ranked_as_if_nothing_were_fused(api, project):
    for n in range(6):
        api.upload(project, f"{n}.txt", "\n\n".join(f"{'rent ' * (n * k % 5)}deposit {n} {FILLER}" for k in range(5)))
    unfused = searching.best_first(rank(collection_of(Document.objects.all()), "rent deposit").best(60))
    for asked in ("rent deposit", ["rent deposit"] * 2):
        hits = api.search(project, asked, limit=20)["results"]
        assert [(hit["document_id"], hit["offset"]) for hit in hits] == [(p.file_id, p.offset) for p in unfused[:20]]


def test_per_document_gives_the_best_passage_of_each_and_names_the_others(api, project, contracts):
    api.upload(project, "loud.txt", "\n\n".join([f"Terminate, terminate, cancel. {FILLER[:900]}"] * 20))
    api.upload(project, "late.txt", f"{FILLER}\n\nWe may cancel.")
    found = api.search(project, ["terminate", "cancel"], per_document=1)

    assert sorted(names(found)) == ["a.txt", "b.txt", "late.txt", "loud.txt"]
    assert "cancel" in found["results"][names(found).index("late.txt")]["text"]
    assert [each["name"] for each in found["documents_without_match"]] == ["c.txt", "d.txt"]
    assert names(api.search(project, "terminate", per_document=2)).count("loud.txt") == 2


@pytest.mark.parametrize("mode", [{}, {"per_document": 1}])
def test_the_rest_is_at_the_next_offset(api, project, mode):
    for n in range(5):
        api.upload(project, f"{n}.txt", f"rent {n}")
    first = api.search(project, "rent", limit=3, **mode)
    rest = api.search(project, "rent", offset=first["next_offset"], **mode)
    assert names(first) + names(rest) == names(api.search(project, "rent", **mode))
    assert (len(names(rest)), "next_offset" in rest) == (2, False)


@pytest.mark.parametrize("query", [{}, {"q": ["rent", ""]}, {"q": ["x"] * 11}, {"q": "x", "per_document": 0}])
def test_a_malformed_search_is_refused(api, project, query):
    ok(api.get(f"/api/projects/{project}/search", params=query), 422)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("本合同自签署之日起生效，API 文档见附件。", "chinese"),
        ("この契約は署名の日から有効です。", "japanese"),
        ("Η σύμβαση ισχύει από σήμερα.", "greek"),
        ("The contract with the firm in Beijing (北京) is in force from today.", "english"),
    ],
)
def test_a_language_is_known_by_its_script(text, language):
    assert language_of(text) == language
