"""How many cells that could not be read as values lie in the rows that a query selects."""

import json

import duckdb

from documents.tables.engine.database import Database, identifier, literal, rows_of
from documents.tables.engine.statement import Node, nodes_in, syntax_tree


def tables_in(source: Node) -> list[Node]:
    """The tables that a FROM clause names itself, and not in a subquery."""
    return [*tables_in(source["left"]), *tables_in(source["right"])] if source["type"] == "JOIN" else [source]


def counting_query(database: Database, sql: str, table: str, odd_table: str, odd_columns: list[str]) -> str | None:
    """The query's FROM and WHERE, over the table's rows with odd cells. None if it reads the table twice."""
    statement = syntax_tree(database, sql)["statements"][0]["node"]
    found = [
        (select, source)
        for select in nodes_in(statement)
        if select.get("type") == "SELECT_NODE"
        for source in tables_in(select["from_table"])
        if source.get("table_name", "").lower() == table
    ]
    if len(found) != 1:
        return None
    [(select, source)] = found
    alias = source["alias"] or table
    odd_source = syntax_tree(database, f"FROM {identifier(odd_table)} AS {identifier(alias)}")
    source.update(odd_source["statements"][0]["node"]["from_table"])
    row, column = (f"{identifier(alias)}.{identifier(name)}" for name in odd_columns[-3:-1])
    condition = select["where_clause"]
    tested = {node["column_names"][-1].lower() for node in nodes_in(condition) if node.get("type") == "COLUMN_REF"}
    # A condition on the odd cell itself is neither true nor false, and so drops a row that may belong.
    is_tested = f"lower({column}) IN ({', '.join(map(literal, ['', *tested]))})"
    where = f"WHERE coalesce(placeholder, {is_tested})" if condition else ""
    counting = syntax_tree(database, f"SELECT {column}, count(DISTINCT {row}) FROM t {where} GROUP BY 1")
    node = counting["statements"][0]["node"]
    if condition:
        node["where_clause"]["children"][0] = condition
    node.update(from_table=select["from_table"], cte_map=statement["cte_map"])
    return str(rows_of(database, "SELECT json_deserialize_sql(?)", json.dumps(counting))[0][0])


def counts_of(
    database: Database, sql: str, table: str, odd_table: str, odd_columns: list[str]
) -> dict[str, int] | None:
    """By column. None where the filter cannot be run by itself, as in a correlated subquery."""
    try:
        counting = counting_query(database, sql, table, odd_table, odd_columns)
        return {column: count for column, count in rows_of(database, counting) if column} if counting else None
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.ConversionException, duckdb.InvalidInputException):
        return None
