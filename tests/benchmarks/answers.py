"""How often a real model answers rightly from a shelf: with tools, with the best passages too, and with those alone.

python -m tests.benchmarks.answers BASE_URL MODEL SQUAD_FILE [--context 8192] [--questions 20] [--seed 1] [--ways …]
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

from tests.benchmarks.measure import print_table
from tests.client import eventually, message
from tests.servers import Installation

WAYS = {
    "tools": {"tools": True, "search_first": False},
    "both": {"tools": True, "search_first": True},
    "passages": {"tools": False, "search_first": True},
}
SAVE_MODEL = """
from agent.services import save_model
from deerflow_site.accounts.models import User
save_model(User(is_staff=True), **{fields!r})
"""
SETTINGS = {
    "DEERFLOW_MEMORY__ENABLED": "false",
    "DEERFLOW_PROJECTS__SUMMARIES_ENABLED": "false",
    "DEERFLOW_RUNS__MAX_TOOL_ROUNDS": "3",
    "DEERFLOW_RUNS__TIMEOUT_SECONDS": "600",
    "DEERFLOW_MODEL__TIMEOUT_SECONDS": "600",
}
REF = r"[a-z][0-9][a-z0-9]{3}"
# A longer reply is stopped. It may only be copying out the passages.
MAX_ANSWER_CHARS = 400


def words(text):
    kept = [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in ("a", "an", "the")]
    return f" {' '.join(kept)} "


def fill_shelf(api, path):
    project, questions = api.new_project("Reading"), []
    for article in json.loads(path.read_text(encoding="utf-8"))["data"]:
        api.upload(project, f"{article['title']}.txt", "\n\n".join(each["context"] for each in article["paragraphs"]))
        questions += [qa for paragraph in article["paragraphs"] for qa in paragraph["qas"]]
    eventually(lambda: not api.search(project, "x")["pending"], seconds=120)
    return project, questions


def ask_briefly(api, thread, question):
    """Hanging up stops an answer that rambles."""
    body, said = message(question) | {"stream_mode": "messages-tuple"}, 0
    with api.stream("POST", f"/api/threads/{thread}/runs/stream", json=body, timeout=None) as stream:
        for line in stream.iter_lines():
            if line.startswith("data: [") and (chunk := json.loads(line[6:])[0])["type"] == "AIMessageChunk":
                said += len(chunk["content"])
            if said > MAX_ANSWER_CHARS:
                break
    return api.join(thread, api.runs(thread)[0]["run_id"])


def try_question(api, project, qa):
    state = ask_briefly(api, api.new_thread(project), qa["question"])
    last, messages = state["messages"][-1], state["messages"][1:]
    answer = "" if "__error__" in state or last["type"] != "ai" else last["content"]
    given = set(re.findall(rf'ref\\?": \\?"({REF})', json.dumps(messages)))
    has_it = any(words(each["text"]) in words(answer[:MAX_ANSWER_CHARS]) for each in qa["answers"])
    outcome = {
        "has it": has_it,
        "right": has_it and len(answer) <= MAX_ANSWER_CHARS,
        "cited": not given.isdisjoint(re.findall(REF, answer)),
        "used a tool": any(each["type"] == "tool" for each in messages),
    }
    calls = [[call["name"], call["args"]] for each in messages for call in each.get("tool_calls", [])]
    said = [qa["question"], qa["answers"][0]["text"], calls, last["content"][:MAX_ANSWER_CHARS], state.get("__error__")]
    print(json.dumps([outcome, *said], ensure_ascii=False), flush=True)
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("file", type=Path, help="in SQuAD's format; each article becomes a document")
    parser.add_argument("--context", type=int, default=8192)
    parser.add_argument("--questions", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    options = parser.parse_args()
    model = {"base_url": options.base_url, "name": options.model, "context_tokens": options.context}
    rows = []
    with tempfile.TemporaryDirectory() as scratch, Installation(scratch, **SETTINGS) as site:
        api = site.api()
        project, questions = fill_shelf(api, options.file)
        chosen = random.Random(options.seed).sample(questions, options.questions)
        for way in options.ways:
            site.manage("shell", "--command", SAVE_MODEL.format(fields=model | WAYS[way]))
            outcomes = [try_question(api, project, qa) for qa in chosen]
            counts = [sum(outcome[key] for outcome in outcomes) for key in ("has it", "right", "cited", "used a tool")]
            rows.append((way, len(chosen), *counts))
    print_table(("Way", "Questions", "Has the answer", "And is short", "Cited a real ref", "Used a tool"), rows)


if __name__ == "__main__":
    main()
