"""What a query may be. The database is locked down too, but by itself would still let a statement change its tables."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from documents.tables.engine.database import Database, rows_of

Node = dict[str, Any]

READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
# DuckDB's views of its settings and its catalogue. A name from a WITH would open them outside that WITH.
OWN_VIEWS = ("duckdb_", "sqlite_", "pragma_", "pg_")
FORBIDDEN_FUNCTIONS = {
    "current_setting",
    "getvariable",
    "sleep_ms",
    "pg_sleep",
    "write_log",
    "setseed",
    "json_serialize_plan",
}


class Rejected(Exception):
    """`kind` is put into words by documents.tables.querying."""

    def __init__(self, kind: str, detail: str = "", *, table: str = "") -> None:
        self.kind, self.detail, self.table = kind, detail, table


def nodes_in(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            yield node
        waiting += node.values() if isinstance(node, dict) else node if isinstance(node, list) else []


def syntax_tree(database: Database, sql: str) -> dict[str, Any]:
    [(serialized,)] = rows_of(database, "SELECT json_serialize_sql(?)", sql)
    return dict(json.loads(serialized))


def checked(
    database: Database, sql: str, tables_here: Collection[str], columns: Collection[str]
) -> tuple[str, set[str]]:
    """The statement to run, and the names of the tables that it reads."""
    tree = syntax_tree(database, sql)
    if tree.get("error_type") == "parser":
        raise Rejected("sql", tree["error_message"])
    if tree["error"] or len(tree["statements"]) != 1:
        raise Rejected("not_a_select")
    nodes = list(nodes_in(tree))
    for node in nodes:
        kind = str(node.get("type"))
        if (kind.endswith("_NODE") and kind not in READING_NODES) or (kind == "SHOW_REF" and not node.get("query")):
            raise Rejected("not_a_select")
        called = str((node["function"] if kind == "TABLE_FUNCTION" else node).get("function_name")).lower()
        if called in FORBIDDEN_FUNCTIONS or (kind == "TABLE_FUNCTION" and called not in TABLE_FUNCTIONS):
            raise Rejected("function", called)

    was_respelt = respell(nodes, {*tables_here, *columns})
    own = {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", [])}
    tables = [node for node in nodes if node.get("type") == "BASE_TABLE"]
    for table in tables:
        name = table["table_name"].lower()
        is_known = name in tables_here or (name in own and not name.startswith(OWN_VIEWS))
        if not is_known or table["schema_name"] not in {"", "main"}:
            raise Rejected("no_table", table["table_name"])
    if was_respelt:
        [(sql,)] = rows_of(database, "SELECT json_deserialize_sql(?)", json.dumps(tree))
    return sql, {table["table_name"].lower() for table in tables} & set(tables_here)


def respell(nodes: list[dict[str, Any]], names: Collection[str]) -> bool:
    """DuckDB ignores letter case only in A to Z."""
    spellings = {name.casefold(): name for name in names if not name.isascii()}

    def spelt(name: str) -> str:
        return name if name in names else spellings.get(name.casefold(), name)

    changed = False
    for node in nodes if spellings else []:
        before = node.get("column_names"), node.get("table_name")
        if node.get("type") == "COLUMN_REF":
            node["column_names"] = list(map(spelt, node["column_names"]))
        elif node.get("type") == "BASE_TABLE":
            node["table_name"] = node["qualified_name"]["path"][-1] = spelt(node["table_name"])
        changed |= before != (node.get("column_names"), node.get("table_name"))
    return changed
