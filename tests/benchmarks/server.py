"""Drives the real server over HTTP. DEERFLOW_TEST_DATABASE_URL and DEERFLOW_TEST_STORAGE_URL choose the backends."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import comparison, folders, neighbours, scaling
from tests.benchmarks.products import OpenWebUI, Ours
from tests.scripted_model import ScriptedModel, says

PARTS = ("everyday", "files", "shelves", "folders", "streams", "neighbours")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peer", metavar="EXECUTABLE", help="the open-webui command, to be measured after ours")
    parser.add_argument("--rounds", type=int, default=1, help="how often to repeat the everyday work")
    options = parser.parse_args()
    model = ScriptedModel()
    model.otherwise_in_background = says("Done.")
    with tempfile.TemporaryDirectory() as scratch:
        if "everyday" in options.only:
            ours, peer = [], []
            for number in range(options.rounds):
                ours.append(comparison.everyday_work(Ours(Path(scratch, f"ours-{number}"), model), model))
                if options.peer:
                    product = OpenWebUI(Path(scratch, f"peer-{number}"), model, options.peer)
                    peer.append(comparison.everyday_work(product, model))
            comparison.report(ours, peer)
        parts = {
            "files": scaling.big_files,
            "shelves": scaling.big_shelves,
            "folders": folders.synced_trees,
            "streams": lambda site: scaling.many_streams(site, model),
            "neighbours": lambda site: neighbours.beside_heavy_work(site, model),
        }
        for name, measure in parts.items():
            if name in options.only:
                with Ours(Path(scratch, name), model, remembers=name == "neighbours") as site:
                    measure(site)


if __name__ == "__main__":
    main()
