"""Search quality on SQuAD-format files, and search speed as a shelf grows.

python -m tests.benchmarks.search [FOLDER] [--skip-speed]
"""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.measure import medians_in_turn, ms, print_table, prose
from tests.client import eventually
from tests.servers import Installation


def quality(api, path):
    """A hit is a passage of the question's own article that holds the answer."""
    project, questions = api.new_project(path.name), []
    for number, article in enumerate(json.loads(path.read_text(encoding="utf-8"))["data"]):
        # A number for a name, so that the title gives nothing away.
        document = api.upload(project, f"{number}.txt", "\n\n".join(p["context"] for p in article["paragraphs"]))
        questions += [(document, qa) for paragraph in article["paragraphs"] for qa in paragraph["qas"]]
    eventually(lambda: not api.search(project, "x")["pending"], seconds=120)

    first = top_five = 0
    for document, qa in questions:
        hits = [
            hit["document_id"] == document and any(answer["text"] in hit["text"] for answer in qa["answers"])
            for hit in api.search(project, qa["question"], limit=5)["results"]
        ]
        first, top_five = first + any(hits[:1]), top_five + any(hits)
    return path.name, len(questions), f"{first / len(questions):.3f}", f"{top_five / len(questions):.3f}"


def filled(api, count):
    project = api.new_project(f"{count} documents")
    for number in range(count):
        api.upload(project, f"file-{number}.txt", prose(500, f"needle{number:05}", number))
    return project


def find(api, project, query):
    assert "needle00123" in api.search(project, query)["results"][0]["text"]


def speed(folder):
    queries = {"rare term": "needle00123", "question": "Which vendor has the permit for needle00123?"}
    with Installation(folder / "small") as small, Installation(folder / "large") as large:
        alone, many, neighbour = small.api(), large.api("many"), large.api("neighbour")
        shelves = [(alone, filled(alone, 1000)), (many, filled(many, 10_000)), (neighbour, filled(neighbour, 1000))]
        rows = []
        for name, query in queries.items():
            base, *others = medians_in_turn([partial(find, *shelf, query) for shelf in shelves], 51)
            rows.append((name, ms(base), *(f"{other / base:.2f}×" for other in others)))
    print_table(("Query", "1,000 documents", "10,000", "1,000 beside another user's 10,000"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="holds SQuAD-format *.json files, such as XQuAD's")
    parser.add_argument("--skip-speed", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder:
            with Installation(Path(scratch, "quality")) as site:
                api = site.api()
                rows = [quality(api, path) for path in sorted(options.folder.glob("*.json"))]
            print_table(("File", "Questions", "Rank 1", "Top 5"), rows)
        if not options.skip_speed:
            speed(Path(scratch))


if __name__ == "__main__":
    main()
