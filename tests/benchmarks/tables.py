"""Builds tables from CSVs of a million rows, beside the engine of an earlier commit. Then queries one through the API.

python -m tests.benchmarks.tables [--rows 1000000] [--against COMMIT]
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from documents.tables.engine.limits import THREADS
from tests.benchmarks.measure import medians_in_turn, ms, print_table, seconds
from tests.client import eventually, ok
from tests.servers import Installation

ROOT = Path(__file__).resolve().parents[2]
SQL = "SELECT region, product, sum(amount) FROM sales GROUP BY ALL ORDER BY ALL"
REGIONS = ["North", "South", "East", "West", "Central"]
ROUNDS = 3
# Each build runs in a process of its own, so that its peak memory is known.
BUILD = """
import pathlib, resource, sys, tempfile, time
from documents.tables.engine.building import build
with tempfile.TemporaryDirectory() as folder:
    start = time.perf_counter()
    rows = build(pathlib.Path(sys.argv[1]), None, "sales.csv", pathlib.Path(folder))[0]["rows"]
    clock, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF)
print(rows, clock, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def sale(_number, chance):
    day, product = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}", f"P{chance.randrange(40)}"
    return f"{day},{chance.choice(REGIONS)},{product},{chance.randint(1, 9)},{chance.randrange(100_000) / 100:.2f}\n"


def order(number, chance):
    day = f"{chance.randint(1, 28):02}/{chance.randint(1, 12):02}/2026"
    moment, amount = f"{day} {chance.randrange(24):02}:{chance.randrange(60):02}", chance.randrange(10**7) / 100
    return f'ORD-{number:07},{moment},Customer {chance.randrange(50_000)},{chance.choice(REGIONS)},"${amount:,.2f}"\n'


FILES = {"sales": ("Day,Region,Product,Units,Amount", sale), "orders": ("Order,Time,Customer,Region,Amount", order)}


def write_files(folder, rows):
    for name, (header, line) in FILES.items():
        chance = random.Random(1)
        with (folder / f"{name}.csv").open("w", encoding="utf-8") as file:
            file.write(f"{header}\n")
            file.writelines(line(number, chance) for number in range(rows))


def measured_build(tree, path, rows):
    # DuckDB may print a progress bar first.
    built, *figures = subprocess.check_output([sys.executable, "-c", BUILD, path], cwd=tree, text=True).split()[-4:]
    assert int(built) == rows
    return list(map(float, figures))


def compare_builds(folder, rows, commit):
    (earlier := folder / "earlier").mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
    lines = []
    for name in FILES:
        rounds = [
            [measured_build(tree, folder / f"{name}.csv", rows) for tree in (ROOT, earlier)] for _ in range(ROUNDS)
        ]
        for at, measure in enumerate(["Clock, s", "Processor, s", "Peak memory, MiB"]):
            now, before = (statistics.median(each[tree][at] for each in rounds) for tree in (0, 1))
            lines.append((name, measure, f"{now:.1f}", f"{before:.1f}", f"{now / before:.2f}"))
    print_table(("File", "", "Now", commit, "Ratio"), lines)


def query_through_the_api(folder):
    path, alone = folder / "sales.csv", duckdb.connect(config={"threads": THREADS})
    load = "CREATE TABLE sales AS FROM read_csv(?, types = {Amount: 'DECIMAL(18,2)'})"
    loading = seconds(lambda: alone.execute(load, [str(path)]).fetchall())
    with Installation(folder / "site") as site:
        api = site.api()
        project = api.new_project()
        api.upload(project, "sales.csv", path.read_bytes())
        building = seconds(lambda: eventually(lambda: ok(api.get(f"/api/projects/{project}/tables"))["tables"], 600))

        def ours():
            return ok(api.post(f"/api/projects/{project}/query", json={"sql": SQL}))["rows"]

        def theirs():
            return alone.execute(SQL).fetchall()

        # The file is still being indexed for search, which takes minutes. That work has a lower priority.
        first = seconds(ours)
        assert ours() == [[region, product, float(total)] for region, product, total in theirs()]
        through_us, by_itself = medians_in_turn([ours, theirs], 51)
    lines = [
        ("From the upload to a table", ms(building), ms(loading), f"{building / loading:.1f}×"),
        ("First query, with the child's start", ms(first), ms(by_itself), f"{first / by_itself:.1f}×"),
        ("Later queries", ms(through_us), ms(by_itself), f"{through_us / by_itself:.1f}×"),
    ]
    print_table(("", "Through the API", "DuckDB alone", "Ratio"), lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--against", metavar="COMMIT")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_files(folder := Path(scratch), options.rows)
        if options.against:
            compare_builds(folder, options.rows, options.against)
        query_through_the_api(folder)


if __name__ == "__main__":
    main()
