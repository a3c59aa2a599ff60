"""Search on a shelf of real documents: how often it finds the evidence, how fast, and at what cost.

python -m tests.benchmarks.shelf FOLDER QUESTIONS

QUESTIONS has a JSON object on each line: {"question", "doc_name", "evidence": [{"evidence_page_num"}]}. `doc_name` is
a file's name in FOLDER without its extension, and pages count from 0. Only files that some question names go onto the
shelf, unless --all-files is given.
"""

import argparse
import json
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import psycopg

from tests.benchmarks.measure import MIB, ms, print_table, seconds
from tests.servers import Installation

TOP = 5


def database_bytes(site):
    if url := site.env.get("DEERFLOW_DATABASE_URL"):
        with psycopg.connect(url) as database:
            return database.execute("SELECT pg_database_size(current_database())").fetchone()[0]
    with closing(sqlite3.connect(site.folder / "db.sqlite3")) as database:
        return database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


class Shelf:
    def __init__(self, site, files):
        self.api = site.api()
        self.project = self.api.new_project()
        began = time.perf_counter()
        self.ids = {file.stem: self.api.upload(self.project, file.name, file.read_bytes()) for file in files}
        while self.api.search(self.project, "unheard")["pending"]:
            time.sleep(1)
        self.seconds_until_text = time.perf_counter() - began
        while (found := self.api.search(self.project, "unheard"))["pending"] or found.get("scanning"):
            time.sleep(1)
        self.seconds_until_ready = time.perf_counter() - began
        self.database_bytes = database_bytes(site)
        unread = [row["name"] for row in self.api.shelf(self.project) if row["text_status"] != "ready"]
        if unread:
            print("Not read:", *unread)

    def hits(self, question, **scope):
        return self.api.search(self.project, question["question"], limit=TOP, **scope)["results"]

    def quality(self, questions):
        """The shares of questions with the right document, the evidence page, and that page within the document."""
        found = []
        for question in questions:
            document = self.ids[question["doc_name"]]
            evidence = {(document, each["evidence_page_num"] + 1) for each in question["evidence"]}
            anywhere, within = (
                {(hit["document_id"], hit["page"]) for hit in self.hits(question, **scope)}
                for scope in ({}, {"document_id": document})
            )
            found.append((document in dict(anywhere), bool(evidence & anywhere), bool(evidence & within)))
        return [statistics.mean(column) for column in zip(*found, strict=True)]


def report(shelf, questions):
    times = [seconds(partial(shelf.hits, question)) for question in questions * 2]
    document, page, page_within = shelf.quality(questions)
    rows = [
        ("The right document", f"{document:.3f}"),
        ("The evidence page", f"{page:.3f}"),
        ("The evidence page, searching only the right document", f"{page_within:.3f}"),
        ("Median search", ms(statistics.median(times))),
        ("First upload until the text is searchable", f"{shelf.seconds_until_text:.0f} s"),
        ("First upload until the scanned pages are too", f"{shelf.seconds_until_ready:.0f} s"),
        ("Database", f"{shelf.database_bytes / MIB:.0f} MiB"),
    ]
    print_table(("Measure", "Result"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--all-files", action="store_true")
    options = parser.parse_args()
    files = {file.stem: file for file in sorted(options.folder.iterdir()) if file.is_file()}
    asked = map(json.loads, options.questions.read_text(encoding="utf-8").splitlines())
    questions = [question for question in asked if question["doc_name"] in files]
    named = {question["doc_name"] for question in questions}
    shelved = [file for name, file in files.items() if options.all_files or name in named]
    print(f"{len(shelved)} files, {len(questions)} questions", flush=True)

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as site:
        report(Shelf(site, shelved), questions)


if __name__ == "__main__":
    main()
