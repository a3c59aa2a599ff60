import random
import statistics
import threading
import time
from contextlib import contextmanager, suppress

import psutil

MIB = 1024 * 1024
VOCABULARY = (
    "the a of and to in for with on by harbour cargo freight permit tariff survey timber granite ledger audit "
    "tender clause notice vendor depot voyage season forecast payment warranty inspection delivery"
)


def prose(size, marker, seed):
    """About `size` characters of sentences, starting with `marker`."""
    chance, words = random.Random(seed), VOCABULARY.split()
    lines = [marker, *(" ".join(chance.choices(words, k=11)).capitalize() + "." for _ in range(size // 50))]
    return "\n".join(lines)[:size]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians_in_turn(works, times):
    """Alternating lets whatever else the machine is doing fall on each alike."""
    rounds = [[seconds(work) for work in works] for _ in range(times + 3)][3:]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def family(pid):
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def proportional_memory(pid):
    """PSS of a process and all its descendants, in MiB."""
    total = 0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / MIB


@contextmanager
def peak_growth(pid):
    """Yields a list whose one item ends up as the most that the process's resident memory grew, in MiB."""
    process, done, growth = psutil.Process(pid), threading.Event(), [0.0]
    before = process.memory_info().rss

    def watch():
        while not done.wait(0.002):
            growth[0] = max(growth[0], (process.memory_info().rss - before) / MIB)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield growth
    finally:
        done.set()
        watcher.join()


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def ms(duration):
    return f"{duration * 1000:.1f} ms"
