import csv
import io
from datetime import datetime

import openpyxl
import pytest
from bs4 import BeautifulSoup

from reviews.models import Review
from tests.background import run_tasks
from tests.client import ok
from tests.reviews.finishing import reviewed, run_again
from tests.reviews.reviewing import CAP, LAW, OHIO, TEXAS, answers, knowing

END = {"name": "End", "question": "When does it end?", "type": "date"}
SOLE = {"name": "Sole", "question": "Is it exclusive?", "type": "boolean"}
KNOWN = {
    "Cap": {"Capped at $0.10.": 0.1, "Capped at $0.20.": 0.2, "Capped at €5.": 5},
    "End": {"Ends in May 2030.": "2030-05-31"},
    "Sole": {"It is exclusive.": True},
    "Law": {"=HYPERLINK(1) law": "=1+1"},
}


@pytest.fixture
def review(api, project, model):
    model.otherwise = knowing(KNOWN)
    api.upload(project, "a.txt", "Capped at $0.10. Ends in May 2030. It is exclusive. =HYPERLINK(1) law")
    api.upload(project, "b.txt", "Capped at $0.20.")
    return reviewed(api, project, [CAP, END, SOLE, LAW])


def test_its_values_are_typed_and_its_sums_exact(api, project, review):
    result = review.sql('SELECT sum(Cap) = 0.3, max(year("End")), count_if(Sole), max(Cap_quote) FROM review_contracts')
    assert result["rows"] == [[True, 2030, 1, "Capped at $0.20."]]
    assert "notes" not in result
    [table] = ok(api.get(f"/api/projects/{project}/tables"))["tables"]
    assert (table["table"], table["review_id"], table["rows"]) == ("review_contracts", review.id, 2)


def test_a_query_sees_a_correction_at_once_and_joins_the_shelfs_tables(api, project, review):
    first = review.get()["rows"][0]["document_id"]
    assert review.sql("SELECT max(Cap) FROM review_contracts")["rows"] == [[0.2]]
    ok(review.change_cell(first, "Cap", value=9))
    api.upload(project, "owners.csv", "file,owner\na.txt,Sales\nb.txt,Legal\n")
    sql = "SELECT owner FROM review_contracts JOIN owners ON file = document WHERE Cap > 1"
    assert review.sql(sql)["rows"] == [["Sales"]]


def test_an_unverified_value_counts_only_once_it_is_checked_and_a_gap_is_named(api, project, model):
    document = api.upload(project, "a.txt", TEXAS)
    model.otherwise = answers(("Cap", 500, "Made up."))
    review = reviewed(api, project, [CAP])
    result = review.sql("SELECT sum(Cap) FROM review_contracts")
    assert result["rows"] == [[None]]
    assert "unverified and not checked (1)" in result["notes"][0]
    ok(review.change_cell(document, "Cap", checked=True))
    api.upload(project, "b.txt", "Later.")
    result = review.sql("SELECT sum(Cap) FROM review_contracts")
    assert result["rows"] == [[500]]
    assert result["notes"] == ["review_contracts: Documents that were added since the last run have no row yet (1)."]


def test_unsettled_answers_are_named_until_they_are_checked(api, project, model):
    documents = [api.upload(project, f"{name}.txt", f"{name}. {TEXAS} {OHIO}") for name in "abcd"]
    both = answers(("Law", "Texas", TEXAS), ("Law", "Ohio", OHIO))
    model.otherwise = lambda sent: answers(("Law", None, None)) if "Quote:" in str(sent["messages"][-1]) else both
    review = reviewed(api, project)
    [note] = review.sql("SELECT Law, count(*) FROM review_contracts GROUP BY 1")["notes"]
    assert "“Law”, a.txt, b.txt, c.txt, … (4): The document gives different answers" in note
    ok(review.change_cell(documents[0], "Law", checked=True))
    ok(review.change_cell(documents[1], "Law", value="Ohio"))
    assert "“Law”, c.txt, d.txt: " in review.sql("SELECT Law FROM review_contracts")["notes"][0]


def test_a_sum_says_when_it_rests_on_a_correction_of_an_earlier_version(api, project, review):
    ok(review.change_cell(review.get()["rows"][1]["document_id"], "Cap", value=9))
    api.upload(project, "b.txt", "Amended. Capped at $0.20.", replace="true")
    result = run_again(review).sql("SELECT sum(Cap) FROM review_contracts")
    assert result["rows"] == [[9.1]]
    assert result["notes"] == ["review_contracts: “Cap”, b.txt: The document was replaced after this correction."]


