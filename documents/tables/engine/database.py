from typing import Any

import duckdb

from documents.tables.engine import limits

Database = duckdb.DuckDBPyConnection


def connect(memory_bytes: int) -> Database:
    config: dict[str, Any] = {
        "threads": limits.THREADS,
        "memory_limit": f"{memory_bytes}B",
        "temp_directory": "",
        "enable_external_file_cache": False,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    database = duckdb.connect(config=config)
    database.execute("SET python_enable_replacements = false; SET TimeZone = 'UTC'").fetchall()
    return database


def rows_of(database: Database, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    return database.execute(sql, parameters).fetchall()


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
