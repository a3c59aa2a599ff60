"""Kills the real server at random moments under mixed writes, and checks that it kept what it acknowledged.

    python -m tests.crash [--kills 50] [--seed 1]

DEERFLOW_TEST_DATABASE_URL and DEERFLOW_TEST_STORAGE_URL choose PostgreSQL and S3, as for the tests.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil

from tests.client import Api, ok
from tests.crash.jobs import COLLEAGUE
from tests.crash.writer import ARCHIVE, Writer
from tests.reviews.reviewing import is_review_call, knowing
from tests.scripted_model import ScriptedModel, calls, says
from tests.servers import Installation
from tests.transfer.archives import manifest_of, unzipped

WRITERS = 4
LOG_IN = """
from django.contrib.auth import get_user_model
from django.test import Client
client = Client()
client.force_login(get_user_model().objects.get(username="owner"))
print(*(f"{name}={cookie.value}" for name, cookie in client.cookies.items()))
"""


def logged_in(site):
    """Notes are saved through the pages, which take a session instead of a token."""
    session, secret = site.manage("shell", "-c", LOG_IN).stdout.split()[-1], "a" * 32
    headers = {"Cookie": f"{session}; csrftoken={secret}", "X-CSRFToken": secret}
    return httpx.Client(base_url=site.url, headers=headers, timeout=120, trust_env=False)


def model_reply(request):
    """A review gets its answers, and a question is a tool call to make, or else is written into a Word file."""
    if is_review_call(request):
        return knowing()(request)
    last = request["messages"][-1]
    if last["role"] == "tool":
        return says("Done.")
    if last["content"].startswith("["):
        tool, arguments = json.loads(last["content"])
        return calls(tool, **arguments)
    return calls("write_output_file", name="a.docx", content=last["content"])


def check_imports(api, counts):
    """Each imported project is whole, and no acknowledged one is missing."""
    manifest = manifest_of(unzipped(ARCHIVE))
    expected = len(manifest["documents"]), len(manifest["conversations"])
    projects = [
        each["id"] for each in ok(api.get("/api/projects"))["projects"] if each["name"] == manifest["project"]["name"]
    ]
    for project in projects:
        threads = ok(api.post("/api/threads/search", json={"project_id": project}))
        is_whole = (len(api.shelf(project)), len(threads)) == expected
        counts["half-done writes"] += not (
            is_whole and any(api.thread(each["thread_id"])["values"]["messages"] for each in threads)
        )
    counts["lost"] += max(counts["acknowledged imports"] - len(projects), 0)


def kill_with_children(site):
    processes = [psutil.Process(site.process.pid)]
    processes += processes[0].children(recursive=True)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    site.process.wait(30)


def run(folder, kills, seed):
    chance, model = random.Random(seed), ScriptedModel()
    model.otherwise = model_reply
    with Installation(folder, model=model) as site, ThreadPoolExecutor(WRITERS) as pool:
        site.api(COLLEAGUE).close()
        with site.api() as first:
            writers = [
                Writer(Api(site.url, first.token), logged_in(site), f"{seed}-{number}") for number in range(WRITERS)
            ]
        for kill in range(1, kills + 1):
            writing = [pool.submit(writer.write_until_cut_off) for writer in writers]
            try:
                for writer in writers:
                    writer.has_written.wait(60)
                time.sleep(chance.uniform(0.05, 1.5))
            finally:
                kill_with_children(site)
            for writer, done in zip(writers, writing, strict=True):
                done.result()
                writer.has_written.clear()
            site.start()
            list(pool.map(Writer.check, writers))
            print(f"kill {kill} of {kills}", file=sys.stderr, flush=True)
        report = site.manage("check_shelf", "--hash", check=False)
        print(f"check_shelf --hash: {report.stdout.strip()}")
        for check in (Writer.check_every_byte, Writer.check_tables, Writer.check_chats, Writer.check_jobs):
            list(pool.map(check, writers))
        counts = Counter(kills=kills)
        for writer in writers:
            counts.update(writer.counts)
        check_imports(writers[0].api, counts)
        # The connection makes one call at a time, so a kill can cut off only one.
        repeated = sum(map(is_review_call, model.requests)) - sum(each.reviews.calls_needed() for each in writers)
        counts["review calls repeated"] = max(repeated, 0)
        counts["lost"] += max(repeated - kills, 0)
    for name, count in counts.items():
        print(f"{name}: {count}")
    return int(bool(report.returncode or counts["lost"] or counts["damaged"] or counts["half-done writes"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="deerflow-crash-", ignore_cleanup_errors=True) as scratch:
        sys.exit(run(scratch, options.kills, options.seed))
