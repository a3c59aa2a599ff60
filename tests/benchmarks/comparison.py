"""Everyday work, timed over HTTP on one product."""

import statistics
import time
from functools import partial

from tests import samples
from tests.benchmarks.measure import median_seconds, ms, print_table, proportional_memory, prose, seconds
from tests.benchmarks.products import seconds_to_first_word
from tests.client import Api

SETTLE_SECONDS = 10
MEMORY = ("Idle memory after the start (PSS)", "Memory after all this work (PSS)")


def everyday_work(product, model):
    figures = {"First start to first 200": seconds(product.start)}
    try:
        product.stop()
        figures["Start to first 200"] = seconds(product.start)
        time.sleep(SETTLE_SECONDS)
        figures[MEMORY[0]] = proportional_memory(product.process.pid)
        product.log_in()

        def until_readable(files, last_marker):
            store = partial(product.store_and_read, product.new_shelf(last_marker))
            return statistics.median(seconds(partial(store, name, content, last_marker)) for name, content in files)

        texts = [(f"{n}.txt", prose(10_240, "TEXTMARK", n).encode()) for n in range(21)]
        figures["10 KB text, upload until readable"] = until_readable(texts, "TEXTMARK")

        shelf = product.new_shelf("Chat")
        product.store(shelf, *texts[0])
        first_word = product.chat_in(shelf)
        question = {"messages": [{"role": "user", "content": "Who pays?"}]}
        direct = partial(seconds_to_first_word, Api(model.url), "/chat/completions", question)
        waits = [first_word() - direct() for _ in range(34)][3:]
        figures["Wait added before the first token"] = statistics.median(waits)

        shelf = product.new_shelf("Large")
        small = [(f"file-{n}.txt", prose(500, f"needle{n:05}", n).encode()) for n in range(1000)]
        figures["1,000 small files"] = seconds(lambda: [product.store(shelf, *file) for file in small])
        figures["List 30 of 1,000"] = median_seconds(partial(product.list, shelf, 30), 31)
        figures["List all 1,000"] = median_seconds(partial(product.list, shelf, 1000), 15)
        figures["Search 1,000 files"] = median_seconds(partial(product.search, shelf, "needle00123"), 31)

        pdfs = [
            (f"{n}.pdf", samples.pdf([prose(3000, f"PAGE{page}END", n * 100 + page) for page in range(1, 101)]))
            for n in range(9)
        ]
        store, times = partial(product.store_and_read, product.new_shelf("PDF")), []
        for name, content in pdfs:
            times.append(seconds(partial(store, name, content, "PAGE100END")))
            time.sleep(2)  # Each product goes on working after the text is readable.
        figures["100-page PDF, the first after a start"] = times[0]
        figures["100-page PDF, upload until readable"] = statistics.median(times)
        figures[MEMORY[1]] = proportional_memory(product.process.pid)
    finally:
        product.stop()
    return figures


def report(ours, peer):
    """Each argument holds one product's figures for each round."""

    def shown(name, rounds):
        value = statistics.median(figures[name] for figures in rounds)
        return f"{value:.0f} MiB" if name in MEMORY else f"{value:.2f} s" if value >= 1 else ms(value)

    def compared(name):
        ratios = [theirs[name] / mine[name] for mine, theirs in zip(ours, peer, strict=True)]
        return shown(name, peer), f"{statistics.median(ratios):.1f}×", f"{min(ratios):.1f}–{max(ratios):.1f}"

    rows = [(name, shown(name, ours), *(compared(name) if peer else ())) for name in ours[0]]
    print_table(("Work", "Ours", *(("Open WebUI", "Theirs ÷ ours", "Range") if peer else ())), rows)
