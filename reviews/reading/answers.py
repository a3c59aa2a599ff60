"""Reads the answers out of a model's reply."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from agent.reasoning import without_reasoning
from agent.reply import Reply, well_formed_json
from reviews.models import Column
from reviews.values import comparable

# Without a quote, these words mean that the text has no answer. So does "no", which a silent text cannot prove.
NOTHING = re.compile(r"|null|none|n/?a|unknown|false|no|not (in this text|found|stated|specified|mentioned)\.?")
MAX_ANSWERS_PER_COLUMN = 20


class Answer(NamedTuple):
    """The value is None for a clause that bears on the question, but gives no value."""

    value: Any
    quote: str


def objects_in(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Models wrap the list in various ways, or write it as JSON inside a string."""
    if isinstance(value, dict) and "column" in value:
        yield value
    elif depth > 5:
        return
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from objects_in(each, depth + 1)
    elif isinstance(value, str) and (start := re.search(r"[{\[]", value)):
        with suppress(ValueError, RecursionError):
            parsed, _end = json.JSONDecoder(strict=False, parse_constant=str).raw_decode(value, start.start())
            yield from objects_in(well_formed_json(parsed), depth + 1)


def answers_in(reply: Reply, columns: Sequence[Column]) -> dict[str, list[Answer]]:
    """Map each column's id to its answers, which are none for "not in this text". A skipped column is missing."""
    ids = {comparable(column.name): column.pk for column in columns}
    answers: dict[str, list[Answer]] = {}
    for given in objects_in([call.arguments for call in reply.tool_calls] or without_reasoning(reply.content)):
        if (column_id := ids.get(comparable(str(given["column"])))) is None:
            continue
        value, quote = given.get("value"), given.get("quote")
        quote = " … ".join(map(str, quote)) if isinstance(quote, list) else str(quote or "").strip()
        quote = "" if NOTHING.fullmatch(quote.lower()) else quote
        if "value" not in given and quote:
            continue
        of_column = answers.setdefault(column_id, [])
        is_nothing = value in (None, "", "null") or (not quote and NOTHING.fullmatch(str(value).strip().lower()))
        if (quote or not is_nothing) and len(of_column) < MAX_ANSWERS_PER_COLUMN:
            of_column.append(Answer(None if is_nothing else value, quote))
    return answers
