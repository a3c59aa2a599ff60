import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.citations import Place
from conversations.claims.checking import Claim, Evidence


def evidence(text, name="report.pdf"):
    return Evidence(Place("document", name, 0, len(text), text=text))


@pytest.mark.parametrize(
    ("source", "true", "altered"),
    [
        ("The rent is 4.350,00 EUR.", "€4,350", "€4,530"),
        ("Rent: 1 234 567 kr", "1,234,567", "1,234,576"),
        ("(in millions)\n| Capex | (1,577) |", "$1.6 billion", "$1,577 billion"),
        ("| Capex | 1,577 |", "$1.58bn", "$1.7bn"),
        ("Sales were $1,577 million.", "$1,577,000,000", "$1,577 thousand"),
        ("Sales were 4,362.", "about 4,400", "4,400"),
        ("[[0.1249]]", "12.5%", "13.5%"),
        ("~~EUR 900~~ EUR 950 at $0.15", "950 at 15 cents", "900"),
        ("for three (3) years", "three years", "five years"),
        ("within ninety days", "90 days", "19 days"),
        ("within 120 days", "one hundred and twenty days", "one hundred days"),
        ("for twenty-four months", "24 months", "20 months"),
        ("two million five hundred thousand dollars", "$2.5M", "$2.4M"),
        ("Die Frist ist dreißig Tage, und die Summe ist 2,5 Mio.", "30 days and 2,500,000", "13 days"),
        ("应在九十天内支付三百五十万元。", "90天内支付350万元", "支付35万元"),
        ("总额为3亿2000万元。", "3.2亿元", "3.3亿元"),
        ("Signed on 5 March 2021.", "2021-03-05", "2021-03-06"),
        ("Signed on 5.3.2021.", "5 March 2021", "5 March 2022"),
        ("[Page 7]\n\nFrom 1.5 million to 2 million.", "1.5 to 2 million (page 9, Q3)", "7 of them"),
    ],
)
def test_a_figure_is_compared_by_its_value(source, true, altered):
    assert Claim(f"It is {true}.").figures
    assert Claim(f"It is {true}.").figures_missing_from([evidence(source)]) == []
    assert len(Claim(f"It is {altered}.").figures_missing_from([evidence(source)])) == 1


def test_of_a_files_name_only_the_year_counts_and_an_items_number_is_no_figure():
    source = evidence("within 14 days", "ACME_2021_EX-10.1.pdf")
    assert Claim("1. In 2021 it was 10 days").figures_missing_from([source]) == ["10"]


def test_a_ligature_that_could_not_be_read_spoils_no_quotation():
    claim = Claim("It is the “first tax benefit”, not the “last tax benefit”.")
    assert claim.quotations_missing_from([evidence("the \ufffdrst tax bene\ufffdt")]) == ["last tax benefit"]


def test_the_fields_of_a_csv_file_are_figures_of_their_own():
    assert Claim("12 bolts cost 300").figures_missing_from([evidence("bolt,12,300", "parts.csv")]) == []


@pytest.mark.parametrize(
    ("claim", "missing"),
    [
        ("It says “use reasonable efforts”.", []),
        ('It says "The Tenant shall ... repair the roof," and so on.', []),
        ("It says “[she] shall use reasonable efforts”.", []),
        ('The tenant\'s and the owners\' 12" pipes, in "report.pdf".', []),
        ("It says “use best efforts”, and 'repair the roof'.", ["use best efforts"]),
        ("It says 'the tenant's roof' or „nicht reparieren“.", ["the tenant's roof", "nicht reparieren"]),
        ('合同写明"修理屋顶"。', ["修理屋顶"]),
        ("It says “able efforts”.", ["able efforts"]),
    ],
)
def test_quoted_words_must_be_in_the_source(claim, missing):
    source = evidence("The Tenant shall use **reasonable**\nefforts to re-\npair the roof.")
    assert Claim(claim).quotations_missing_from([source]) == missing


def test_the_fewest_sentences_that_hold_the_claim_are_its_keys():
    text = "Pay within 30 days. The deposit is $900. Notice takes 30 days under Sec. 4 here. Pets are not allowed."

    def keys(claim):
        return [text[key.start : key.stop].strip() for key in evidence(text).key_sentences(Claim(claim))]

    assert keys("Notice takes 30 days") == ["Notice takes 30 days under Sec. 4 here."]
    assert keys("It is $900, and “pets are not allowed”") == ["The deposit is $900.", "Pets are not allowed."]
    assert keys("It is $901") == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    *[st.lists(st.sampled_from([*"019.,' \n\"“”%万亿十٣²", "million ", "one ", "9" * 40]), max_size=30).map("".join)]
    * 2
)
def test_any_text_bears_itself_out_and_keys_lie_inside_the_passage(text, other):
    assert Claim(text).figures_missing_from([evidence(text)]) == []
    assert all(0 <= key.start < key.stop <= len(text) for key in evidence(text).key_sentences(Claim(other)))
