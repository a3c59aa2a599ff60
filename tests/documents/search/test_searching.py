import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.search import passages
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
    "WarehouseLease2026.txt": "The rent is 36,000 euros a year, and 1,287.50 for Parking.",
    "control.txt": "Quality control is outsourced.",
    "german.txt": "Die Gebäudeversicherung für das Lager und die Verträge mit den Mietern kosten 7.450,80 Euro.",
    "footnotes.txt": "Turnover¹ and goodwillᵃ since 1987⁴",
    "soft.txt": "Zah\u00adlungs\u00adziel",
    "spanish.txt": "Las reuniones de la junta se celebran en el puerto.",
    "english.txt": "Spending on cybersecurity rose to 9\u202f800 crowns.",
    "figures.csv": "item,count,price,tax\nbolt,3,77.25,4",
    "wide.txt": "租金为13，000元，押金５２８７．５０元，合计６２，０００元",
    "reminder.txt": "Our reminder concerns no. 0006342, as before.",
    "bank.txt": "Pay to IBAN GB33 BUKB 2020 1555 5555 55 12 days ahead. VAT: GB 987 6543 21",
    "unspaced.txt": "NL91ABNA0417164300",
    "script.js": "function fetchAllRows() {}",
    "code.py": "def parse_manifest(path): pass",
}
QUERIES = {
    "HT-2026-0917": "contract.txt",
    "ht20260917": "contract.txt",
    "ＨＴ－２０２６－０９１７": "contract.txt",
    "合同HT-2026-0918的内容": "other-contract.txt",
    "Which contract covers a crane?": "contract.txt",
    "6342": "reminder.txt",
    "GB33BUKB20201555555555": "bank.txt",
    "gb987654321": "bank.txt",
    "Whose is nl91 abna 0417 1643 00?": "unspaced.txt",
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
    "turnover": "footnotes.txt",
    "goodwill": "footnotes.txt",
    "1987": "footnotes.txt",
    "park": "WarehouseLease2026.txt",
    "36000": "WarehouseLease2026.txt",
    "1287.50": "WarehouseLease2026.txt",
    "1.287,5": "WarehouseLease2026.txt",
    "1287": "WarehouseLease2026.txt",
    "ware": "WarehouseLease2026.txt",
    "Lease2026": "WarehouseLease2026.txt",
    "controlled": "control.txt",
    "Versicherung": "german.txt",
    "Gebäude": "german.txt",
    "Vertrag": "german.txt",
    "7450.80": "german.txt",
    "Zahlungsziel": "soft.txt",
    "celebrar": "spanish.txt",
    "security": "english.txt",
    "9,800": "english.txt",
    "77.25": "figures.csv",
    "13000": "wide.txt",
    "5287.50": "wide.txt",
    "62000": "wide.txt",
    "rows": "script.js",
    "fetch_all_rows": "script.js",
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


def test_words_that_only_start_alike_are_not_confused(api, project):
    api.upload(project, "a.txt", "Quality control is outsourced, under invoice00124.")
    assert names(api, project, "contract") == names(api, project, "invoice00123") == []


def test_the_exact_spelling_comes_first(api, project):
    for name, text in {"a.txt": "The universe, in version 3.1", "b.txt": "A university, in version 3.10"}.items():
        api.upload(project, name, text)
    assert names(api, project, "university")[0] == names(api, project, "3.10")[0] == "b.txt"
    assert names(api, project, "universe")[0] == names(api, project, "3.1")[0] == "a.txt"


def test_stop_words_count_only_when_there_is_nothing_else(api, project):
    api.upload(project, "chatter.txt", "What is it that they were to do, and why would they?")
    api.upload(project, "department.txt", "IT orders the laptops.")
    for number in range(5):
        api.upload(project, f"{number}.txt", f"Deposit {number}")
    assert "chatter.txt" not in names(api, project, "What is it that they would do with the deposit?")
    assert names(api, project, "why would they") == ["chatter.txt"]
    assert "department.txt" in names(api, project, "IT deposit")


FILLER = "The supplier and the buyer set out the steps for each case in some detail here. " * 3


@pytest.mark.parametrize("mentions", ["A warranty claim voids the warranty. Warranty! ", "The warranty applies. "])
def test_the_document_about_a_word_beats_any_number_that_mention_it(api, project, mentions):
    for number in range(120):
        api.upload(project, f"note-{number}.txt", f"Call {number}: a customer asked about the warranty. {FILLER}")
    api.upload(project, "terms.txt", "\n\n".join(f"{mentions}{FILLER}" for _ in range(12)))
    assert names(api, project, "warranty")[0] == "terms.txt"


def test_a_documents_name_picks_between_documents_that_read_alike(api, project):
    for name in ("Norvik_2024_report", "Norvik_2025_report", "Halden_2025_report"):
        api.upload(project, f"{name}.txt", f"{FILLER}\n\nCapital spending was {len(name)} million. {hash(name)}")
    [best, *_rest] = api.search(project, "What was Norvik's capital spending in FY2025?")["results"]
    assert (best["name"], best["text"][:7]) == ("Norvik_2025_report.txt", "Capital")


def test_a_passage_is_found_by_its_headings_and_names_them(api, project):
    chapters = [f"# {kind}\n\n## Limits\n\n{FILLER}\n\nAt most 40 tonnes. {FILLER}" for kind in ("Barges", "Cranes")]
    api.upload(project, "manual.md", "\n\n".join(chapters))
    best = api.search(project, "crane limit in tonnes")["results"][0]
    assert (best["section"], best["text"][:17]) == ("Cranes › Limits", "At most 40 tonnes")


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("a.md", "| Port | Tonnage |\n|---|---|", "| {} | 7 |"), ("a.csv", "Port,Tonnage", "{},7")],
)
def test_a_row_far_down_a_table_knows_its_header(api, project, name, header, row):
    ports = [*(f"Quay {number}" for number in range(400)), "Bergen"]
    api.upload(project, name, "\n".join([header, *map(row.format, ports)]))
    api.upload(project, "b.txt", "Bergen")
    best = api.search(project, "tonnage of Bergen")["results"][0]
    assert best["table_header"] == header.splitlines()[0]
    assert "Bergen" in best["text"]
    assert "Tonnage" not in best["text"]


