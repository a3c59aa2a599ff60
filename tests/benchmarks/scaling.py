"""How cost grows with the size of a file, of a shelf, and of the crowd."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks.measure import MIB, medians_in_turn, ms, peak_growth, print_table, prose, seconds
from tests.benchmarks.search import filled
from tests.client import Api, eventually, frames, message, ok
from tests.scripted_model import Gate, says

LOG_IN = """
from django.contrib.auth import get_user_model
from django.test import Client
client = Client()
client.force_login(get_user_model().objects.get(username={username!r}))
print(client.session.session_key)
"""


def browser_of(site, username):
    client = Api(site.url)
    client.cookies["sessionid"] = site.manage("shell", "-c", LOG_IN.format(username=username)).stdout.split()[-1]
    return client


def fetch(client, path):
    assert client.get(path).status_code == 200, path


def big_files(site):
    api = site.api("big")
    project, pid, content = api.new_project(), site.process.pid, os.urandom(50 * MIB)
    fetch(api, f"/api/projects/{project}/documents/{api.upload(project, 'warm-up.bin', content[:MIB])}/content")
    with peak_growth(pid) as uploading:
        document = api.upload(project, "big.bin", content)
    with peak_growth(pid) as downloading:
        assert api.get(f"/api/projects/{project}/documents/{document}/content").content == content
    rows = [("50 MiB upload", f"+{uploading[0]:.1f} MiB"), ("50 MiB download", f"+{downloading[0]:.1f} MiB")]

    document = api.upload(project, "big.txt", (prose(100_000, "上海 café", 0) + "\n") * 499)
    total = eventually(lambda: api.text(project, document).json().get("total_chars"), seconds=300)
    eventually(lambda: not api.search(project, "x")["pending"], seconds=900)
    path = f"/api/projects/{project}/documents/{document}/text?offset="
    first, last = medians_in_turn([partial(fetch, api, f"{path}{offset}") for offset in (0, total - 8000)], 31)
    rows.append(("Last 8,000 characters of a 50 MB text", f"{last / first:.2f}× the first ({ms(first)})"))
    print_table(("Work", "Web process"), rows)


def admit(api, project):
    """The time to start a run; its answer is waited for outside the measurement."""
    thread, started = api.new_thread(project), []
    took = seconds(lambda: started.append(api.start(thread)))
    api.join(thread, started[0])
    return took


def big_shelves(site):
    users = [(site.api(name), browser_of(site, name), count) for name, count in (("few", 1000), ("many", 10_000))]
    shelves = [(api, browser, filled(api, count)) for api, browser, count in users]
    costs = {
        "List page, API": medians_in_turn(
            [partial(fetch, a, f"/api/projects/{p}/documents") for a, _, p in shelves], 31
        ),
        "Documents tab": medians_in_turn(
            [partial(fetch, b, f"/workspace/projects/{p}/documents") for _, b, p in shelves], 31
        ),
        "Run admission": [
            sorted(column)[15]
            for column in zip(*([admit(a, p) for a, _, p in shelves] for _ in range(31)), strict=True)
        ],
    }
    for api, _browser, project in shelves:
        ok(api.delete(f"/api/projects/{project}"), 204)
        api.trashed()
    time.sleep(5)  # The first listing starts a storage scan in the background.
    costs["Trash page"] = medians_in_turn(
        [partial(fetch, browser, "/workspace/trash") for _, browser, _ in shelves], 31
    )
    rows = [(name, ms(few), f"{many / few:.2f}×") for name, (few, many) in costs.items()]
    print_table(("Work", "1,000 documents", "10,000"), rows)


def many_streams(site, model, count=100, words=100):
    api, browser = site.api("crowd"), browser_of(site, "crowd")
    project, gates = api.new_project(), [Gate() for _ in range(count)]
    model.will(*(says(gate, *["word ", 0.1] * words) for gate in gates))
    page = partial(fetch, browser, f"/workspace/projects/{project}")

    def answer(thread):
        body = message("Go on.") | {"stream_mode": "messages-tuple"}
        with (
            Api(site.url, api.token) as own,
            own.stream("POST", f"/api/threads/{thread}/runs/stream", json=body) as sse,
        ):
            return "".join(data[0]["content"] for name, data, _id in frames(sse) if name == "messages")

    threads = [api.new_thread(project) for _ in range(count)]
    [quiet] = medians_in_turn([page], 15)
    with ThreadPoolExecutor(count) as pool:
        answers = [pool.submit(answer, thread) for thread in threads]
        eventually(lambda: all(gate.reached.is_set() for gate in gates), seconds=50)
        for gate in gates:
            gate.open()
        loads = []
        while not any(future.done() for future in answers):
            loads.append(seconds(page))
            time.sleep(0.1)
    whole = sum(not future.exception() and future.result() == "word " * words for future in answers)
    loads.sort()
    row = (f"{whole} of {count}", ms(quiet), ms(loads[len(loads) // 2]), ms(loads[-1]))
    print_table(("Answers streamed at once, whole", "Project page, quiet", "Meanwhile, median", "Slowest"), [row])
