"""Durations in queries. DuckDB cannot sum them, and its Python client turns ten years into 3,600 days."""

import json
from typing import Any

from documents.tables.engine.database import Database, rows_of
from documents.tables.engine.statement import nodes_in, syntax_tree


def expression_tree(database: Database, expression: str) -> dict[str, Any]:
    return dict(syntax_tree(database, f"SELECT {expression}")["statements"][0]["node"]["select_list"][0])


def called_on(database: Database, call: str, argument: dict[str, Any]) -> dict[str, Any]:
    """The tree of `call`, with `argument` in place of its only column."""
    tree = expression_tree(database, call)
    column = next(node for node in nodes_in(tree) if node.get("type") == "COLUMN_REF")
    column.clear()
    column.update(argument, alias="")
    return tree


def with_sum_of_microseconds(database: Database, sql: str, position: int) -> str | None:
    """Rewrite the sum() at this position, keeping its DISTINCT, FILTER and OVER. None if there is no such call."""
    tree = syntax_tree(database, sql)
    for node in nodes_in(tree):
        if node.get("query_location") == position and node.get("function_name") == "sum":
            [argument] = node["arguments"]
            alias = node["alias"] or f"sum({'.'.join(argument['expression'].get('column_names', ['duration']))})"
            argument["expression"] = called_on(database, "epoch_us(x)", argument["expression"])
            total = called_on(database, "to_microseconds(x::BIGINT)", node)
            node.clear()
            node.update(total, alias=alias)
            return str(rows_of(database, "SELECT json_deserialize_sql(?)", json.dumps(tree))[0][0])
    return None
