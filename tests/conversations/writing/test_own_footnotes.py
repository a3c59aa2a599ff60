import pytest

from tests.conversations.writing.opening import footnotes, paragraphs, parts, pdf_text
from tests.conversations.writing.test_footnotes import made


def test_own_notes_are_numbered_with_the_citations():
    text = "Rent [b2bbb]. Term.[^1] Fee.[^fee]\n\n---\n\n## Notes\n\n[^1]: *Five* years\n[^fee]: Net [b2bbb]"
    word = made("a.docx", text)

    assert paragraphs(word) == ["Rent. Term. Fee."]
    assert footnotes(word) == ["b.pdf, pp. 2–3", "Five years", "Net (b.pdf, pp. 2–3)"]
    assert pdf_text(made("a.pdf", text)).replace(" ", "") == (
        "Rent.1Term.2Fee.31b.pdf,pp.2–32Fiveyears3Net(b.pdf,pp.2–3)1/1"
    )


@pytest.mark.parametrize(
    ("text", "body", "notes"),
    [
        ("A[^1][^2]\n[^1]: 甲\n[^2]: b\nc", ["A"], ["甲; bc"]),
        ("A[^1] B[^1]\n\n[^1]: a[^2]\n\n[^2]: b", ["A B", "[2]: b"], ["a[2]", "a[2]"]),
        ("A[^1] [^3]\n\n[^1]: a\n[^1]: b\n[^2]: c", ["A [^3]", "[1]: b\n[2]: c"], ["a"]),
        ("A[^1]\n\n## Outlook\n\n[^1]: a", ["A", "Outlook"], ["a"]),
        ("|h|\n|-|\n|A[^1]|\n\nB\n\n[^1]: a", ["", "B"], ["a"]),
    ],
)
def test_no_word_of_a_note_is_lost(text, body, notes):
    word = made("a.docx", text)
    assert (paragraphs(word), footnotes(word)) == (body, notes)


@pytest.mark.parametrize(("marks", "words"), [(2001, 1), (200, 2000)])
def test_notes_that_would_outgrow_a_report_stay_text(marks, words):
    assert "word/footnotes.xml" not in parts(made("a.docx", "A[^1] " * marks + "\n\n[^1]: " + "word " * words))
