"""Everyday work, timed over HTTP. The products take turns, so that the machine's drift falls on each alike.

Each measure gives its rows: a name, and one figure for each product.
"""

import statistics
import time
from contextlib import ExitStack
from functools import partial
from itertools import count

from tests import samples
from tests.benchmarks.measure import ms, print_table, proportional_memory, prose, seconds
from tests.benchmarks.products import seconds_to_first_word
from tests.client import Api

SETTLE_SECONDS = 10
SECONDS_BETWEEN_TURNS = 0.3
MEMORY = ("Idle memory after the start (PSS)", "Memory after all this work (PSS)")


def in_turn(measures, turns, times, pause=SECONDS_BETWEEN_TURNS):
    """The results of each measure, which is taken `times` in a row in each of its turns."""
    results = [[] for _ in measures]
    for _ in range(turns):
        for measure, taken in zip(measures, results, strict=True):
            taken += [measure() for _ in range(times)]
            time.sleep(pause)  # A product may go on working after it has answered.
    return results


def medians(results):
    return [statistics.median(taken) for taken in results]


def timed(work, *arguments):
    return partial(seconds, partial(work, *arguments))


def uploads(store, shelf, files, *more):
    """Times the upload of the next file with each call."""
    left = iter(files)
    return lambda: seconds(partial(store, shelf, *next(left), *more))


def memory_of(products):
    return [proportional_memory(product.process.pid) for product in products]


def starts(products):
    first, later = [], []
    for product in products:
        first.append(seconds(product.start))
        product.stop()
        later.append(seconds(product.start))
        time.sleep(SETTLE_SECONDS)
    return {"First start to first 200": first, "Start to first 200": later, MEMORY[0]: memory_of(products)}


def short_texts(products):
    files = [(f"{n}.txt", prose(10_240, "TEXTMARK", n).encode()) for n in range(21)]
    measures = [uploads(each.store_and_read, each.new_shelf("Texts"), files, "TEXTMARK") for each in products]
    return {"10 KB text, upload until readable": medians(in_turn(measures, 3, 7))}


def first_token(products, model):
    question = {"messages": [{"role": "user", "content": "Who pays?"}]}
    direct = partial(seconds_to_first_word, Api(model.url), "/chat/completions", question)

    def added_wait(product):
        shelf = product.new_shelf("Chat")
        product.store(shelf, "brief.txt", prose(10_240, "TEXTMARK", 0).encode())
        first_word = product.chat_in(shelf)
        for _ in range(3):
            first_word()
        return lambda: first_word() - direct()

    return {"Wait added before the first token": medians(in_turn([added_wait(each) for each in products], 5, 10))}


def large_shelf(products):
    files = [(f"file-{n}.txt", prose(500, f"needle{n:05}", n).encode()) for n in range(1000)]
    shelves = [(each, each.new_shelf("Large")) for each in products]
    stored = in_turn([uploads(each.store, shelf, files) for each, shelf in shelves], 10, 100)
    return {
        "1,000 small files": [sum(taken) for taken in stored],
        "List 30 of 1,000": medians(in_turn([timed(each.list, shelf, 30) for each, shelf in shelves], 3, 11)),
        "List all 1,000": medians(in_turn([timed(each.list, shelf, 1000) for each, shelf in shelves], 3, 5)),
        "Search 1,000 files": medians(
            in_turn([timed(each.search, shelf, "needle00123") for each, shelf in shelves], 3, 11)
        ),
    }


def long_pdfs(products):
    seeds = count(1)
    files = [
        (f"{n}.pdf", samples.pdf([prose(3000, f"PAGE{page}END", next(seeds)) for page in range(1, 101)]))
        for n in range(9)
    ]
    measures = [uploads(each.store_and_read, each.new_shelf("PDF"), files, "PAGE100END") for each in products]
    results = in_turn(measures, len(files), 1, pause=2)
    return {
        "100-page PDF, the first after a start": [taken[0] for taken in results],
        "100-page PDF, upload until readable": medians(results),
    }


def everyday_work(products, model):
    with ExitStack() as running:
        for product in products:
            running.callback(product.stop)
        rows = starts(products)
        for product in products:
            product.log_in()
        rows |= short_texts(products) | first_token(products, model) | large_shelf(products) | long_pdfs(products)
        return rows | {MEMORY[1]: memory_of(products)}


def report(titles, rounds):
    """The first product is ours, and each of the others is compared with it."""

    def shown(name, place):
        value = statistics.median(rows[name][place] for rows in rounds)
        return f"{value:,.0f} MiB" if name in MEMORY else f"{value:.2f} s" if value >= 1 else ms(value)

    def compared(name, place):
        ratios = sorted(rows[name][place] / rows[name][0] for rows in rounds)
        return shown(name, place), f"{statistics.median(ratios):.2f}× ({ratios[0]:.2f}–{ratios[-1]:.2f})"

    others = range(1, len(titles))
    header = ("Work", titles[0], *(cell for place in others for cell in (titles[place], "÷ ours (range)")))
    rows = [(name, shown(name, 0), *(cell for place in others for cell in compared(name, place))) for name in rounds[0]]
    print_table(header, rows)
