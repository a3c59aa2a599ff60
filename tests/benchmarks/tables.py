"""A grouped sum over a million rows, beside DuckDB alone on the same rows in its own memory.

python -m tests.benchmarks.tables [--rows 1000000]
"""

import argparse
import random
import tempfile
from pathlib import Path

import duckdb
import psutil

from documents.tables.engine.limits import THREADS
from tests.benchmarks.measure import medians_in_turn, ms, print_table, seconds
from tests.client import eventually, ok
from tests.servers import Installation

SQL = "SELECT region, product, sum(amount) FROM sales GROUP BY ALL ORDER BY ALL"
REGIONS = ["North", "South", "East", "West", "Central"]


def write_sales(path, rows):
    chance = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        file.write("Day,Region,Product,Units,Amount\n")
        for _ in range(rows):
            day, product = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}", f"P{chance.randrange(40)}"
            amount = chance.randrange(100_000) / 100
            file.write(f"{day},{chance.choice(REGIONS)},{product},{chance.randint(1, 9)},{amount:.2f}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as scratch, Installation(Path(scratch, "site")) as site:
        write_sales(path := Path(scratch, "sales.csv"), parser.parse_args().rows)
        alone = duckdb.connect(config={"threads": THREADS})
        load = "CREATE TABLE sales AS FROM read_csv(?, types = {Amount: 'DECIMAL(18,2)'})"
        loading = seconds(lambda: alone.execute(load, [str(path)]).fetchall())
        api = site.api()
        project = api.new_project()
        api.upload(project, "sales.csv", path.read_bytes())
        web = psutil.Process(site.process.pid)
        before = web.memory_info().rss
        building = seconds(lambda: eventually(lambda: ok(api.get(f"/api/projects/{project}/tables"))["tables"], 600))
        # Indexing the same file for search would otherwise take a core from both.
        eventually(lambda: not api.search(project, "x")["pending"], 1200)

        def ours():
            return ok(api.post(f"/api/projects/{project}/query", json={"sql": SQL}))["rows"]

        def theirs():
            return alone.execute(SQL).fetchall()

        first = seconds(ours)
        assert ours() == [[region, product, float(total)] for region, product, total in theirs()]
        through_us, by_itself = medians_in_turn([ours, theirs], 51)
        grown = web.memory_info().rss - before
    rows = [
        ("From the file to a table", ms(building), ms(loading), f"{building / loading:.1f}×"),
        ("First query, with the child's start", ms(first), ms(by_itself), f"{first / by_itself:.1f}×"),
        ("Later queries", ms(through_us), ms(by_itself), f"{through_us / by_itself:.1f}×"),
    ]
    print_table(("", "Through the API", "DuckDB alone", "Ratio"), rows)
    print(f"The web process grew by {grown / 2**20:.1f} MiB.")


if __name__ == "__main__":
    main()
