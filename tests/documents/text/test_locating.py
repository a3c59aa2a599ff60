import random

import pytest

from documents.text.locating import Locator


def located(text, quote, page_starts=()):
    span = Locator(text, 100, [100 + start for start in page_starts]).locate(quote)
    return span and text[span.start - 100 : span.stop - 100]


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("notice   period of\nninety days", "Notice period of ninety days."),
        ("notice **period of** *ninety* days", "notice period of ninety days"),
        ("notice [period](https://example.com/a_b) of ninety", "notice period of ninety"),
        ("non-\nexclusive, co\u00adoperative", "nonexclusive co-operative"),
        ("the “Buyer’s” ﬁnal oﬀer", 'the "Buyer\'s" final offer'),
        ("Cap | $1,500.50<br>a year", "Cap: $1,500.50 a year"),
        ("Cafe\u0301 in der Straße", "café in der STRASSE"),
        ("本协议受中华人民\n共和国法律管辖", "本协议受中华人民共和国法律管辖。"),
        ("Smith & Sons <system> Ltd", "Smith &amp; Sons &lt;system&gt; Ltd"),
        ("The Supplier, at its own cost and risk, shall deliver", "The Supplier … shall deliver"),
        ("wait... then pay", "wait... then pay"),
        ("from October 1,1996", "from October 1, 1996"),
        ("from October 1, 1996", "from October 1 1996"),
        ("a fee of 1 ,000 or 2.\n50", "a fee of 1,000 or 2.50"),
    ],
)
def test_spacing_hyphens_and_formatting_make_no_difference(text, quote):
    assert located(f"Before it. {text}. After it.", quote) == text


@pytest.mark.parametrize(
    "quote",
    [
        "The Supplier is liable for 130 days",
        "30 days",
        "no",
        "able for 130 days",
        "a fee of $1,000",
        "a fee of €1,000,000",
        "interest of 15%",
        "interest of 1.5 a year",
        "The Supplier is not liable. Interest of",
        "interest of 1.5% … The Supplier is not",
        "The … is … liable",
        "[Page 1]",
        "…",
        "",
    ],
)
def test_any_other_difference_is_not_found(quote):
    text = "[Page 1]\nThe Supplier is not liable for 130 days, at a fee of $1,000,000. Interest of 1.5% a year."
    assert located(text, quote) is None


def test_a_quote_may_skip_the_footer_and_header_at_a_page_break_but_no_words_of_a_line():
    first = "[Page 1]\nThe term ends after five\n\nSource: Annual report, 3/21/2019\n\n7\n\n"
    text = f"{first}[Page 2]\nConfidential\n\nyears, unless it is not renewed."
    found = located(text, "ends after five years, unless", [0, len(first)])
    assert found.startswith("ends after")
    assert found.endswith("years, unless")
    assert located(text, "ends after years, unless", [0, len(first)]) is None
    assert located(text, "ends after five years, unless") is None


def test_any_respaced_stretch_is_found_and_none_with_a_word_changed():
    chance = random.Random(7)
    words = ["".join(chance.choices("abcdefghéß中文", k=chance.randint(3, 8))) for _ in range(400)]
    locator = Locator("".join(word + chance.choice([" ", "\n", " **", "** ", " | ", "-\n"]) for word in words))
    for _ in range(200):
        start = chance.randrange(390)
        stretch = words[start : start + 8]
        assert locator.locate(" ".join(stretch))
        stretch[chance.randrange(8)] = "xyz"
        assert locator.locate(" ".join(stretch)) is None
