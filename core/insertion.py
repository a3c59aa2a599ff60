"""`bulk_create` in two steps. Building the SQL is three quarters of its time, and need not be done under a lock."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connections
from django.db.models import Model

from core.batching import in_batches

ROWS_PER_STATEMENT = 500


def statements_for(rows: Sequence[Model], ending: str) -> Iterator[tuple[str, list[Any]]]:
    database, meta = connections["default"], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    one_row = f"({', '.join(['%s'] * len(fields))})"
    for batch in in_batches(rows, min(database.ops.bulk_batch_size(fields, rows), ROWS_PER_STATEMENT)):
        values = [field.get_db_prep_save(getattr(row, field.attname), database) for row in batch for field in fields]
        yield f"INSERT INTO {meta.db_table} ({columns}) VALUES {', '.join([one_row] * len(batch))} {ending}", values


class Insertion:
    """Each of `tables` holds unsaved rows of one model. Unlike bulk_create, saving does not set their ids."""

    def __init__(self, *tables: Sequence[Model], ignore_conflicts: bool = False) -> None:
        ending = "ON CONFLICT DO NOTHING" if ignore_conflicts else ""
        self.statements = [statement for rows in tables if rows for statement in statements_for(rows, ending)]

    def save(self) -> None:
        with connections["default"].cursor() as cursor:
            for sql, values in self.statements:
                cursor.execute(sql, values)
