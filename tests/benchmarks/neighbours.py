"""What one user's heavy work costs another user who only adds a small file now and then."""

import io
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count

from tests import samples
from tests.benchmarks.measure import MIB, ms, print_table, prose, seconds
from tests.client import eventually, ok
from tests.scripted_model import says
from tests.transfer.archives import with_one_chat

PATIENCE = 900
STRETCH_SECONDS = 10
QUIET_STRETCHES = 6
numbers = count()


def light_use(api, project, is_over):
    """The time of each write, and of each file from its upload until it is found."""
    writes, searchable = [], []
    while not is_over() or not searchable:
        word, began = f"word{next(numbers):06}", time.perf_counter()
        # A file in UTF-16 goes through the task queue.
        writes.append(seconds(lambda word=word: api.upload(project, "a.txt", word.encode("utf-16"))))
        while not api.search(project, word)["results"]:
            assert time.perf_counter() - began < PATIENCE
            writes.append(seconds(lambda: ok(api.patch(f"/api/projects/{project}", json={"name": "Light"}))))
            time.sleep(0.05)
        searchable.append(time.perf_counter() - began)
        time.sleep(0.2)
    return writes, searchable


def wait_until_searchable(api, project):
    while api.search(project, "unheard")["pending"]:
        time.sleep(1)


def large_csv():
    chance = random.Random(1)
    rows = (
        f"{number},{chance.randrange(10**6)}.{chance.randrange(100)},{prose(60, 'row', number % 999)!r}"
        for number in count()
    )
    lines, size = ["id,amount,note"], 0
    while size < 48 * MIB:
        lines.append(next(rows))
        size += len(lines[-1]) + 1
    return "\n".join(lines).encode()


def heavy_jobs(api, model):
    """Large bodies are sent in pieces: copying one whole would hold up the light user's client, in this process."""
    project, table, archive = api.new_project(), large_csv(), with_one_chat(api, [prose(300, "Note", 1)] * 100_000)
    reports = [samples.pdf([prose(2500, f"Report {number}", page) for page in range(60)]) for number in range(30)]

    def add_table():
        api.upload(project, "table.csv", io.BytesIO(table))
        wait_until_searchable(api, project)

    def purge_table():
        api.trash(project, api.shelf(project)[0]["id"])
        ok(api.post("/api/trash/purge", timeout=PATIENCE))

    def import_messages():
        ok(api.post("/api/projects/import", files={"file": ("export.zip", io.BytesIO(archive))}, timeout=PATIENCE), 201)

    def add_reports():
        for report in reports:
            api.upload(project, "report.pdf", report)
        wait_until_searchable(api, project)

    def remember_slowly():
        model.otherwise_in_background, asked = says(2.0, '{"facts": []}'), len(model.background_requests)
        for _ in range(6):
            api.ask(api.new_thread(project), "The kiln arrives in June.")
        eventually(lambda: len(model.background_requests) == asked + 6, PATIENCE)

    return {
        "Adding a 50 MB CSV": add_table,
        "Purging it": purge_table,
        "Importing 100,000 messages": import_messages,
        "Adding 30 PDFs of 60 pages": add_reports,
        "Six memory extractions on a slow model": remember_slowly,
    }


def figures_of(*stretches):
    writes, searchable = (list(chain(*each)) for each in zip(*stretches, strict=True))
    return max(writes), statistics.median(writes), max(searchable)


def beside_heavy_work(site, model):
    light, jobs = site.api("light"), heavy_jobs(site.api("heavy"), model)
    project, rows = light.new_project(), []
    light_use(light, project, lambda: True)
    with ThreadPoolExecutor(1) as pool:
        pauses = (pool.submit(time.sleep, STRETCH_SECONDS) for _ in range(QUIET_STRETCHES))
        quiet = [light_use(light, project, pause.done) for pause in pauses]
        for name, job in jobs.items():
            took = pool.submit(seconds, job)
            busy = figures_of(light_use(light, project, took.done))
            # The longer one watches, the slower the slowest, so the quiet time is about as long as the job.
            usual = figures_of(*quiet[: max(round(took.result() / STRETCH_SECONDS), 1)])
            cells = (f"{ms(value)} ({value / base:.1f}×)" for value, base in zip(busy, usual, strict=True))
            rows.append((name, f"{took.result():.0f} s", *cells))
    print_table(("The other user's job", "It took", "Slowest write", "Median write", "Slowest file until found"), rows)
