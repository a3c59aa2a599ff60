"""The child process that runs queries. It holds the tables of the last query in memory, and nothing else."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from documents.sandbox import worker
from documents.tables.engine import downloads, left_out, limits, plans
from documents.tables.engine.database import Database, connect, identifier, rows_of
from documents.tables.engine.statement import Rejected, checked
from documents.tables.engine.values import Column, for_json, result_of, size_of

PARQUET_SOURCE = "FROM read_parquet(?, hive_partitioning = false)"


def json_source(entry: dict[str, Any]) -> str:
    """A computed table comes as JSON Lines, with the columns' numbers for keys."""
    types = ", ".join(f"'{at}': '{kind}'" for at, kind in enumerate(entry["types"]))
    names = ", ".join(f'"{at}" AS {identifier(name)}' for at, name in enumerate(entry["columns"]))
    return f"SELECT {names} FROM read_json(?, format = 'nd', columns = {{{types}}}, hive_partitioning = false)"


def first_rows(rows: Iterator[tuple[Any, ...]]) -> dict[str, Any]:
    kept: list[list[Any]] = []
    size = 0
    for row in rows:
        size += size_of(row)
        if size > limits.RESULT_BYTES and not kept:
            raise Rejected("row_too_large")
        if size > limits.RESULT_BYTES or len(kept) == limits.RESULT_ROWS:
            return {"rows": kept, "truncated": True}
        kept.append(list(map(for_json, row)))
    return {"rows": kept, "truncated": False}


class Session:
    def __init__(self) -> None:
        self.database: Database | None = None
        self.tables: dict[str, str] | None = None
        self.columns: dict[str, list[Column]] = {}

    def close(self) -> None:
        if self.database:
            self.database.close()
        self.database = self.tables = None

    def load(self, tables: dict[str, str], paths: dict[str, str], computed: dict[str, Any]) -> None:
        self.close()
        self.database = database = connect(limits.MEMORY_BYTES // 2)
        self.columns = {}
        for name, path in paths.items():
            with Path(path).open("rb"):  # DuckDB's own error would not tell a lost file from a wrong query.
                source = json_source(computed[name]) if name in computed else PARQUET_SOURCE
                rows_of(database, f"CREATE TABLE {identifier(name)} AS {source}", glob.escape(path))
            described = rows_of(database, f"DESCRIBE {identifier(name)}")
            self.columns[name] = [Column(column, column_type) for column, column_type, *_rest in described]
        rows_of(database, "SET enable_external_access = false; SET lock_configuration = true")
        self.tables = tables

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self.database
        names = {table: [column.name for column in columns] for table, columns in self.columns.items()}
        sql, used = checked(self.database, request["sql"], request["tables"], set().union(*names.values()))
        sql, plan = plans.planned(self.database, sql)
        read = plans.columns_read(plan, {table: names[table] for table in sorted(used)})
        if request.get("format") == "xlsx" and request.get("computed") and "notes" not in request:
            return {"needs_notes": read}
        suspects = [(table, name) for table in read for name in request["suspects"][table] if name in read[table]]
        if suspects:
            plans.refuse_text_as_numbers(self.database, sql, suspects)
        try:
            result = self.execute(sql, request)
        except duckdb.Error as error:
            if "DECIMAL(18" not in str(error) or not self.widen_decimals():
                raise
            result = self.execute(sql, request)
        odd_tables = {table: odd for table, odd in request["odd_tables"].items() if table in read}
        counts = {
            table: left_out.counts_of(self.database, sql, table, odd, names[odd]) for table, odd in odd_tables.items()
        }
        return result | {"used": read, "left_out": counts}

    def widen_decimals(self) -> bool:
        """A product of DECIMAL(18) columns overflows easily. Wider ones are slower, so they are used only then."""
        assert self.database
        has_widened = False
        for table, columns in self.columns.items():
            for at, column in enumerate(columns):
                if column.decimals is not None and not column.type.startswith("DECIMAL(38"):
                    columns[at], has_widened = Column(column.name, f"DECIMAL(38,{column.decimals})"), True
                    change = f"ALTER {identifier(column.name)} TYPE {columns[at].type}"
                    rows_of(self.database, f"ALTER TABLE {identifier(table)} {change}")
        return has_widened

    def execute(self, sql: str, request: dict[str, Any]) -> dict[str, Any]:
        assert self.database
        with result_of(self.database, sql) as (columns, rows):
            described = {"columns": [each.name for each in columns], "decimals": [each.decimals for each in columns]}
            if "target" in request:
                target, notes = Path(request["target"]), request.get("notes", {})
                return described | downloads.write(columns, rows, target, request["format"], notes)
            return described | first_rows(rows)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            if request["tables"] != self.tables:
                if "paths" not in request:
                    return {"needs_paths": True}
                self.load(request["tables"], request["paths"], request["computed"])
            return self.run(request)
        except Rejected as rejection:
            return {"rejected": rejection.kind, "detail": rejection.detail, "table": rejection.table}
        except FileNotFoundError:
            return {"lost": True}
        except RecursionError:
            return {"rejected": "sql", "detail": "It is nested too deeply."}
        except duckdb.OutOfMemoryException:
            self.close()
            raise MemoryError from None
        except duckdb.Error as error:
            if isinstance(error, duckdb.FatalException | duckdb.InternalException):
                self.close()
            return {"rejected": "sql", "detail": str(error)[:1000]}


if __name__ == "__main__":
    worker.main(Session().answer)
