"""What DuckDB's plan tells about a query: which columns it reads, and whether it takes text for numbers or dates."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from documents.tables.engine import durations
from documents.tables.engine.database import Database, identifier, rows_of
from documents.tables.engine.statement import Node, Rejected, nodes_in, syntax_tree

MARKER = re.compile(r"text column (\d+)")
# These compare their first argument, and these their second.
RANKING = {"min", "max", "median", "greatest", "least", "quantile", "quantile_disc", "percentile_disc"}
RANKING_BY = {"arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by", "arg_min_null", "arg_max_null"}
COMPARISONS = ("COMPARE_LESSTHAN", "COMPARE_GREATERTHAN", "COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN")
# These tidy a text up, and leave it text.
TIDYING = {"trim", "ltrim", "rtrim", "lower", "upper", "lcase", "ucase", "replace", "translate", "nullif"}
TEXT_TYPES = {"varchar", "text", "string"}
MAX_DURATION_SUMS = 50


def plan_of(database: Database, sql: str) -> Node:
    [(serialized,)] = rows_of(database, "SELECT json_serialize_plan(?, skip_empty := true, skip_null := true)", sql)
    return dict(json.loads(serialized))


def planned(database: Database, sql: str) -> tuple[str, Node]:
    """Return the statement to run, and its plan or the error in its place."""
    plan = plan_of(database, sql)
    for _attempt in range(MAX_DURATION_SUMS):
        if "'sum(INTERVAL)'" not in plan.get("error_message", "") or "position" not in plan:
            break
        sql = durations.with_sum_of_microseconds(database, sql, int(plan["position"])) or sql
        plan = plan_of(database, sql)
    return sql, plan


def columns_read(plan: Node, tables: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Return the columns that the plan reads of each table. Without a plan, all columns count as read."""
    if plan["error"]:
        return {name: list(columns) for name, columns in tables.items()}
    read: dict[str, set[int]] = {name: set() for name in tables}
    for node in nodes_in(plan):
        if node.get("type") == "LOGICAL_GET" and (name := node.get("function_data", {}).get("table")) in read:
            read[name].update(column["index"] for column in node.get("column_indexes", []))
    return {name: [column for at, column in enumerate(tables[name]) if at in read[name]] for name in tables}


@contextmanager
def marked(database: Database, columns: Sequence[tuple[str, str]]) -> Iterator[None]:
    """Hide the tables behind empty copies, in which each of these columns has an ENUM type of its own.

    An ENUM binds wherever text does, and the plan carries its type through aliases, joins and subqueries.
    """
    rows_of(database, "BEGIN")
    try:
        for name in dict(columns):
            markers = ", ".join(
                f"NULL::ENUM('text column {number}') AS {identifier(column)}"
                for number, (table, column) in enumerate(columns)
                if table == name
            )
            copy = f"SELECT * REPLACE ({markers}) FROM memory.main.{identifier(name)} LIMIT 0"
            rows_of(database, f"CREATE TEMP TABLE {identifier(name)} AS {copy}")
        yield
    finally:
        rows_of(database, "ROLLBACK")


def compared_expressions(plan: Node) -> Iterator[Node]:
    for node in nodes_in(plan):
        function, children = node.get("qname", {}).get("path", [""])[-1], node.get("children", [])
        yield from (order["expression"] for order in node.get("orders", []))
        yield from children[:1] if function in RANKING else children[1:2] if function in RANKING_BY else []
        if str(node.get("type")).startswith(COMPARISONS):
            # DuckDB casts both sides to text first.
            sides = [side for side in children if side.get("return_type", {}).get("id") in {"VARCHAR", "ENUM"}]
            yield from (side["children"][0] if side["type"] == "OPERATOR_CAST" else side for side in sides)


def tidied_text(node: Node) -> Node | None:
    """The expression that `node` only tidies up, if it does."""
    arguments = [each["expression"] for each in node.get("arguments", [])]
    if node.get("function_name") == "regexp_replace" and len(arguments) > 2:
        pattern, replacement = (each.get("literal", {}).get("text") for each in arguments[1:3])
        # A pattern that keeps only letters and signs gives the unit, and one with a replacement can reorder a date.
        return arguments[0] if replacement == "" and "\\p" not in str(pattern) else None
    if node.get("type") == "OPERATOR_COALESCE":
        return dict(node["children"][0])
    if node.get("type") == "OPERATOR_CAST" and node["type_expr"]["type_name"].lower() in TEXT_TYPES:
        return dict(node["child"])
    return arguments[0] if arguments and node.get("function_name") in TIDYING else None


def without_tidying(database: Database, sql: str) -> str:
    """trim() and its like return plain text, which would hide a marked column's type."""
    tree = syntax_tree(database, sql)
    for node in nodes_in(tree):
        while inner := tidied_text(node):
            alias = node["alias"]
            node.clear()
            node.update(inner, alias=alias)
    return str(rows_of(database, "SELECT json_deserialize_sql(?)", json.dumps(tree))[0][0])


def refuse_text_as_numbers(database: Database, sql: str, suspects: Sequence[tuple[str, str]]) -> None:
    """`suspects` are the tables and names of text columns that look like numbers or dates. As text, 9 exceeds 10."""
    with marked(database, suspects):
        plans = [plan_of(database, each) for each in (sql, without_tidying(database, sql))]
    # sum() and avg() take no text at all, so the marker shows in their error.
    errors = [plan["error_message"] for plan in plans if plan["error"]]
    types = [*errors, *(each.get("return_type") for plan in plans for each in compared_expressions(plan))]
    if found := MARKER.search(str(types)):
        table, column = suspects[int(found[1]) % len(suspects)]
        raise Rejected("text_column", column, table=table)
