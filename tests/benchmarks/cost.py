"""What the input of a long chat costs under each provider's cache rule. Each turn has a search, a read and an answer.

python -m tests.benchmarks.cost [--turns 20] [--checkout FOLDER]
"""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests import billing
from tests.benchmarks.measure import print_table, prose
from tests.scripted_claude import calls_on_any_wire, says_on_any_wire
from tests.scripted_model import ScriptedModel
from tests.servers import Installation

DOCUMENTS = 20
# Each has a model's name, the end of the address that chooses the wire format, a rule, and a context size.
CASES = {
    "Anthropic": ("claude-sonnet-5", "/messages", billing.anthropic, 200_000),
    "Claude on OpenRouter": ("anthropic/claude-sonnet-5", "", billing.anthropic, 200_000),
    "OpenAI, GPT-5.6": ("gpt-5.6", "/responses", billing.openai, 200_000),
    "Longest prefix": ("deepseek-chat", "", billing.longest_prefix, 200_000),
    "Longest prefix, small context": ("deepseek-chat", "", billing.longest_prefix, 32_768),
}


def chat(api, model, turns):
    project = api.new_project(instructions=prose(600, "Answer briefly.", seed=0))
    documents = [api.upload(project, f"report-{n}.txt", prose(40_000, f"Report {n}", n)) for n in range(DOCUMENTS)]
    thread = api.new_thread(project)
    for turn in range(turns):
        question = " ".join(prose(80, "What about", seed=100 + turn).split())
        model.will(
            calls_on_any_wire("search_project_documents", query=question),
            calls_on_any_wire("read_project_document", document_id=documents[turn % DOCUMENTS]),
            says_on_any_wire(prose(800, "The answer.", seed=200 + turn)),
        )
        state = api.ask(thread, question)
        assert "__error__" not in state, state["__error__"]
        assert [message["status"] for message in state["messages"] if message["type"] == "tool"][-2:] == ["success"] * 2


def bill_for(checkout, turns, name, ending, rule, context_tokens):
    if ending == "/messages" and not (checkout / "agent/wire/messages.py").exists():
        ending = ""  # Such a release reaches Anthropic through its OpenAI-compatible endpoint.
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedModel()) as model:
        model.has_responses, model.bill = True, billing.Bill(rule)
        model.otherwise_in_background = says_on_any_wire(prose(2000, "Notes.", seed=300))
        variables = {
            "PYTHONPATH": str(checkout),
            "DEERFLOW_MODEL__BASE_URL": model.url + ending,
            "DEERFLOW_MODEL__NAME": name,
            "DEERFLOW_MODEL__CONTEXT_TOKENS": str(context_tokens),
            "DEERFLOW_MEMORY__ENABLED": "false",
            "DEERFLOW_PROJECTS__SUMMARIES_ENABLED": "false",
        }
        command = [sys.executable, str(checkout / "manage.py")]
        with Installation(folder, command=command, **variables) as site, site.api() as api:
            chat(api, model, turns)
        return model.bill


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[2], help="another version to measure")
    options = parser.parse_args()
    rows = []
    for title, case in CASES.items():
        bill = bill_for(options.checkout.resolve(), options.turns, *case)
        tokens, read, paid = (bill.total(name) for name in ("tokens", "read", "paid"))
        figures = (f"{figure:,.0f}" for figure in (case[-1], len(bill.charges), tokens, read, paid))
        rows.append((title, *figures, f"{paid / tokens:.2f}"))
    print_table(("Rule", "Context", "Requests", "Input tokens", "Cached", "Paid for", "Share"), rows)


if __name__ == "__main__":
    main()
