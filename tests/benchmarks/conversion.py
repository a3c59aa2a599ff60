"""Our conversion against stock markitdown's: python -m tests.benchmarks.conversion [FOLDER]

Needs the `bench` extra. FOLDER holds files and a cases.json such as
{"a.pdf": {"has": ["text"], "lacks": ["other text"]}, "b.pdf": {"refused": "password"}}.
"""

import argparse
import datetime
import io
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from documents.readers.results import Cause, Refusal
from tests import samples
from tests.documents.readers.converting import read

WORDS = "the supplier shall deliver each order within ninety days and notify its buyer of any delay in writing".split()  # noqa: SIM905


def long_pdf() -> bytes:
    chance = random.Random(0)

    def line(number):
        return (
            f"{number}. {' '.join(chance.choices(WORDS, k=13))}"
            if number % 5 == 1
            else " ".join(chance.choices(WORDS, k=14))
        )

    return samples.pdf(["\n".join(map(line, range(1, 49))) for _ in range(100)])


def long_workbook() -> bytes:
    chance = random.Random(0)
    day = datetime.date(2026, 1, 1)
    rows = [
        [
            f"{n:05}",
            *chance.choices(WORDS, k=3),
            day + datetime.timedelta(n % 365),
            n % 97,
            round(n * 1.07, 2),
            f"note {n}",
        ]
        for n in range(20_000)
    ]
    return samples.xlsx([["Code", "Supplier", "City", "State", "Date", "Quantity", "Amount", "Note"], *rows])


def seconds(action, *arguments, **options) -> float:
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def compare(folder: Path) -> bool:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from markitdown import MarkItDown

    stock = MarkItDown()
    print(f"First file, with the child's start: {seconds(read, folder, 'warm.pdf', samples.pdf(['Warm'])):.2f} s")
    met = []
    for label, suffix, data, target in [
        ("100-page PDF", ".pdf", long_pdf(), 30),
        ("20,000-row workbook", ".xlsx", long_workbook(), 8),
    ]:
        ours, theirs = [], []
        for _ in range(3):
            ours.append(seconds(read, folder, f"long{suffix}", data))
            theirs.append(seconds(stock.convert_stream, io.BytesIO(data), file_extension=suffix))
        ratio = median(theirs) / median(ours)
        print(f"{label}: {median(ours):.2f} s, stock {median(theirs):.2f} s, {ratio:.1f}x (target {target}x)")
        met.append(ratio >= target)
    return all(met)


def faults(scratch: Path, file: Path, case: dict) -> list[str]:
    try:
        text = " ".join(read(scratch, file.name, file.read_bytes()).text.split())
    except Refusal as refusal:
        # The site words its refusal of a binary file as advice to attach it.
        word = "attach-to-thread" if refusal.cause is Cause.BINARY else refusal.cause.value
        return [] if case.get("refused") == word else [f"refused as {word}"]
    missing = [f"lacks {wanted!r}" for wanted in case.get("has", []) if wanted not in text]
    unwanted = [f"has {banned!r}" for banned in case.get("lacks", []) if banned in text]
    return missing + unwanted + (["was not refused"] if "refused" in case else [])


def check(scratch: Path, folder: Path) -> bool:
    cases = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    failed = {name: found for name, case in cases.items() if (found := faults(scratch, folder / name, case))}
    for name, found in failed.items():
        print(f"{name}: {', '.join(found)}")
    print(f"{len(cases) - len(failed)} of {len(cases)} cases hold")
    return not failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        results = [compare(Path(scratch)), not folder or check(Path(scratch), folder)]
    sys.exit(not all(results))
