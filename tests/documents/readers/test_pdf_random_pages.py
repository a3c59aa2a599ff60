"""However a page is laid out, and whatever the reader takes it for, no word is lost."""

import random
import re

import pytest

from documents.readers import pdf
from documents.readers.base import InputFile
from tests.documents.readers.pdfs import Sheet

EXTRAS = ["$", "%", "•", "1.", "(a)", "12.5", "2026", "-", "=", "|", "......", "_____", "-----", "and", "Table 1", "X"]


def random_page(seed):
    chance, sheet, words = random.Random(seed), Sheet(), []
    columns = sorted(chance.sample(range(30, 500, 10), chance.randint(1, 6)))
    rows = range(700, 700 - chance.choice([40, 300]), -chance.choice([12, 25]))
    for y in rows:
        for x in columns:
            own = [
                f"{chance.choice('qQ')}{len(words) + number}z" for number in range(chance.choice([0, 0, 1, 1, 2, 7]))
            ]
            words += own
            sheet.setFont(chance.choice(["Helvetica", "Times-Bold", "Courier"]), chance.choice([6, 10, 10, 10, 16]))
            extras = chance.choices(EXTRAS, k=chance.randint(0, 2))
            sheet.drawString(x, y + chance.choice([0, 0, 0, 3]), " ".join(extras[:1] + own + extras[1:]))
    for _ in range(chance.choice([0, 5, 30])):
        x, other_x, y, other_y = *chance.choices([*columns, 590], k=2), *chance.choices(rows, k=2)
        sheet.line(x - 3, y - 0.5, *chance.choice([(other_x - 3, y - 0.5), (x - 3, other_y - 0.5)]))
    sheet.showPage()
    return sheet.getpdfdata(), words


@pytest.mark.parametrize("seed", range(60))
def test_every_word_is_kept(seed):
    data, words = random_page(seed)
    (text,) = pdf.read(InputFile(data, "a.pdf", {1: ""})).parts
    assert set(re.findall(r"[qQ]\d+z", text)) == set(words)
