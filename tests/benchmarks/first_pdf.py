"""From an upload until its text is ready, beside another release.

python -m tests.benchmarks.first_pdf CHECKOUT [--pdf FILE] [--rounds 7]

Each round starts both servers afresh, one after the other. Without FILE, the PDF has 100 pages of generated prose.
"""

import argparse
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tests import samples
from tests.benchmarks.measure import print_table, proportional_memory, prose, seconds
from tests.benchmarks.products import manage_of
from tests.client import ok
from tests.servers import MANAGE, Installation

SETTLE_SECONDS = 4
MEMORY = "Idle memory after the start (PSS)"


def ask_for_text(api, project, pdf):
    ok(api.text(project, api.upload(project, "report.pdf", pdf)))


def watch_the_shelf(api, project, pdf):
    api.upload(project, "report.pdf", pdf)
    while (status := api.shelf(project)[0]["text_status"]) == "pending":
        time.sleep(0.03)
    assert status == "ready"


def figures_of(site, pdf):
    figures = {}
    for way, wait in [("asking for its text", ask_for_text), ("watching the shelf", watch_the_shelf)]:
        with site:
            api = site.api()
            projects = [api.new_project() for _ in range(2)]
            time.sleep(SETTLE_SECONDS)
            figures[MEMORY] = proportional_memory(site.process.pid)
            for which, project in zip(("first PDF after a start", "second PDF"), projects, strict=True):
                figures[f"The {which}, {way}"] = seconds(partial(wait, api, project, pdf))
                while api.search(project, "harbour")["pending"]:
                    time.sleep(0.2)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--pdf", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    pdf = options.pdf.read_bytes() if options.pdf else samples.pdf([prose(3000, "Page", n) for n in range(100)])
    commands = [MANAGE, manage_of(options.checkout)]
    with tempfile.TemporaryDirectory() as scratch:
        sites = [Installation(Path(scratch, str(number)), command=command) for number, command in enumerate(commands)]
        rounds = [[figures_of(site, pdf) for site in sites] for _ in range(options.rounds)]
    rows = []
    for name in rounds[0][0]:
        shown = ("{:.0f} MiB" if name == MEMORY else "{:.2f} s").format
        medians = [shown(statistics.median(each[name] for each in side)) for side in zip(*rounds, strict=True)]
        ratios = sorted(ours[name] / theirs[name] for ours, theirs in rounds)
        rows.append((name, *medians, f"{statistics.median(ratios):.2f}", f"{ratios[0]:.2f}–{ratios[-1]:.2f}"))
    print_table(("", "This checkout", "The other", "Ratio", "Range"), rows)


if __name__ == "__main__":
    main()
