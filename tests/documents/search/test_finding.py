import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.search import passages, ranking
from tests import samples
from tests.background import run_tasks
from tests.client import ok

SHELF = {
    "contract.txt": "Contract HT-2026-0917 covers the cranes.",
    "other-contract.txt": "Contract HT-2026-0918 replaces the one signed in 0917.",
    "chinese.txt": "本季度的预算已经批准，仓库下月启用。",
    "french.txt": "Réunion à Besançon avec la société Größe.",
    "russian.txt": "Поставка оборудования запланирована на весну.",
    "hindi.txt": "परियोजना का बजट स्वीकृत हो गया है।",
    "thai.txt": "งบประมาณของโครงการได้รับการอนุมัติแล้ว",
    "arabic.txt": "تمت الموافقة على المِيزَانِيَّة الجديدة",
    "korean.txt": "예산은 어제 승인되었습니다",
    "code.py": "def parse_manifest(path): pass",
}
QUERIES = {
    "HT-2026-0917": "contract.txt",
    "ht20260917": "contract.txt",
    "ＨＴ－２０２６－０９１７": "contract.txt",
    "合同HT-2026-0918的内容": "other-contract.txt",
    "Which contract covers a crane?": "contract.txt",
    "预算": "chinese.txt",
    "仓库什么时候启用？": "chinese.txt",
    "REUNION besancon": "french.txt",
    "socie\u0301te\u0301": "french.txt",
    "grosse": "french.txt",
    "оборудование": "russian.txt",
    "बजट": "hindi.txt",
    "งบประมาณ": "thai.txt",
    "ميزانية": "arabic.txt",
    "예산": "korean.txt",
    "manifest": "code.py",
    "russian": "russian.txt",
}


def names(api, project, query, **options):
    return [hit["name"] for hit in api.search(project, query, **options)["results"]]


def test_words_are_found_as_people_type_them(api, project):
    for name, text in SHELF.items():
        api.upload(project, name, text)
    assert {query: next(iter(names(api, project, query)), None) for query in QUERIES} == QUERIES


def test_query_syntax_is_plain_text(api, project):
    api.upload(project, "a.txt", "cranes and barges")
    for query in [
        '"cranes',
        "cranes NOT barges",
        "NEAR(cranes",
        "terms:cranes*",
        "!cranes & '",
        "cranes'); --",
        "-cranes",
    ]:
        assert names(api, project, query) == ["a.txt"], query
    assert names(api, project, "*()&|") == []


def test_a_rare_word_outweighs_a_common_one(api, project):
    for number in range(8):
        api.upload(project, f"{number}.txt", f"Report report report, the report of week {number}.")
    api.upload(project, "rare.txt", "Zinc is mentioned once in this much longer sentence about something else.")
    assert names(api, project, "zinc report")[0] == "rare.txt"


def test_the_one_passage_with_every_word_is_found_among_common_words(api, project, monkeypatch):
    monkeypatch.setattr(ranking, "COMMON", 3)
    for number in range(5):
        api.upload(project, f"a{number}.txt", f"timber {number}")
        api.upload(project, f"b{number}.txt", f"granite {number}")
    api.upload(project, "both.txt", "timber granite")
    assert names(api, project, "timber granite")[0] == "both.txt"


def test_a_hit_says_where_it_lies(api, project):
    document = api.upload(project, "a.pdf", samples.pdf(["Nothing here.", "The deposit is refundable.", "Nor here."]))
    assert api.search(project, "deposit") == {"results": [], "pending": 1}
    run_tasks()
    found = api.search(project, "deposit")
    [hit] = found["results"]
    assert (hit["document_id"], hit["page"], found["pending"]) == (document, 2, 0)
    assert ok(api.text(project, document, offset=hit["offset"], limit=len(hit["text"])))["content"] == hit["text"]


def test_a_file_without_text_is_found_by_its_name(api, project):
    api.upload(project, "site-plan.dwg", bytes(range(256)))
    run_tasks()
    assert names(api, project, "plan") == ["site-plan.dwg"]


def test_a_search_stays_inside_its_project(api, outsider_api, project):
    api.upload(api.new_project("Other"))
    outsider_api.upload(outsider_api.new_project())
    assert names(api, project, "launch") == []


def test_search_can_be_turned_off(api, project, configure):
    configure(projects={"search_enabled": False})
    assert "search_enabled" in ok(api.get(f"/api/projects/{project}/search?q=a"), 404)["detail"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["word ", "。", ". ", "\n\n", "x" * 700, "字" * 90]), max_size=200), st.data())
def test_passages_cover_a_text_and_cross_no_page(parts, data):
    text = "".join(parts)
    pages = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=4)))
    spans = list(passages.split(text, pages))
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(0 < end - start <= 1200 for start, end in spans)
    assert not any(start < page < end for start, end in spans for page in pages)


@pytest.mark.parametrize("query", ["", "q=", "q=a&limit=51", "q=a%00"])
def test_a_bad_query_is_a_422(api, project, query):
    assert api.get(f"/api/projects/{project}/search?{query}").status_code == 422
