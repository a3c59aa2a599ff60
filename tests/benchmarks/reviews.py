"""A long review against a slow model: its time beside that of the calls alone, and its tokens beside the text's."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.benchmarks.measure import print_table, prose, seconds
from tests.reviews.reviewing import knowing, started

DOCUMENTS, PAGES, PAGE_CHARS, COLUMNS = 1000, 10, 3000, 6
CALLS_AT_ONCE, CALL_SECONDS = 8, 1.0
CHARS_PER_TOKEN = 4
CLAUSES = {f"Term {n}": f"The notice period under schedule {n} is ninety days." for n in range(COLUMNS)}


def contract(number):
    pages = [prose(PAGE_CHARS, f"Contract {number}, page {page}.", f"{number} {page}") for page in range(PAGES)]
    for page, clause in enumerate(CLAUSES.values()):
        pages[-page] += f"\n{clause}"
    return "\n\n".join(pages)


def calls_alone(model, requests):
    with httpx.Client(trust_env=False) as client, ThreadPoolExecutor(CALLS_AT_ONCE) as threads:
        list(threads.map(lambda body: client.post(f"{model.url}/chat/completions", json=body), requests))


def long_review(site, model):
    api, texts = site.api(), [contract(number) for number in range(DOCUMENTS)]
    project = api.new_project(instructions="Answer briefly.")
    for number, text in enumerate(texts):
        api.upload(project, f"contract {number}.txt", text)
    reply, replies = knowing({name: {clause: "90 days"} for name, clause in CLAUSES.items()}), []

    def after_a_second(request):
        replies.append(chunks := reply(request))
        return [CALL_SECONDS, *chunks]

    def run():
        review = started(api, project, [{"name": name, "question": f"How long is {name}?"} for name in CLAUSES])
        while (state := review.get(limit=1))["status"] == "running":
            time.sleep(1)
        assert state["counts"]["found"] == DOCUMENTS * COLUMNS, state["counts"]

    model.otherwise, model.requests = after_a_second, []
    ours = seconds(run)
    requests = list(model.requests)
    tokens = len(json.dumps([requests, replies]).replace("\\n", "\n")) // CHARS_PER_TOKEN
    text_tokens = sum(map(len, texts)) // CHARS_PER_TOKEN
    alone = seconds(lambda: calls_alone(model, requests))
    rows = [
        ("Time, and that of the same calls alone", f"{ours:.0f} s", f"{alone:.0f} s", f"{ours / alone:.2f}×"),
        ("Tokens in and out, and the documents'", f"{tokens:,}", f"{text_tokens:,}", f"{tokens / text_tokens:.2f}×"),
    ]
    print_table((f"{DOCUMENTS:,} documents, {len(requests):,} calls", "The review", "The floor", "Ratio"), rows)
