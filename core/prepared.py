"""Queries whose SQL is built once, for those that nearly every request or every answer waits for.

Django takes several times longer to build a small query, and to work out how to read its rows, than the database
takes to answer it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL
from django.http import Http404

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Argument:
    place: int


class Statement(Generic[M]):
    def __init__(self, rows: QuerySet[M]) -> None:
        self.model, self.compiler = rows.model, rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.params = self.compiler.as_sql()
        columns = [column for column, _sql, _alias in self.compiler.select]
        self.converters = self.compiler.get_converters(columns)
        self.annotations = self.compiler.annotation_col_map
        self.fields = [column.target.attname for column in columns[: len(columns) - len(self.annotations)]]

    def instance(self, row: Sequence[Any]) -> M:
        made = self.model.from_db(DEFAULT_DB_ALIAS, self.fields, row[: len(self.fields)])
        for name, place in self.annotations.items():
            setattr(made, name, row[place])
        return made

    def fetch(self, values: Sequence[str | int]) -> list[M]:
        filled = [values[each.place] if isinstance(each, Argument) else each for each in self.params]
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, filled)
            return [self.instance(row) for row in self.compiler.apply_converters(cursor.fetchall(), self.converters)]


class Prepared(Generic[M]):
    """`build` gets a placeholder for each value. It may use `only` and `annotate`, but not `select_related`."""

    def __init__(self, build: Callable[..., QuerySet[M]]) -> None:
        self.build = build
        self.statement_for = lru_cache(maxsize=64)(self.compile)

    def compile(self, value_count: int) -> Statement[M]:
        return Statement(self.build(*(RawSQL("%s", [Argument(place)]) for place in range(value_count))))

    def all(self, *values: str | int) -> list[M]:
        return self.statement_for(len(values)).fetch(values)

    def first(self, *values: str | int) -> M | None:
        return next(iter(self.all(*values)), None)

    def get_or_404(self, *values: str | int) -> M:
        if (row := self.first(*values)) is None:
            raise Http404
        return row
