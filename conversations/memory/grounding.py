"""Checks on what the model proposes to remember. Nothing is kept that the user did not say."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel

from agent.reasoning import without_reasoning
from conversations.memory.similarity import FRAMING, key_terms, terms_in
from core.api import is_storable
from projects.memory import MAX_FACT_CHARS

MIN_QUOTE_BYTES = 6
MIN_SHARE_OF_OWN_WORDS = 0.5
# English, German, French, Spanish, Portuguese, Russian, Chinese and Japanese.
FIRST_PERSON = re.compile(
    r"\b(i|me|my|mine|myself|ich|mich|mir|mein\w*|je|j(?=['’])|mon|ma|mes|yo|mi|soy|eu|meu|minha|sou|я|меня|мне|мо[йяи])\b"
    r"|我(?![们們方司])|[私僕](?!たち)",
    re.I,
)
# The model says which kind a quote is, because its first words mislead: "Never Summer is our supplier" is a fact.
NOT_FACTS = {"order": "an order", "request": "a request", "question": "a question"}
QUOTATION_MARKS = str.maketrans("‘’“”", "''\"\"")


class Proposal(BaseModel):
    scope: Literal["personal", "project"]
    quote: str
    kind: Annotated[str, AfterValidator(str.lower)] | None = None
    content: str | None = None
    replaces: str | None = None


def proposals_in(answer: str) -> list[Any]:
    """Raises ValueError unless the answer holds the JSON that was asked for, with or without prose around it."""
    text = without_reasoning(answer)
    start = re.search(r"[{\[]", text)
    try:
        parsed, _end = json.JSONDecoder().raw_decode(text, start.start() if start else 0)
    except RecursionError as error:
        raise ValueError("the answer is nested too deeply") from error
    facts = parsed.get("facts") if isinstance(parsed, dict) else parsed
    if not isinstance(facts, list) or not is_storable(facts):
        raise ValueError('the answer has no list of "facts"')
    return facts


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(QUOTATION_MARKS).casefold().split())


def follows_from(content: str, message: str, replaced: str) -> bool:
    """Small models often put a true quote beside an invented fact, so the fact's own words are checked too."""
    said = f"{message}\n{replaced}"
    if not set(re.findall(r"\d+", comparable(content))) <= set(re.findall(r"\d+", comparable(said))):
        return False
    claimed = terms_in(content) - FRAMING
    return len(claimed & terms_in(said)) >= len(claimed) * MIN_SHARE_OF_OWN_WORDS > 0


def is_about(proposal: Proposal, fact: str) -> bool:
    """Without this check, any true quote would let a confused model erase any fact."""
    return bool(key_terms(f"{proposal.quote}\n{proposal.content or ''}") & key_terms(fact))


def is_personal(proposal: Proposal, *, said_in_a_project: bool) -> bool:
    """A personal fact reaches every project. So in a project, its quote must also be in the first person."""
    return proposal.scope == "personal" and not (said_in_a_project and not FIRST_PERSON.search(proposal.quote))


def reason_to_drop(proposal: Proposal, messages: Sequence[str], replaced: str) -> str | None:
    """Return the reason to drop the proposal, or None to keep it."""
    quote, content = comparable(proposal.quote).strip("\"' .。"), " ".join((proposal.content or "").split())
    sources = [message for message in messages if quote in comparable(message)]
    if len(quote.encode()) < MIN_QUOTE_BYTES or not sources:
        return "quote not found"
    if replaced and not content:
        return None  # "Forget the budget" is a request, and withdraws a fact all the same.
    if proposal.kind in NOT_FACTS:
        return NOT_FACTS[proposal.kind]
    if not content:
        return "empty"
    if len(content) > MAX_FACT_CHARS:
        return "too long"
    if content.endswith(("?", "？")):
        return "a question"
    return None if any(follows_from(content, source, replaced) for source in sources) else "not what was said"
