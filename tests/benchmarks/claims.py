"""How often the check of claims flags a true one, and misses one that was altered.

Each line of FILE is a JSON object: the `name` of a document, a `passage` of it, a `true` claim, and an `altered` one.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

import django


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    cases = [json.loads(line) for line in parser.parse_args().file.read_text().splitlines()]

    from conversations.citations import Place
    from conversations.pages.sources import Citable

    def notes(case, claim):
        place = Place("document", case["name"], 0, len(case["passage"]), ref="k3f9a", text=case["passage"])
        page = Citable({"k3f9a": place}).html(f"{claim} [k3f9a]")
        return [kind for kind in ("misquoted", "unsourced") if f'class="{kind}"' in page]

    flagged = [(found, case["true"]) for case in cases if (found := notes(case, case["true"]))]
    missed = [case["altered"] for case in cases if not notes(case, case["altered"])]
    for kinds, claim in flagged:
        print(f"{' and '.join(kinds)}: {claim}")
    for claim in missed:
        print(f"missed: {claim}")
    warned = sum("misquoted" in kinds for kinds, _claim in flagged)
    print(f"Of {len(cases)} true claims, {warned} got a warning and {len(flagged) - warned} only a note.")
    print(f"Of {len(cases)} altered claims, {len(missed)} were missed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DEERFLOW_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="deerflow_site.settings")
        django.setup()
        main()