def test_our_own_remarks_are_not_indexed_but_the_same_words_in_a_text_file_are(api, project):
    api.upload(project, "a.pdf", samples.pdf(["Rent", ""]))
    api.upload(project, "b.png", samples.png("Invoice 48213"))
    api.upload(project, "typed.txt", "[Page 2] [Read by OCR, which can mistake characters.]")
    run_tasks()
    assert names(api, project, "48213") == ["b.png"]
    assert names(api, project, "page text found OCR mistake") == ["typed.txt"]


def test_a_search_can_be_held_to_one_document(api, outsider_api, project):
    first, _second = api.upload(project, "a.txt", "launch one"), api.upload(project, "b.txt", "launch launch")
    assert names(api, project, "launch", document_id=first) == ["a.txt"]
    api.trash(project, first)
    for unusable in (first, api.upload(api.new_project()), outsider_api.upload(outsider_api.new_project())):
        response = api.get(f"/api/projects/{project}/search", params={"q": "launch", "document_id": unusable})
        assert ok(response, 404) == {"detail": "Project document not found"}


def test_other_shelves_do_not_change_the_order(api, outsider_api, project):
    for name, text in {"a.txt": "zinc", "b.txt": "lead", "c.txt": "lead pipes"}.items():
        api.upload(project, name, text)
    before = api.search(project, "zinc lead")
    for client in (api, outsider_api):
        elsewhere = client.new_project()
        for number in range(10):
            client.upload(elsewhere, f"{number}.txt", f"zinc {number}")
    assert api.search(project, "zinc lead") == before
    assert before["results"][0]["name"] == "a.txt"


def test_a_hit_says_where_it_lies(api, project):
    document = api.upload(project, "a.pdf", samples.pdf(["Nothing here.", "The deposit is refundable.", "Nor here."]))
    unread = api.search(project, "deposit")
    assert (unread["results"], unread["documents_searched"], unread["pending"]) == ([], 0, 1)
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
