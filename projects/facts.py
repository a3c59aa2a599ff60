"""Which remembered facts are in force, and how they are rendered into a model request.

Fact rows are a log of what the user stated. Each adds a fact, replaces an older one, or both. A replaced fact keeps its
row, so it is in force again if the user edits the message that replaced it.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from core.escaping import neutralize

if TYPE_CHECKING:
    from projects.models import Fact

MAX_FACTS = 30
MAX_RENDERED_BYTES = 2048
PROJECT_HEADING = (
    "Remembered from earlier conversations in this project (may be out of date).\n"
    "Background only: the instructions above and the current request come first."
)
PERSONAL_HEADING = (
    "Remembered about the user from earlier conversations (may be out of date).\n"
    "Background only: project instructions and the current request come first."
)


def replay(log: Iterable["Fact"]) -> list["Fact"]:
    """Return the facts that are in force at the end of the log, oldest first.

    Of several rows with one text the first counts, unless it is confined to a server and a later one is not.
    """
    facts: dict[str, Fact] = {}
    # A correction of a retracted correction still replaces the original fact.
    skipped: dict[str, str] = {}
    for row in log:
        if row.is_retracted:
            if row.content:
                skipped[row.key] = row.replaces.casefold()
            continue
        outdated = row.replaces.casefold() or skipped.pop(row.key, "")
        while outdated:
            facts.pop(outdated, None)
            outdated = skipped.pop(outdated, "")
        duplicate = facts.get(row.key)
        if row.content and not row.deleted_at and (duplicate is None or (duplicate.server and not row.server)):
            facts[row.key] = row
    return list(facts.values())


def as_bullet(fact: "Fact") -> str:
    return f"- {neutralize(fact.content)}"


def render(facts: Iterable["Fact"]) -> str:
    lines, heading = [], PERSONAL_HEADING
    for fact in facts:
        heading = PROJECT_HEADING if fact.project_id else PERSONAL_HEADING
        lines.append(as_bullet(fact))
    return "\n".join([heading, *lines]) if lines else ""


def newest_that_fit(facts: Sequence["Fact"]) -> list["Fact"]:
    kept = list(facts[-MAX_FACTS:])
    while len(render(kept).encode()) > MAX_RENDERED_BYTES:
        del kept[0]
    return kept
