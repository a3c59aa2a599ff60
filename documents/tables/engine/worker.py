"""The child process that runs queries. It holds the tables of the last query in memory, and nothing else."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from documents.sandbox import worker
from documents.tables.engine import downloads, limits
from documents.tables.engine.database import Database, connect, identifier, rows_of
from documents.tables.engine.statement import Rejected, checked
from documents.tables.engine.values import for_json, result_of, size_of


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
        self.columns: set[str] = set()

    def close(self) -> None:
        if self.database:
            self.database.close()
        self.database = self.tables = None

    def load(self, tables: dict[str, str], paths: dict[str, str]) -> None:
        self.close()
        self.database = database = connect(limits.MEMORY_BYTES // 2)
        self.columns = set()
        for name, path in paths.items():
            with Path(path).open("rb"):  # DuckDB's own error would not tell a lost file from a wrong query.
                rows_of(
                    database,
                    f"CREATE TABLE {identifier(name)} AS FROM read_parquet(?, hive_partitioning = false)",
                    glob.escape(path),
                )
            self.columns |= set(database.table(identifier(name)).columns)
        rows_of(database, "SET enable_external_access = false; SET lock_configuration = true")
        self.tables = tables

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self.database
        sql, used = checked(self.database, request["sql"], request["tables"], self.columns)
        with result_of(self.database, sql) as (columns, rows):
            if "target" in request:
                downloads.WRITERS[request["format"]](columns, downloads.within_limits(rows), Path(request["target"]))
                return {"written": True}
            return {"columns": columns, **first_rows(rows), "used": sorted(used)}

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            if request["tables"] != self.tables:
                if "paths" not in request:
                    return {"needs_paths": True}
                self.load(request["tables"], request["paths"])
            return self.run(request)
        except Rejected as rejection:
            return {"rejected": rejection.kind, "detail": rejection.detail}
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
