"""How many of CUAD's labelled clauses a review finds, on the right page, and whether it believes altered ones.

python -m tests.benchmarks.clauses FOLDER LABELS

FOLDER holds contracts as PDFs, and LABELS is CUAD's master_clauses.csv. The scripted model knows a clause only when it
was sent both its ends, and then quotes the label. So this measures the parts and the check of quotes, not a model.
"""

import argparse
import ast
import csv
import re
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path

import pypdfium2

from tests.benchmarks.measure import print_table
from tests.client import eventually
from tests.reviews.reviewing import answers, columns_asked, started, text_sent
from tests.scripted_model import ScriptedModel
from tests.servers import Installation

CONTEXTS = (8192, 128_000)
END_LETTERS = 30
MIN_WORDS_TO_ALTER = 8


def letters(text):
    return re.sub(r"[\W_]", "", text).casefold()


def labelled_clauses(labels, names):
    """Map each file's name to its clauses, by category."""
    with labels.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = {letters(row.pop("Filename")): row for row in csv.DictReader(file)}
    return {
        name: {
            category: [clause.replace("<omitted>", " … ").strip() for clause in ast.literal_eval(listed)]
            for category, listed in rows[letters(name)].items()
            if not category.endswith("Answer")
        }
        for name in names
    }


def ends_of(clause):
    pieces = [letters(piece) for piece in clause.split("…")]
    return pieces[0][:END_LETTERS], pieces[-1][-END_LETTERS:]


def altered(clause):
    words = clause.split()
    return " ".join([*words[: len(words) // 2], "never", *words[len(words) // 2 :]])


def model_that_knows(clauses, quote_of):
    def reply(request):
        text = text_sent(request)
        [known] = [each for name, each in clauses.items() if f"File: {name}" in text]
        sent, given = letters(text), []
        for column in columns_asked(request):
            seen = [each for each in known[column] if all(end in sent for end in ends_of(each))]
            quotes = filter(None, map(quote_of, seen))
            given += [(column, quote, quote) for quote in quotes] or [(column, None, None)]
        return answers(*given)

    return reply


class Pages:
    """PDFium's own text of a file, which owes nothing to our reader."""

    def __init__(self, path):
        pages = [letters(page.get_textpage().get_text_bounded()) for page in pypdfium2.PdfDocument(path)]
        self.text, self.ends = "".join(pages), list(accumulate(map(len, pages)))

    def where(self, clause):
        starts = (found.start() for found in re.finditer(ends_of(clause)[0], self.text))
        return {1 + sum(end <= start for end in self.ends) for start in starts}


def cells_from(api, project, categories):
    review = started(
        api, project, [{"name": name, "question": f"Which clause is about {name}?"} for name in categories]
    )
    eventually(lambda: review.get(limit=1)["status"] != "running", seconds=1800)
    return {row["name"]: row["cells"] for row in review.get(limit=1000)["rows"]}


def tally(clauses, cells, pages):
    counts = Counter()
    for name, by_category in clauses.items():
        for category, labelled in by_category.items():
            cell = cells[name][category]
            findings = [cell, *cell["findings"]] if cell["status"] == "found" else []
            page_of = {letters(each["quote"]): each["page"] for each in findings}
            for key, clause in {letters(clause): clause for clause in labelled}.items():
                counts["clauses"] += 1
                if page_of.get(key) in pages[name].where(clause):
                    counts["right"] += 1
                else:
                    print(f"Missed ({cell['status']}, page {page_of.get(key)}): {name[:30]}: {clause[:100]!r}")
    return counts


def measure(files, clauses, context):
    model, categories = ScriptedModel(), next(iter(clauses.values()))
    settings = {"DEERFLOW_MODEL__CONTEXT_TOKENS": str(context), "DEERFLOW_PROJECTS__SUMMARIES_ENABLED": "false"}
    with tempfile.TemporaryDirectory() as scratch, Installation(scratch, model=model, **settings) as site:
        api = site.api()
        project = api.new_project()
        for file in files:
            api.upload(project, file.name, file.read_bytes())
        model.otherwise = model_that_knows(clauses, lambda clause: clause)
        counts = tally(clauses, cells_from(api, project, categories), {file.name: Pages(file) for file in files})
        model.otherwise = model_that_knows(
            clauses, lambda each: len(each.split()) >= MIN_WORDS_TO_ALTER and altered(each)
        )
        invented = Counter(
            cell["status"] for row in cells_from(api, project, categories).values() for cell in row.values()
        )
    right = f"{counts['right']} of {counts['clauses']} ({counts['right'] / counts['clauses']:.1%})"
    return f"{context:,}", right, f"{invented['found']} of {invented['found'] + invented['unverified']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("labels", type=Path)
    options = parser.parse_args()
    files = sorted(file for file in options.folder.iterdir() if file.suffix.lower() == ".pdf")
    clauses = labelled_clauses(options.labels, [file.name for file in files])
    rows = [measure(files, clauses, context) for context in CONTEXTS]
    print_table(("Context", "Clauses found, on the right page", "Cells of altered quotes found"), rows)


if __name__ == "__main__":
    main()
