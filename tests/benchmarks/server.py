"""Drives the real server over HTTP. DEERFLOW_TEST_DATABASE_URL and DEERFLOW_TEST_STORAGE_URL choose the backends."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import comparison, scaling
from tests.benchmarks.products import OpenWebUI, Ours
from tests.scripted_model import ScriptedModel, says

PARTS = ("everyday", "files", "shelves", "streams")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peer", metavar="EXECUTABLE", help="the open-webui command, to be measured after ours")
    options = parser.parse_args()
    model = ScriptedModel()
    model.otherwise_in_background = says("Done.")
    with tempfile.TemporaryDirectory() as scratch:
        if "everyday" in options.only:
            ours = comparison.everyday_work(Ours(Path(scratch, "ours"), model), model)
            peer = options.peer and comparison.everyday_work(
                OpenWebUI(Path(scratch, "peer"), model, options.peer), model
            )
            comparison.report(ours, peer)
        parts = {
            "files": scaling.big_files,
            "shelves": scaling.big_shelves,
            "streams": lambda site: scaling.many_streams(site, model),
        }
        for name, measure in parts.items():
            if name in options.only:
                with Ours(Path(scratch, name), model) as site:
                    measure(site)


if __name__ == "__main__":
    main()
