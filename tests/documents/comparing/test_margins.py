import random
import re

import pytest

from documents.comparing.changes import Text
from documents.comparing.layout import Syntax
from tests.documents.comparing.test_changes import compared, converted, marked, paged

LOOKALIKES = [
    *("{}", "- {} -", "-{}-", "— {} —", "Page {}", "第 {} 页", "HT-{}-018", "2026-{}-01", "Rent - {} - due", "-{}"),
    *("See Page {}", "Page {} is void", "详见第{}页", "Invoice {}", "{}/12", "**{}**", "| Fee | {} |", "# {}", "[{}]"),
]


def prose(page):
    return "\n".join(
        f"The duty {letter * page} binds both of the parties throughout the term." for letter in "abcdefghijkl"
    )


def is_seen(old, new):
    found = compared(old, new)
    return bool(found.changes or found.old_margins or found.new_margins)


def in_the_text(line, chance):
    parts = [prose(page) for page in range(1, 4)]
    parts.insert(chance.randrange(4), line)
    return Text(chance.choice(["\n", "\n\n"]).join(parts), chance.choice(list(Syntax)))


def in_a_word_header(line, chance):
    return converted(
        f"[{chance.choice(['Header', 'Footer'])}]\n{chance.choice(['', 'Acme ', 'Acme | '])}{line}\n\n{prose(1)}"
    )


def at_the_edge_of_pages(line, chance):
    count, shape = chance.randrange(1, 6), chance.choice(["{0}\n{1}", "{1}\n{0}", "{1}\n{0}\n{2}", "{1}\n{0} Page {2}"])
    chosen = chance.sample(range(1, count + 1), chance.randrange(1, count + 1))
    return paged(*(shape.format(line, prose(n), n) if n in chosen else prose(n) for n in range(1, count + 1)))


@pytest.mark.parametrize("placed", [in_the_text, in_a_word_header, at_the_edge_of_pages])
def test_a_changed_number_that_counts_no_pages_is_always_seen(placed):
    for seed in range(200):
        chance = random.Random(seed)
        line, numbers = chance.choice(LOOKALIKES), chance.sample([7, 8, 9, 12, 30, 500, 600, 2025, 2026], 2)
        old, new = (placed(line.format(number), random.Random(seed)) for number in numbers)
        assert is_seen(old, new), seed


def test_any_word_that_is_changed_or_removed_in_a_paged_text_is_seen():
    for seed in range(200):
        chance = random.Random(seed)
        lines = [chance.choice(LOOKALIKES).format(chance.choice([30, 500])) for _ in range(3)]
        pages = [
            "\n".join(["Acme", *chance.choices(lines, k=3), f"Part {'x' * n}", chance.choice(lines)])
            for n in range(1, 5)
        ]
        page = chance.randrange(len(pages))
        word = chance.choice(list(re.finditer(r"\w+", pages[page])))
        edited = pages[page][: word.start()] + chance.choice(["", "40", "Beta"]) + pages[page][word.end() :]
        assert is_seen(paged(*pages), paged(*pages[:page], edited, *pages[page + 1 :])), seed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("No. HT-2025-018 of 2026-03-01", "No. HT-2026-018 of 2026-09-01"),
        ("Acme Ltd", "Beta Ltd"),
        ("-500", "500"),
        ("See Page 1", "See Page 2"),
    ],
)
def test_a_header_is_listed_as_it_stands(old, new):
    body = "Acme Ltd\n\nBeta Ltd"
    found = compared(paged(f"{old}\nOne\n{body}", f"{old}\nTwo"), converted(f"[Header]\n{new}\n\nOne\n{body}\nTwo"))
    assert (found.changes, found.old_margins, found.new_margins) == ([], [old], [new])


def test_a_change_at_the_end_of_a_long_header_shows():
    old, new = (converted(f"[Footer]\n{'Terms apply. ' * 30}{fee}") for fee in (5, 6))
    assert marked(old, new) == [("5", "6")]


def test_a_number_that_rises_with_the_pages_may_count_something_else():
    old, new = (paged(*(f"Invoice {first + n}\n{prose(n)}" for n in range(3))) for first in (4, 7))
    found = compared(old, new)
    assert (found.old_margins, found.new_margins) == (["Invoice 4"], ["Invoice 7"])


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Acme | Page {} of 3", "Page {} - Acme", "合同 第 {} 页 共 3 页"])
def test_a_true_page_number_is_neither_a_change_nor_listed(footer):
    pages = [prose(page) for page in (1, 2, 3)]
    pdf = paged(*(f"{page}\n{footer.format(number)}" for number, page in enumerate(pages, 1)))
    assert not is_seen(pdf, converted("\n".join(pages) + f"\n\n[Footer]\n{footer.format(2)}"))


def test_the_header_of_a_single_page_is_not_listed():
    assert not is_seen(paged("Acme Ltd\nThe fee."), converted("[Header]\nAcme Ltd\n\nThe fee."))


def test_printed_page_numbers_in_mid_page_are_listed_once_and_are_no_changes():
    numbered = "".join(f"{prose(page)}\n\n{page}\n\n" for page in range(2, 8))
    found = compared(numbered, re.sub(r"\d", "", numbered))
    assert (found.changes, found.old_margins) == ([], ["2, 3, 4, …, 7"])
    stray = numbered.replace("duty ccc ", "duty\n30\nccc ")
    assert marked(stray, stray.replace("30", "40")) == [("30", "40")]


def test_a_column_of_rising_numbers_is_text():
    assert marked(f"{prose(1)}\n1\n2\n3\n4\nEnd", f"{prose(1)}\n1\n2\n3\nEnd") == [("4", "")]


def test_a_header_on_more_pages_than_before_is_not_listed():
    assert not is_seen("Acme\nOne\fAcme\nTwo Three", "Acme\nOne\fAcme\nTwo\fAcme\nThree")
