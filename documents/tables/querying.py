"""Running one SELECT over a catalogue's tables."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from core.errors import Unprocessable
from documents.models import TableState
from documents.readers.results import Cause, Refusal
from documents.search.collection import Files
from documents.storage import store
from documents.tables import catalog
from documents.tables.catalog import Catalog, Table
from documents.tables.engine import limits
from documents.tables.pool import pool

NEAREST_TABLES = 5
NEAREST_COLUMNS = 30
CONSIDERED_FOR_HINTS = 1000


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    tables: list[Table]


def named_in(sql: str, tables: Mapping[str, Table]) -> dict[str, Table]:
    """Only these are loaded. A name that merely occurs in a string does no harm."""
    words = set(re.findall(r"[\w\x80-\U0010ffff]+", sql.casefold())) | set(re.findall(r"\w+", sql.casefold()))
    return {name: table for name, table in tables.items() if name.casefold() in words}


def stopped(cause: Cause, seconds: int) -> Unprocessable:
    if cause == Cause.TOO_SLOW:
        message = _("The query was stopped at its time limit of %(seconds)d seconds. Check its joins, or narrow it.")
        return Unprocessable(message % {"seconds": seconds})
    if cause == Cause.TOO_LARGE:
        message = _("The query was stopped at its memory limit of %(size)s. Check its joins, or narrow it.")
        return Unprocessable(message % {"size": filesizeformat(limits.MEMORY_BYTES)})
    return Unprocessable(_("The query stopped unexpectedly, perhaps at its memory limit. Narrow it, and try again."))


def ask_child(owner_id: str, tables: Mapping[str, Table], sql: str, **options: Any) -> dict[str, Any]:
    if len(sql) > limits.SQL_CHARACTERS:
        raise Unprocessable(_("A query can have %(limit)d characters.") % {"limit": limits.SQL_CHARACTERS})
    keys = {name: table.key for name, table in tables.items()}
    request = {"sql": sql, "tables": keys, **options}
    if not connection.in_atomic_block:
        connection.close()  # A query can take long, and there are fewer connections than requests.
    try:
        with pool.borrow(owner_id, keys) as child, ExitStack() as copies:
            reply = child.ask(request)
            if "needs_paths" in reply:
                paths = {name: str(copies.enter_context(store().local_copy(key))) for name, key in keys.items()}
                reply = child.ask(request | {"paths": paths})
            return reply
    except FileNotFoundError:
        return {"lost": True}
    except Refusal as refusal:
        raise stopped(refusal.cause, options.get("cpu_seconds", limits.CPU_SECONDS_PER_CALL)) from None


def nearest(wanted: str, names: Iterable[str], count: int) -> list[str]:
    def likeness(name: str) -> tuple[bool, float]:
        return wanted in name.casefold(), difflib.SequenceMatcher(None, wanted, name[:100].casefold()).ratio()

    return sorted(list(names)[:CONSIDERED_FOR_HINTS], key=likeness, reverse=True)[:count]


def hints(wanted: str, tables: Mapping[str, Table]) -> str:
    """The nearest tables, and the columns of the first few."""
    wanted, listed = wanted[:100].casefold(), []
    for place, name in enumerate(nearest(wanted, tables, NEAREST_TABLES)):
        columns = ", ".join(f'"{each}"' for each in nearest(wanted, tables[name].entry["columns"], NEAREST_COLUMNS))
        listed.append(f"{name} ({columns})" if place < 3 else name)
    return (
        _("Nearest tables and columns: %(names)s") % {"names": "; ".join(listed)}
        if listed
        else _("There are no tables here.")
    )


def rejection(reply: Mapping[str, str], named: Mapping[str, Table], known: Catalog) -> Unprocessable:
    kind, detail = reply["rejected"], reply["detail"]
    if kind == "no_table":
        pending = _("Some files are still being read.") if known.pending else ""
        missing = _("There is no table “%(name)s”.") % {"name": detail[:100]}
        return Unprocessable(" ".join(filter(None, [missing, pending, hints(detail, known.tables)])))
    if kind == "sql":
        wanted = re.search('"([^"]+)"', detail)
        return Unprocessable(f"{detail}\n{hints(wanted[1] if wanted else '', named or known.tables)}")
    messages = {
        "not_a_select": _(
            "Only one SELECT can be run. It cannot change, copy or load anything, and PIVOT needs IN (…)."
        ),
        "function": _("%(name)s() cannot be used here. A query reads only these tables."),
        "row_too_large": _("One row of the result is larger than the limit of %(size)s."),
        "download_too_large": _("A download can have %(rows)s rows and %(download)s. Narrow the query."),
        "cell_too_long": _("A cell is longer than a spreadsheet holds. Download it as CSV."),
    }
    sizes = {"size": filesizeformat(limits.RESULT_BYTES), "download": filesizeformat(limits.DOWNLOAD_BYTES)}
    return Unprocessable(messages[kind] % {"name": detail[:100], "rows": f"{limits.DOWNLOAD_ROWS:,}", **sizes})


def answered(
    owner_id: str, collections: Sequence[Files], sql: str, give_up: Callable[[], bool], **options: Any
) -> tuple[dict[str, Any], dict[str, Table]]:
    """Tables that are not yet built, or whose stored copy is lost, are waited for only if the query needs them."""
    known = catalog.as_it_stands(collections)
    reply = ask_child(owner_id, named := named_in(sql, known.tables), sql, **options)
    if "lost" in reply:
        for file in {table.file for table in named.values()}:
            type(file).rows().filter(pk=file.pk).update(table_state=TableState.DUE)
    if "lost" in reply or (known.pending and reply.get("rejected") == "no_table"):
        known = catalog.built(collections, give_up)
        reply = ask_child(owner_id, named := named_in(sql, known.tables), sql, **options)
    if "lost" in reply:
        raise Unprocessable(_("A table was removed or rebuilt during the query. Try again."))
    if "rejected" in reply:
        raise rejection(reply, named, known)
    return reply, named


def query(owner_id: str, collections: Sequence[Files], sql: str, give_up: Callable[[], bool] = lambda: False) -> Result:
    reply, named = answered(owner_id, collections, sql, give_up)
    return Result(reply["columns"], reply["rows"], reply["truncated"], [named[name] for name in reply["used"]])


def write_result(owner_id: str, collections: Sequence[Files], sql: str, target: Path, file_format: str) -> None:
    options = {"target": str(target), "format": file_format, "cpu_seconds": limits.CPU_SECONDS_PER_DOWNLOAD}
    answered(owner_id, collections, sql, lambda: False, **options)
