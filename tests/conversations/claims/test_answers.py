from urllib.parse import parse_qs, urlsplit

import pytest
from bs4 import BeautifulSoup

from tests import samples
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.test_citations import links, shown
from tests.scripted_model import calls, citing, says
from tests.transfer.archives import export, imported

CLAUSES = [
    f"Clause {number} is about the premises. {'The parties agree on much else. ' * 20}The fee is {number},250 euros."
    for number in range(11, 20)
]


@pytest.fixture
def terms(api, project):
    return api.upload(project, "terms.txt", "\n\n".join(CLAUSES))


def refs_of(read):
    return [ref for group in read["passages"] for ref in group["first_words_by_ref"]]


def ask(api, model, project, document, answer):
    """In `answer`, {whole} is the ref of the read, and {0} that of its first passage."""
    read, thread = ok(api.text(project, document)), api.new_thread(project)
    model.will(
        calls("read_project_document", document_id=document), says(answer.format(*refs_of(read), whole=read["ref"]))
    )
    api.ask(thread)
    return thread


def opened(pages, turn):
    return BeautifulSoup(pages.get(links(turn, ".prose a")[0]).text, "lxml")


def notes(turn):
    return [note.text for note in turn.select(".prose [role=note]")]


def test_each_passage_of_a_read_can_be_cited_now_later_and_after_an_import(api, pages, model, project, terms):
    thread = ask(api, model, project, terms, "It is about the premises [{4}].")
    read = model.last_result
    assert read["content"] == "\n\n".join(CLAUSES)
    assert list(read["passages"][0]["first_words_by_ref"].values()) == [
        f"Clause {number} is about" for number in range(11, 20)
    ]
    assert opened(pages, shown(pages, thread)).mark.text.strip() == CLAUSES[4]

    model.will(says(f"So is this [{refs_of(read)[7]}]."))
    api.ask(thread)
    assert opened(pages, shown(pages, thread)).mark.text.strip() == CLAUSES[7]
    [copy] = ok(api.post("/api/threads/search", json={"project_id": imported(api, export(api, project))}))
    assert opened(pages, shown(pages, copy["thread_id"])).mark.text.strip() == CLAUSES[7]


def test_a_passage_has_its_own_page(api, pages, model, project):
    lease = api.upload(
        project, "lease.pdf", samples.pdf(["Rent is due monthly.", "Pets are welcome.", "Smoking is not."])
    )
    turn = shown(pages, ask(api, model, project, lease, "Pets may come [{1}]. That is all [{whole}]."))
    assert [chip["title"] for chip in turn.select(".citation")] == ["lease.pdf, p. 2", "lease.pdf, pp. 1–3"]


def test_passages_that_start_alike_are_never_mixed_up(api, pages, model, project):
    paragraphs = [f"The same words again. {'And more. ' * 70}End {number}." for number in range(5)]
    document = api.upload(project, "same.txt", "\n\n".join(paragraphs))
    assert (
        opened(pages, shown(pages, ask(api, model, project, document, "Yes [{3}]."))).mark.text.strip() == paragraphs[3]
    )


def test_a_citation_of_a_whole_read_leads_to_the_sentence_with_its_figure(api, pages, model, project, terms):
    turn = shown(pages, ask(api, model, project, terms, "The fee is **€17,250** [{whole}]."))
    preview, [url] = opened(pages, turn), links(turn, ".prose a")
    assert (preview.mark.text.strip(), preview.select_one(".key").text.strip()) == (
        CLAUSES[6],
        "The fee is 17,250 euros.",
    )
    assert pages.get(f"{url}&part=excerpt").text.strip() == '<p class="excerpt">The fee is 17,250 euros.</p>'
    assert notes(turn) == []


def test_words_and_figures_that_the_source_lacks_are_flagged_as_text(api, pages, model, project, terms):
    answer = 'It is "<b>never</b> refunded" and 11,520 euros [{0}]. Both cost 11,250 and 12,250 [{0}][{1}], `"x" 7`.'
    turn = shown(pages, ask(api, model, project, terms, answer))
    assert notes(turn) == ["“<b>never</b> refunded” is not in the source", "(not in the passage: 11,520)"]


def test_a_claim_is_its_own_row_or_item(api, pages, model, project, terms):
    answer = "Of 40:\n\n| Fee | Source |\n|---|---|\n| 11,250 | [{0}] |\n| 11,250 | [{1}] |\n\n- 99\n- 13,250 [{2}]"
    turn = shown(pages, ask(api, model, project, terms, answer))
    assert notes(turn) == ["(not in the passage: 11,250)"]
    assert turn.select("tbody tr")[1].select(".unsourced")


def test_a_figure_may_come_from_a_cited_query(api, pages, model, project):
    api.upload(project, "fees.csv", "fee\n1200.4\n350\n")
    run_tasks()
    thread = api.new_thread(project)
    model.will(calls("query_tables", sql="SELECT sum(fee) FROM fees"), citing("It is 1,550 [{0}], not 1,505 [{0}]."))
    api.ask(thread)
    assert notes(shown(pages, thread)) == ["(not in the passage: 1,505)"]


@pytest.mark.parametrize("key", ["x", "9-1", "0-99999999", "1" * 50])
def test_a_damaged_key_leaves_the_passage_as_it_is(api, pages, model, project, terms, key):
    [url] = links(shown(pages, ask(api, model, project, terms, "Premises [{1}].")), ".prose a")
    assert "key" not in parse_qs(urlsplit(url).query)
    assert BeautifulSoup(pages.get(f"{url}&key={key}").text, "lxml").mark.text.strip() == CLAUSES[1]


def test_a_passage_of_subtitles_is_cited_by_its_time(api, pages, model, project):
    said = "We talked about the harbour at length. " * 18
    cues = [f"00:{minute}:00.000 --> 00:{minute}:40.000\n<v Speaker {minute}>{said}" for minute in range(28, 40)]
    meeting = api.upload(project, "meeting.vtt", "\n\n".join(["WEBVTT", *cues]))
    turn = shown(pages, ask(api, model, project, meeting, "It came up again [{10}]."))
    assert turn.select_one(".citation")["title"] == "meeting.vtt, 38:00"


def test_a_quotation_from_subtitles_is_named_by_its_own_time(api, pages, model, project):
    cues = [
        f"00:{at}:00.000 --> 00:{at}:40.000\n<v Speaker {at}>Berth {at} is closed for repairs." for at in range(10, 60)
    ]
    meeting = api.upload(project, "meeting.vtt", "\n\n".join(["WEBVTT", *cues]))
    turn = shown(pages, ask(api, model, project, meeting, "“Berth 38 is closed” [{whole}]."))
    assert turn.select_one(".citation")["title"] == "meeting.vtt, 38:00"
    assert opened(pages, turn).select_one(".key").text == "Speaker 38: Berth 38 is closed for repairs."
