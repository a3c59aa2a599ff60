"""Whether finding sections and reading subtitles stay linear on text that repeats one piece.

python -m tests.benchmarks.repetition
"""

import os
import tempfile
import timeit
from functools import partial

import django

from tests.benchmarks.measure import print_table

SHORT, LONG = 20_000, 160_000
IN_A_DOCUMENT = [
    "1. A\n",
    "1.1 Aa. ",
    "**Aa**\n",
    "Exhibit A\n1. Aa\n",
    "**a",
    " ",
    "\n",
    "1.",
    "|\n",
    "[Page 1]\n# Aa\n",
]
IN_A_CUE = ["<v ", "<v.a", "<rt>", "{\\", "a\n", " ", "\n", "00:01.000 --> 00:02.000\na\n"]


def growth(work, piece):
    short, long = (
        min(timeit.repeat(partial(work, piece * (chars // len(piece))), number=1, repeat=3)) for chars in (SHORT, LONG)
    )
    return f"{long / short:.1f}×"


def main():
    from tests.documents.readers.test_subtitles import srt, turns
    from tests.documents.text.test_sections import labelled

    rows = [("Sections", repr(piece), growth(labelled, piece)) for piece in IN_A_DOCUMENT]
    rows += [("Subtitles", repr(piece), growth(lambda text: turns(srt((1, text))), piece)) for piece in IN_A_CUE]
    print_table(["Work", "Piece", f"Time for {LONG // SHORT}× the text"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(DJANGO_SETTINGS_MODULE="deerflow_site.settings", DEERFLOW_DATA_DIR=data)
        django.setup()
        main()
