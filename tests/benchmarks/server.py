"""Drives the real server over HTTP. DEERFLOW_TEST_DATABASE_URL and DEERFLOW_TEST_STORAGE_URL choose the backends."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import comparison, folders, members, neighbours, reviews, scaling
from tests.benchmarks.products import OpenWebUI, Ours
from tests.scripted_model import ScriptedModel, says

PARTS = ("everyday", "files", "shelves", "folders", "bulk", "streams", "neighbours", "reviews", "members")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peer", metavar="EXECUTABLE", help="the open-webui command, to take turns with ours")
    parser.add_argument("--rounds", type=int, default=1, help="how often to repeat the everyday work")
    options = parser.parse_args()
    model = ScriptedModel()
    model.otherwise_in_background = says("Done.")
    with tempfile.TemporaryDirectory() as scratch:
        if "everyday" in options.only:
            makers = {"Ours": Ours}
            if options.peer:
                makers["Open WebUI"] = partial(OpenWebUI, executable=options.peer)
            rounds = []
            for number in range(options.rounds):
                products = [make(Path(scratch, f"{title} {number}"), model) for title, make in makers.items()]
                rounds.append(comparison.everyday_work(products, model))
            comparison.report(list(makers), rounds)
        parts = {
            "files": scaling.big_files,
            "shelves": scaling.big_shelves,
            "folders": folders.synced_trees,
            "bulk": folders.beside_bulk_changes,
            "streams": lambda site: scaling.many_streams(site, model),
            "neighbours": lambda site: neighbours.beside_heavy_work(site, model),
            "members": members.beside_the_owner,
            "reviews": lambda site: reviews.long_review(site, model),
        }
        for name, measure in parts.items():
            if name in options.only:
                with Ours(Path(scratch, name), model, remembers=name == "neighbours") as site:
                    measure(site)


if __name__ == "__main__":
    main()