def test_amounts_in_several_currencies_are_named(api, project, review):
    api.upload(project, "c.txt", "Capped at €5.")
    assert "($, €)" in run_again(review).sql("SELECT sum(Cap) FROM review_contracts")["notes"][0]


def test_its_name_keeps_meaning_the_review(api, project, review):
    ok(api.patch(review.url, json={"name": "Deals"}))
    api.upload(project, "review contracts.csv", "a,b\n1,2\n")
    run_tasks()
    assert review.sql("SELECT count(*) FROM review_contracts")["rows"] == [[2]]
    assert review.sql("SELECT a FROM review_contracts_2")["rows"] == [[1]]


def test_any_column_name_stays_a_name(api, project, model):
    api.upload(project, "a.txt", TEXAS)
    names = ["document", 'a"b', "a", "A_quote", "适用法律"]
    review = reviewed(api, project, [LAW | {"name": name} for name in names], name="合同 'x'")
    columns = review.sql("SELECT * FROM review_合同_x")["columns"]
    assert set(names) < set(columns)
    assert len(columns) == 2 + 4 * len(names)


def test_the_downloads_have_each_quote_and_page_in_columns_of_their_own(api, review):
    sheet = openpyxl.load_workbook(io.BytesIO(api.get(f"{review.url}/download").content)).active
    header, first, _second = sheet.iter_rows()
    row = {name.value: cell for name, cell in zip(header, first, strict=True)}
    shown = [row[name].value for name in ("document", "Cap", "Cap_quote", "Cap_page", "End", "Sole")]
    assert shown == ["a.txt", 0.1, "Capped at $0.10.", None, datetime.fromisoformat("2030-05-31"), True]
    assert (row["Law"].value, row["Law"].data_type) == ("=1+1", "s")
    text = api.get(f"{review.url}/download", params={"type": "csv"}).content.decode("utf-8-sig")
    first, second = csv.DictReader(io.StringIO(text))
    assert (first["Law"], first["Law_quote"], second["Law_status"]) == ("'=1+1", "'=HYPERLINK(1) law", "absent")


def downloaded(api, review):
    return list(csv.DictReader(io.StringIO(api.get(f"{review.url}/download?type=csv").content.decode("utf-8-sig"))))


def test_a_correction_of_an_earlier_version_stands_beside_what_the_new_one_says(api, pages, project, review):
    ok(review.change_cell(review.get()["rows"][1]["document_id"], "Cap", value=37))
    new = api.upload(project, "b.txt", "Amended. Capped at €5.", replace="true")
    run_again(review)
    row = downloaded(api, review)[1]
    assert (row["Cap"], row["Cap_quote"]) == ("37.0", "")
    assert row["Cap_note"].endswith("replaced after this correction. The model now answers: 5\n“Capped at €5.”")
    cell = review.rows()["b.txt"]["Cap"]
    assert (cell["quote"], cell["overruled"]["value"], cell["overruled"]["quote"]) == (None, 5, "Capped at €5.")
    grid = BeautifulSoup(pages.get(Review.objects.get().get_absolute_url()).text, "lxml")
    link = grid.select_one(f"a[href*='{new}'][href*='{review.column_id('Cap')}']")
    assert " ".join(link.text.split()) == "37 Corrected For an earlier version The model now answers: 5"
    assert "<q>Capped at €5.</q>" in pages.get(link["href"]).text


@pytest.mark.parametrize(
    ("value", "quote", "note"),
    [(0.2, "Capped at $0.20.", ""), (9, None, "The model's answer: 0.2\n“Capped at $0.20.”")],
)
def test_a_correction_keeps_the_quote_only_if_it_agrees_with_it(api, review, value, quote, note):
    ok(review.change_cell(review.get()["rows"][1]["document_id"], "Cap", value=value))
    assert review.sql("SELECT Cap_quote FROM review_contracts WHERE document = 'b.txt'")["rows"] == [[quote]]
    assert downloaded(api, review)[1]["Cap_note"] == note


def test_a_wide_download_prints_each_question_on_one_page_beside_the_document(api, review):
    sheet = openpyxl.load_workbook(io.BytesIO(api.get(f"{review.url}/download").content)).active
    starts = {sheet.cell(1, each.id + 1).value for each in sheet.col_breaks.brk}
    assert starts
    assert starts <= {"End", "Sole", "Law"}
    assert (sheet.page_setup.orientation, sheet.print_title_cols) == ("landscape", "$A:$A")
